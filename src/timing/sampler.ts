import type { Random } from '../space/random.js';
import { estimateOf, pairedDifference } from '../stats/estimate.js';
import { clockStep, type Grain, withoutInterrupts } from '../stats/filter.js';
import { LongpoleError } from '../support/errors.js';
import { emptyCall, everyCall, largestBatch, Memory, Status } from '../target/addon.js';
import type { Runner } from '../target/runner.js';
import type { State } from './goal.js';

/** One call to time: that call of that input, on that module of the runner. */
export interface Specimen {
  record: Uint8Array;
  call: number;
  module?: number;
}

/** Stands for a call of an empty function, whose time is the overhead in every sample. */
export const nothing: Specimen = { record: new Uint8Array(0), call: emptyCall };

export const taken = (samples: number[]): number[] => samples.filter((ticks) => !Number.isNaN(ticks));

/** One execution of a specimen's turn. */
interface Step {
  scramble: number;
  memory: Memory;
  /** Its time is a sample, rather than a preparation for one. */
  kept: boolean;
}

/**
 * Rounds of 256 random branches. A large predictor forgets a repeated input only after the full amount, which takes
 * about a millisecond; after the brief one, a quicksort still runs five times faster than on an input it has not seen.
 */
const scrambles = { brief: 32, full: 1024 };
/** The brief amount is used only where it is shown to leave out less than this share of the time, or these ticks. */
const briefLoss = { share: 0.02, ticks: 5 };

const shortestInterruptSeconds = 0.4e-6;

const step = (scramble: number, kept: boolean, memory = Memory.Restored): Step => ({ scramble, memory, kept });
const warmUps = (count: number): Step[] => new Array<Step>(count).fill(step(0, false));

/** Takes samples on a timed build. The machine's speed drifts, so specimens always take turns, in random order. */
export class Sampler {
  /** Real executions so far, warm-ups included. */
  executions = 0;
  /** Roughly how long the slowest specimen of the last sample took. */
  slowestSeconds = 0;
  grain: Grain = { step: 1, shortestInterrupt: 0 };
  /** The ticks of an empty call, warm. */
  overhead = 0;
  private scramble = scrambles.full;

  private constructor(
    readonly runner: Runner,
    private readonly random: Random,
  ) {}

  static async calibrated(runner: Runner, random: Random): Promise<Sampler> {
    const sampler = new Sampler(runner, random);
    const [readings] = await sampler.sample([nothing], 'warm', 300);
    sampler.grain = { step: clockStep(readings), shortestInterrupt: shortestInterruptSeconds * runner.ticksPerSecond };
    sampler.overhead = sampler.meanOf(readings);
    sampler.executions = 0;
    return sampler;
  }

  /** The mean of the samples that were taken and that no interrupt fell in; 0 if there are none. */
  meanOf(samples: number[]): number {
    return estimateOf(withoutInterrupts(taken(samples), this.grain)).mean;
  }

  /** How many executions one sample takes. */
  costOf(state: State): number {
    return this.turnFor(state).length;
  }

  /** The ticks of each specimen in each round, overhead included. NaN marks a sample that could not be taken. */
  sample(specimens: Specimen[], state: State, rounds: number, signal?: AbortSignal): Promise<number[][]> {
    return this.takeTurns(specimens, this.turnFor(state), rounds, signal);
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
    // Untraining fully before each of a thousand calls would take a second.
    const turn = state === 'warm' ? this.turnFor(state) : [step(scrambles.brief, true)];
    const [[dearest]] = await this.takeTurns([{ record, call: everyCall }], turn, 1, signal);
    const { starts, values } = this.runner.slots;
    return Number.isNaN(dearest)
      ? undefined
      : Array.from(values.subarray(starts[turn.length - 1], starts[turn.length]));
  }

  /**
   * Chooses how to untrain the predictor for later samples. If none of these specimens gains from being repeated, the
   * brief way is as good as the full one and gives thirty times the samples.
   */
  async economise(specimens: Specimen[], signal?: AbortSignal): Promise<void> {
    this.untrainFully();
    for (const specimen of specimens) if (!(await this.gainsNothingByTraining(specimen, signal))) return;
    this.scramble = scrambles.brief;
  }

  untrainFully(): void {
    this.scramble = scrambles.full;
  }

  private async gainsNothingByTraining(specimen: Specimen, signal?: AbortSignal): Promise<boolean> {
    const [[once]] = await this.takeTurns([specimen], [step(0, true)], 1, signal);
    // There is little to save on a long call.
    if (!(once / this.runner.ticksPerSecond < 1e-3)) return false;
    const turn = [...warmUps(8), step(scrambles.brief, true), step(scrambles.full, true)];
    const [brief, full]: number[][] = [[], []];
    for (const rounds of [12, 24, 72]) {
      const [samples] = await this.takeTurns([specimen], turn, rounds, signal);
      for (const [index, ticks] of samples.entries()) (index % 2 === 0 ? brief : full).push(ticks);
      const loss = pairedDifference(full, brief, this.grain);
      const allowed = Math.max(briefLoss.ticks, briefLoss.share * (this.meanOf(full) - this.overhead));
      if (Math.abs(loss.mean - allowed) > 2 * loss.error) return loss.mean < allowed;
    }
    return false;
  }

  private turnFor(state: State): Step[] {
    if (state !== 'warm') return [step(this.scramble, true, state === 'cold' ? Memory.Flushed : Memory.Restored)];
    // Enough to train the predictor, and fewer when they would take long.
    return [...warmUps(this.slowestSeconds < 20e-6 ? 12 : this.slowestSeconds < 1e-3 ? 3 : 1), step(0, true)];
  }

  private async takeTurns(
    specimens: Specimen[],
    turn: Step[],
    rounds: number,
    signal?: AbortSignal,
  ): Promise<number[][]> {
    const { runner } = this;
    const { slots } = runner;
    this.load(specimens);
    const samples = specimens.map((): number[] => []);
    const order = [...specimens.keys()];
    let count = 0;

    const flush = async (): Promise<void> => {
      let next = 0;
      while (next < count && !signal?.aborted) next = await runner.run(next, count, { signal });
      this.executions += next;
      for (let slot = 0; slot < count; slot++) {
        if (!turn[slot % turn.length].kept) continue;
        samples[slots.record[slot]].push(
          slot < next && slots.status[slot] === Status.Ok ? slots.cost[slot] : Number.NaN,
        );
      }
      count = 0;
    };

    for (let round = 0; round < rounds; round++) {
      // A round is split between two runs only when it cannot fit in one.
      if (count + order.length * turn.length > largestBatch) await flush();
      this.shuffle(order);
      for (const index of order) {
        if (count + turn.length > largestBatch) await flush();
        for (const { scramble, memory } of turn) {
          slots.record[count] = index;
          slots.focus[count] = specimens[index].call;
          slots.module[count] = specimens[index].module ?? 0;
          slots.scramble[count] = scramble;
          slots.memory[count++] = memory;
        }
      }
    }
    await flush();
    const quickest = samples.map((ticks) => taken(ticks).reduce((a, b) => Math.min(a, b), Infinity));
    this.slowestSeconds = Math.max(0, ...quickest.filter(Number.isFinite)) / runner.ticksPerSecond;
    return samples;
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
