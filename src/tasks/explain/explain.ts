import type { Cycles, RoutineResult } from '../../result/schema.js';
import type { Case } from '../cases.js';
import type { Workbench } from '../workbench.js';
import { codeMapOf } from './code-map.js';
import { partsThatMatter } from './parts.js';
import { profileOf, stepsBySource } from './profile.js';
import { unreachedCode } from './unreached.js';

/** Why the winner costs what it does, and what no input ran. An interruption leaves nothing. */
export async function explain(
  bench: Workbench,
  winner: Case,
  typical: Case | undefined,
  warm: Cycles | undefined,
): Promise<Pick<RoutineResult, 'explanation' | 'unreached'>> {
  const { host, routine, context } = bench;
  const profile = await profileOf(bench, winner);
  if (!profile) return {};
  const usual = typical && (await profileOf(bench, typical));
  const parts = await partsThatMatter(bench, winner);
  if (context.signal.aborted) return {};
  const map = await codeMapOf(host.subject, context.cacheRoot);
  const segments =
    routine.metric === 'time' && warm
      ? await (await import('./segment-times.js')).segmentTimes(bench, map, winner, profile, warm)
      : undefined;
  return {
    explanation: { ...stepsBySource(map, profile, usual), parts, segments },
    unreached: unreachedCode(map, host.counted.slots.reached),
  };
}
