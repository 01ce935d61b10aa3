/** What `search` and `measure` answer on a target. */
import type { Best, MeasuredCase, RoutineResult } from '../../result/schema.js';
import { toJson } from '../../space/json.js';
import { signOf } from '../../timing/goal.js';
import { costIn } from '../cost.js';
import type { Exploration, Guidance } from '../exploration.js';
import { recordOf, type SavedInput } from '../input-files.js';
import { identityOf } from '../workbench.js';
import { type TargetBench, type TargetCase, type Unmeasured } from './bench.js';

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

async function closing(bench: TargetBench, shrinking: boolean, ownNotes: string[]) {
  const findings = await bench.findings(shrinking);
  const { notes: targetNotes, ...remarks } = bench.remarks();
  const notes = [...ownNotes, ...targetNotes];
  return {
    findings,
    ...remarks,
    ...(notes.length > 0 && { notes }),
    ...(bench.context.signal.aborted && { interrupted: true }),
  };
}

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
  const notes = unused.map((option) => `${option} applies to the host only, and was not used.`);
  return {
    ...identityOf(bench),
    ...{ goal: routine.goal, metric: routine.metric, strategy: routine.strategy.name, evaluations, seconds },
    best: best ?? null,
    ...(typeof typical === 'object' && { typical }),
    ...(exact && best && { exact }),
    history,
    ...(await closing(bench, true, notes)),
    ...(simulatedCycles !== undefined && { simulatedCycles }),
  };
}

export async function measureOn(
  bench: TargetBench,
  saved: SavedInput[],
): Promise<RoutineResult> {
  const { routine, context, space } = bench;
  const records = saved.map((input) => recordOf(space.shape, input));
  context.onProgress({ kind: 'measuring' });
  const started = performance.now();
  const outcomes: (TargetCase | Unmeasured)[] = [];
  for (const record of records) outcomes.push(await bench.measure(record));
  const clean = outcomes.filter((outcome) => typeof outcome === 'object');

  // Cases whose readings overlap share a rank.
  const isAhead = (a: TargetCase, b: TargetCase): boolean =>
    routine.goal === 'worst' ? a.cycles.low > b.cycles.high : a.cycles.high < b.cycles.low;
  const cases = outcomes.map((outcome, index): MeasuredCase => {
    const { origin } = saved[index];
    if (typeof outcome !== 'object') return { input: toJson(space.shape, records[index]), origin };
    return { ...outcome, rank: 1 + clean.filter((other) => isAhead(other, outcome)).length, origin };
  });
  const rejected = saved.filter((_, index) => outcomes[index] === 'rejected');
  const notes = rejected.map(({ origin }) => `${origin} was not run, because it does not meet --require.`);
  const rest = await closing(bench, false, notes);
  return {
    ...identityOf(bench),
    goal: routine.goal,
    evaluations: clean.reduce((sum, { cycles }) => sum + cycles.samples - 1, records.length),
    seconds: (performance.now() - started) / 1000,
    cases,
    ...rest,
    ...(clean.length < cases.length && rest.findings.length === 0 && { undecided: true }),
  };
}
