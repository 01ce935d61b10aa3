import { memoryObjective } from '../objectives/memory.js';
import { stepsObjective } from '../objectives/steps.js';
import type { Moment } from '../search/gateway.js';
import type { Objective } from '../search/objective.js';
import { type Budget, type Found, runSearch, type SearchOptions, type SearchOutcome } from '../search/run.js';
import type { Space } from '../space/space.js';
import { after, leftOf, outset, shareOf } from './budgets.js';
import type { TaskContext } from './context.js';
import type { Candidate, Exploration, Guidance } from './exploration.js';
import type { Routine } from './options.js';
import type { Workbench } from './workbench.js';

/** Counts are a hundred times cheaper than times and have no noise, so they go first, for as long as they pay. */
const countingShare = 0.7;
/** After another search has done the counting, its finds only need to be counted again. */
const recountingShare = 0.15;
const countingPatience = 0.2;
/** Of what is left after the counting. */
const irregularShare = 0.3;
const mostChampions = 4;

/** `sign` turns a cost back into an amount, where amounts may be negative. */
export function climb(
  bench: { routine: Pick<Routine, 'strategy'>; context: Omit<TaskContext, 'cacheRoot'>; space: Space },
  objective: Objective,
  unit: string,
  options: Partial<SearchOptions> & { budget: Budget },
  start = outset,
  sign?: number,
): Promise<SearchOutcome> {
  const { space, routine, context } = bench;
  return runSearch({
    space,
    objective,
    strategy: routine.strategy,
    seed: context.seed,
    signal: context.signal,
    onProgress: ({ best, ...moment }) =>
      context.onProgress({
        kind: 'searching',
        ...after(start, moment),
        best: best && { value: (sign ?? Math.sign(best.cost)) * best.cost, unit },
      }),
    ...options,
  });
}

export function explorationOf(outcome: SearchOutcome, start = outset): Exploration {
  const { best, elites, history, exact } = outcome;
  const end = after(start, outcome);
  const first = best ? [{ record: best.record, foundAfter: after(start, best.foundAfter) }] : [];
  return {
    ...end,
    candidates: [...first, ...elites.slice(1).map(({ record }) => ({ record, foundAfter: end }))],
    history: history.map((point) => ({ ...after(start, point), cost: Math.abs(point.cost) })),
    exact,
  };
}

async function exploreTime(bench: Workbench, whole: Budget, guidance: Guidance): Promise<Exploration> {
  const { host, routine, context } = bench;
  const budget = { ...shareOf(whole, guidance.countingShare ?? countingShare), patience: countingPatience };
  const counting = await climb(bench, stepsObjective(host, routine.goal), 'steps', { ...guidance, budget });
  const counted = explorationOf(counting);
  const left = leftOf(whole, counted);
  const spent = (left.seconds ?? 1) <= 0 || left.evaluations === 0;
  if (counted.candidates.length === 0 || bench.space.size === 1 || spent || context.signal.aborted)
    return { ...counted, history: [], stepHistory: counted.history, exact: false };

  const seeds = [...counted.candidates.map(({ record }) => record), ...(guidance.starts ?? [])];
  const { irregularInputs } = await import('./irregular/irregular.js');
  const irregular =
    routine.goal === 'worst'
      ? await irregularInputs(bench, counting, shareOf(left, irregularShare))
      : { ...outset, records: [] };
  const start = after(counted, irregular);
  const { timeObjective } = await import('../objectives/time.js');
  const objective = timeObjective(host, await bench.sampler(), routine.goal);
  const champions: Candidate[] = [];
  const onImprovement = (found: Found): void => {
    guidance.onImprovement?.(found);
    champions.unshift({ record: found.record, foundAfter: after(start, found.foundAfter) });
    champions.length = Math.min(champions.length, mostChampions);
  };
  const starts = [seeds[0], ...irregular.records, ...seeds.slice(1)];
  const options = { ...guidance, starts, budget: leftOf(whole, start), onImprovement };
  const timed = await climb(bench, objective, 'ticks', options, start);
  // The input with the most steps is always a finalist, and keeps its place unless another is measurably slower.
  const [mostSteps, ...others] = counted.candidates;
  return {
    ...explorationOf(timed, start),
    stepHistory: counted.history,
    candidates: [
      mostSteps,
      ...champions,
      ...irregular.records.slice(0, 1).map((record) => ({ record, foundAfter: start })),
      ...others.slice(0, 2),
    ],
  };
}

/** The routine's metric where that is a count, and steps in place of time. */
export function exactObjective({ host, routine: { metric, goal } }: Workbench): Objective {
  const isMemory = metric === 'stack' || metric === 'heap';
  return isMemory && host.metered ? memoryObjective(host, host.metered, metric, goal) : stepsObjective(host, goal);
}

async function exploreAlone(bench: Workbench, guidance: Guidance): Promise<Exploration> {
  const { host, routine } = bench;
  const { metric } = routine;
  const budget = { seconds: routine.budget, evaluations: routine.evals };
  if (metric === 'time') return exploreTime(bench, budget, guidance);
  const exploration = explorationOf(
    await climb(bench, exactObjective(bench), metric === 'steps' ? 'steps' : 'bytes', { ...guidance, budget }),
  );
  const { doubtful, undercounted } = host.screen.triage;
  return { ...exploration, exact: exploration.exact && doubtful + undercounted === 0 };
}

/** Searches for the routine's goal on its metric, within its budget. Nothing that it returns has been measured afresh. */
export async function explore(bench: Workbench, guidance: Guidance): Promise<Exploration> {
  if (bench.routine.jobs > 1) return (await import('./jobs/pool.js')).exploreTogether(bench, guidance, exploreAlone);
  return exploreAlone(bench, guidance);
}

/** Explores with `share` of what is left of the budget at `start`. Its moments count from the outset, as `start` does. */
export async function exploreRest(
  bench: Workbench,
  guidance: Guidance,
  start: Moment,
  share = 1,
): Promise<Exploration> {
  const { routine, context } = bench;
  const budget = routine.budget && Math.max(1e-3, (routine.budget - start.seconds) * share);
  const evals = routine.evals && Math.ceil((routine.evals - start.evaluations) * share);
  const later = <Point extends Moment>(point: Point): Point => ({ ...point, ...after(start, point) });
  const onProgress: TaskContext['onProgress'] = (event) =>
    context.onProgress(event.kind === 'searching' ? later(event) : event);
  const rest = await explore(
    { ...bench, routine: { ...routine, budget, evals }, context: { ...context, onProgress } },
    guidance,
  );
  return {
    ...later(rest),
    candidates: rest.candidates.map(({ record, foundAfter }) => ({ record, foundAfter: later(foundAfter) })),
    history: rest.history.map(later),
    stepHistory: rest.stepHistory?.map(later),
  };
}

/** Explores from the inputs of another search, with what that left of the budget. */
export async function exploreAfter(
  bench: Workbench,
  guidance: Guidance,
  start: Moment & { starts: Uint8Array[]; best?: Found },
): Promise<Exploration> {
  const starts = [...start.starts, ...(guidance.starts ?? [])];
  const rest = await exploreRest(bench, { ...guidance, starts, countingShare: recountingShare }, start);
  const { best } = start;
  const candidates = rest.candidates.map((each) =>
    best && Buffer.compare(each.record, best.record) === 0 ? best : each,
  );
  // An interrupted run evaluates nothing more, and still has what the first search found.
  if (best && candidates.length === 0 && bench.context.signal.aborted) candidates.push(best);
  return { ...rest, candidates };
}
