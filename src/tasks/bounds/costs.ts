import { judgeLimit, type Limit, limitFinding } from '../../facts/limits.js';
import type { Guidance } from '../exploration.js';
import { explore } from '../explore.js';
import { faultFindings, faultNotes } from '../findings.js';
import type { Routine } from '../options.js';
import type { Workbench } from '../workbench.js';
import { hostStack, hostTimes } from './host-figures.js';
import type { Part } from './part.js';

/** The routine's limits, under the metric whose search attacks them. */
export function limitsOf(routine: Routine): { metric: 'time' | 'stack'; limits: Limit[] }[] {
  const seconds = routine['max-time'];
  const given = (kind: Limit['kind'], declared?: number): Limit[] =>
    declared === undefined ? [] : [{ kind, declared }];
  const time = given('time', seconds && Number((seconds * 1e9).toPrecision(12)));
  return [
    { metric: 'time' as const, limits: [...given('cycles', routine['max-cycles']), ...time] },
    { metric: 'stack' as const, limits: given('stack', routine['max-stack']) },
  ].filter(({ limits }) => limits.length > 0);
}

/** The limits of a run that was interrupted before their turn. */
export function untried(limits: Limit[]): Part {
  const bounds = limits.map((limit) => judgeLimit(limit, undefined));
  return { bounds, findings: [], notes: [], evaluations: 0, seconds: 0, ran: false };
}

/** Searches for the highest cost on the routine's metric, in builds without probes, and holds the limits against it. */
export async function attackLimits(bench: Workbench, limits: Limit[], guidance: Guidance): Promise<Part> {
  const exploration = await explore(bench, guidance);
  bench.context.onProgress({ kind: 'measuring' });
  const figures = await (bench.routine.metric === 'stack' ? hostStack : hostTimes)(bench, exploration);
  const bounds = limits.map((limit) => judgeLimit(limit, figures[limit.kind]));
  const { evaluations, seconds, exact, candidates } = exploration;
  const findings = [...bounds.flatMap(limitFinding), ...(await faultFindings(bench, true))];
  return { bounds, findings, notes: faultNotes(bench.host), evaluations, seconds, exact, ran: candidates.length > 0 };
}
