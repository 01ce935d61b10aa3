import type { MeasuredCase } from '../result/schema.js';
import { toJson } from '../space/json.js';
import { Random } from '../space/random.js';
import { Status } from '../target/addon.js';
import { dearestCall, type Finalist } from '../timing/finalists.js';
import { rankingState } from '../timing/goal.js';
import { type MeasureOptions, measureTimes } from '../timing/measurement.js';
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

export interface Draws {
  /** The one with the median steps. */
  typical?: Uint8Array;
  /** Of those that met the precondition. A handful of draws never shows a majority. */
  faultShare: number;
}

const leastDraws = 8;

/** Runs uniformly random inputs: a few dozen clean ones, or what can be had in a moment. */
export async function drawTypical({ host, space, context }: Workbench): Promise<Draws> {
  // With one input, nothing is typical.
  if (space.size === 1) return { faultShare: 0 };
  const { screen } = host;
  const random = new Random(context.seed + 1);
  const clean: { record: Uint8Array; steps: number }[] = [];
  let faults = 0;
  const deadline = performance.now() + 300;
  for (let draws = 0; draws < 5000 && clean.length + faults < 63 && !context.signal.aborted; draws++) {
    if (draws >= 3 && performance.now() > deadline) break;
    const record = new Uint8Array(space.stride);
    space.drawUniform(record, 0, random);
    if ((await screen.run(record, 1)).completed === 0) break;
    if (screen.slots.status[0] === Status.Ok) clean.push({ record, steps: screen.slots.cost[0] });
    else if (screen.slots.status[0] === Status.Faulted) faults++;
  }
  clean.sort((a, b) => a.steps - b.steps);
  return {
    typical: clean.at(clean.length >> 1)?.record,
    faultShare: faults / Math.max(leastDraws, clean.length + faults),
  };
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
