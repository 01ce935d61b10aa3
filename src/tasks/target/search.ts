import type { Best, RoutineResult } from '../../result/schema.js';
import { toJson } from '../../space/json.js';
import { signOf } from '../../timing/goal.js';
import { costIn } from '../cost.js';
import type { Exploration, Guidance } from '../exploration.js';
import { identityOf } from '../workbench.js';
import type { TargetBench, TargetCase } from './bench.js';

/** A board's readings may vary, so its first reading alone does not pick the winner. */
const mostFinalists = 3;

/** The best of a search's candidates, measured again. */
export async function winnerOf(
  bench: TargetBench,
  { candidates }: Exploration,
): Promise<(TargetCase & Best) | undefined> {
  const { routine, context } = bench;
  context.onProgress({ kind: 'measuring' });
  const finalists: (TargetCase & Best)[] = [];
  for (const { record, foundAfter } of candidates) {
    const measured = await bench.measure(record);
    if (typeof measured === 'object' && finalists.push({ ...measured, foundAfter }) === mostFinalists) break;
  }
  const costOf = (finalist: TargetCase): number => signOf(routine.goal) * (costIn(routine.metric, finalist) ?? 0);
  return finalists.sort((a, b) => costOf(a) - costOf(b))[0];
}

/** What `search` answers on a target. */
export async function searchOn(bench: TargetBench, guidance: Guidance): Promise<RoutineResult> {
  const { routine, context, space } = bench;
  const exploration = await bench.explore(guidance);
  const { evaluations, seconds, history, exact, candidates } = exploration;
  const { simulatedCycles } = bench.remarks();
  let best: Best | undefined = await winnerOf(bench, exploration);
  const usual = best && (await bench.typical());
  const typical = usual && (await bench.measure(usual));
  // A search that was cut short still has an input to show, though no cost for it.
  if (!best && candidates.length > 0 && (context.signal.aborted || bench.remarks().error))
    best = { input: toJson(space.shape, candidates[0].record), foundAfter: candidates[0].foundAfter };
  const unused = [...(routine['white-box'] ? ['--white-box'] : []), ...(routine.jobs > 1 ? ['--jobs'] : [])];
  const findings = await bench.findings(true);
  const { notes: remarks, error } = bench.remarks();
  const notes = [...unused.map((option) => `${option} applies to the host only, and was not used.`), ...remarks];
  return {
    ...identityOf(bench),
    ...{ goal: routine.goal, metric: routine.metric, strategy: routine.strategy.name, evaluations, seconds },
    best: best ?? null,
    ...(typeof typical === 'object' && { typical }),
    ...(exact && best && { exact }),
    history,
    findings,
    ...(simulatedCycles !== undefined && { simulatedCycles }),
    ...(notes.length > 0 && { notes }),
    ...(error && { error }),
    ...(context.signal.aborted && { interrupted: true }),
  };
}
