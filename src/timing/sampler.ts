import type { Random } from '../space/random.js';
import { estimateOf } from '../stats/estimate.js';
import { clockStep, type Grain, withoutInterrupts } from '../stats/filter.js';
import { LongpoleError } from '../support/errors.js';
import { emptyCall, everyCall, largestBatch, type State, Status, states } from '../target/addon.js';
import type { Runner } from '../target/runner.js';

/** One call to time: that call of that input, on that module of the runner. */
export interface Specimen {
  record: Uint8Array;
  call: number;
  module?: number;
}

/** Stands for a call of an empty function, whose time is the overhead in every sample. */
export const nothing: Specimen = { record: new Uint8Array(0), call: emptyCall };

export const taken = (samples: number[]): number[] => samples.filter((ticks) => !Number.isNaN(ticks));

const shortestInterruptSeconds = 0.4e-6;

/** Untimed repeats before a warm sample: enough to train the predictor, and fewer when they would take long. */
function warmUpsFor(seconds: number): number {
  return seconds < 20e-6 ? 12 : seconds < 1e-3 ? 3 : 1;
}

/** Takes samples on a timed build. The machine's speed drifts, so specimens always take turns, in random order. */
export class Sampler {
  /** Real executions so far, warm-ups included. */
  executions = 0;
  /** Roughly how long the slowest specimen of the last sample took, with the calls before it. */
  slowestSeconds = 0;
  grain: Grain = { step: 1, shortestInterrupt: 0 };
  /** The ticks of an empty call, warm. */
  overhead = 0;

  private constructor(
    readonly runner: Runner,
    private readonly random: Random,
  ) {}

  static async calibrated(runner: Runner, random: Random): Promise<Sampler> {
    const sampler = new Sampler(runner, random);
    const [readings] = await sampler.sample([nothing], 'warm', 300);
    sampler.grain = { step: clockStep(readings), shortestInterrupt: shortestInterruptSeconds * runner.ticksPerSecond };
    sampler.overhead = estimateOf(withoutInterrupts(readings, sampler.grain)).mean;
    sampler.executions = 0;
    return sampler;
  }

  /** How many executions one sample takes. */
  costOf(state: State): number {
    return state === 'warm' ? warmUpsFor(this.slowestSeconds) + 1 : 1;
  }

  /** The ticks of each specimen in each round, overhead included. NaN marks a sample that could not be taken. */
  async sample(specimens: Specimen[], state: State, rounds: number, signal?: AbortSignal): Promise<number[][]> {
    const { runner } = this;
    const { slots } = runner;
    this.load(specimens);
    const samples = specimens.map(() => new Array<number>(rounds).fill(Number.NaN));
    const order = specimens.map((_, index) => index);
    const repeats = this.costOf(state);
    const pending: { index: number; round: number }[] = [];

    const flush = async (): Promise<void> => {
      const count = pending.length * repeats;
      let next = 0;
      while (next < count && !signal?.aborted) next = await runner.run(next, count, { signal });
      this.executions += next;
      for (const [position, { index, round }] of pending.entries()) {
        const slot = (position + 1) * repeats - 1;
        if (slot < next && slots.status[slot] === Status.Ok) samples[index][round] = slots.cost[slot];
      }
      pending.length = 0;
    };

    for (let round = 0; round < rounds; round++) {
      // A round is split between two runs only when it cannot fit in one.
      if ((pending.length + order.length) * repeats > largestBatch) await flush();
      this.shuffle(order);
      for (const index of order) {
        if ((pending.length + 1) * repeats > largestBatch) await flush();
        const [first, end] = [pending.length * repeats, (pending.length + 1) * repeats];
        for (let slot = first; slot < end; slot++) {
          slots.record[slot] = index;
          slots.focus[slot] = specimens[index].call;
          slots.module[slot] = specimens[index].module ?? 0;
          slots.state[slot] = states.indexOf(state);
        }
        pending.push({ index, round });
      }
    }
    await flush();
    const quickest = samples.map((ticks) => taken(ticks).reduce((a, b) => Math.min(a, b), Infinity));
    this.slowestSeconds = Math.max(0, ...quickest.filter(Number.isFinite)) / runner.ticksPerSecond;
    return samples;
  }

  /** Samples for about `seconds`, and for at least `leastRounds`. */
  async sampleFor(
    specimens: Specimen[],
    state: State,
    seconds: number,
    leastRounds: number,
    signal?: AbortSignal,
  ): Promise<number[][]> {
    const started = performance.now();
    let samples = await this.sample(specimens, state, leastRounds, signal);
    for (;;) {
      const [done, spent] = [samples[0].length, (performance.now() - started) / 1000];
      const rounds = Math.min(Math.floor((done * (seconds - spent)) / spent), done * 8);
      if (rounds < Math.max(1, done / 8) || signal?.aborted) return samples;
      const more = await this.sample(specimens, state, rounds, signal);
      samples = samples.map((ticks, index) => ticks.concat(more[index]));
    }
  }

  /** The ticks of every call of one input, or undefined if it did not finish. */
  async sampleCalls(record: Uint8Array, state: State, signal?: AbortSignal): Promise<number[] | undefined> {
    const slot = this.costOf(state) - 1;
    const [[dearest]] = await this.sample([{ record, call: everyCall }], state, 1, signal);
    if (Number.isNaN(dearest)) return undefined;
    const { starts, values } = this.runner.slots;
    return Array.from(values.subarray(starts[slot], starts[slot + 1]));
  }

  private load(specimens: Specimen[]): void {
    const { slots, capacity, options } = this.runner;
    if (specimens.length > capacity) {
      throw new LongpoleError(
        'limit',
        `At most ${capacity - 1} inputs of this size can be timed together. Give fewer.`,
      );
    }
    for (const [index, { record }] of specimens.entries()) slots.records.set(record, index * options.stride);
  }

  private shuffle(order: number[]): void {
    for (let i = order.length - 1; i > 0; i--) {
      const other = this.random.below(i + 1);
      [order[i], order[other]] = [order[other], order[i]];
    }
  }
}
