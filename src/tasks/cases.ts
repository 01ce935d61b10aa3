import type { MeasuredCase } from '../result/schema.js';
import { toJson } from '../space/json.js';
import { Status } from '../target/addon.js';
import { dearestCall, type Finalist, pickWinner } from '../timing/finalists.js';
import { rankingState } from '../timing/goal.js';
import { type MeasureOptions, measureTimes } from '../timing/measurement.js';
import type { Candidate } from './exploration.js';
import type { Workbench } from './workbench.js';

/** An input that runs cleanly, with everything about it that does not take a clock. */
export interface Case extends Finalist, Pick<MeasuredCase, 'stackBytes' | 'heapBytes' | 'firstCall'> {}

/** A first call is one-off work when making it again takes less than this share of the steps. */
const oneOffShare = 0.5;
const leastOneOffSteps = 32;
/** Asking takes two more calls. */
const mostOneOffSteps = 5e7;

/** Runs an input with every check. One that faults is logged, and gives its status instead. */
export async function examine(bench: Workbench, record: Uint8Array): Promise<Case | Status> {
  const { host, routine, space, context } = bench;
  const { screen, metered } = host;
  const status = await screen.examine(record);
  if (status !== Status.Ok) return status;
  const found: Case = { record, steps: screen.slots.cost[0], call: screen.slots.call[0] };

  if (found.call === 0 && found.steps <= mostOneOffSteps) {
    const laterSteps = (await screen.stepsWhenRepeated(record)) ?? Infinity;
    const isOneOff = laterSteps < found.steps * oneOffShare && found.steps - laterSteps >= leastOneOffSteps;
    if (isOneOff) found.firstCall = { steps: found.steps, laterSteps };
  }
  if (metered && (await metered.runOne(record, { signal: context.signal })) === Status.Ok) {
    const { cost, heap, call, heapCall } = metered.slots;
    Object.assign(found, { stackBytes: cost[0], heapBytes: heap[0] });
    if (routine.metric === 'stack' || routine.metric === 'heap')
      found.call = (routine.metric === 'stack' ? call : heapCall)[0];
  }
  if (routine.metric === 'time' && space.shape.kind === 'calls') {
    found.call = await dearestCall(await bench.sampler(), record, routine.goal, context.signal);
  }
  if (found.call !== 0) delete found.firstCall;
  return found;
}

/** A candidate that passed every check. */
export type Vetted = Candidate & { found: Case };

/** Checking takes three calls, so on a slow routine it ends after this long, once each job has these finalists. */
const vetting = { milliseconds: 500, leastEach: 2 };

/** The candidates that pass every check: several on the time metric, where the clock decides, and else the first. */
export async function finalistsOf(bench: Workbench, candidates: Candidate[]): Promise<Vetted[]> {
  const { metric, jobs } = bench.routine;
  const deadline = performance.now() + vetting.milliseconds;
  const finalists: Vetted[] = [];
  for (const candidate of candidates) {
    if (finalists.some(({ record }) => Buffer.compare(record, candidate.record) === 0)) continue;
    const found = await examine(bench, candidate.record);
    if (typeof found !== 'object') continue;
    finalists.push({ ...candidate, found });
    if (metric !== 'time' || (finalists.length >= vetting.leastEach * jobs && performance.now() > deadline)) break;
  }
  return finalists;
}

/** The finalist that is nearest the goal when they are timed side by side for about `seconds`. */
export async function winnerAmong(bench: Workbench, finalists: Vetted[], seconds: number): Promise<Vetted> {
  const cases = finalists.map(({ found }) => found);
  const { routine, context } = bench;
  return finalists[
    cases.indexOf(await pickWinner(await bench.sampler(), cases, routine.goal, seconds, context.signal))
  ];
}

/** Times cases side by side, and gives each as results hold it. */
export async function timeCases(
  bench: Workbench,
  cases: Case[],
  options: Omit<MeasureOptions, 'goal'>,
): Promise<MeasuredCase[]> {
  const { space, routine } = bench;
  const timings =
    cases.length > 0 ? await measureTimes(await bench.sampler(), cases, { ...options, goal: routine.goal }) : [];
  return cases.map(({ record, call, steps, ...rest }, index) => {
    const timing = timings[index];
    return {
      input: toJson(space.shape, record),
      steps,
      ...(timing && { cycles: timing.states[rankingState(routine.goal)], ...timing }),
      ...(space.shape.kind === 'calls' && { call }),
      ...rest,
    };
  });
}
