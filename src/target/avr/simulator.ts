import { setImmediate } from 'node:timers/promises';
import { buildImage, type Image } from '../../harness/avr/build.js';
import type { ChipName } from '../../harness/avr/chips.js';
import { frequencyOf } from '../../harness/avr/frequency.js';
import type { Comparison } from '../../search/objective.js';
import type { Subject } from '../../subject/subject.js';
import { LongpoleError } from '../../support/errors.js';
import { ComparisonTracer } from './comparisons.js';
import type { Fault } from './fault.js';
import { Machine, type Stop } from './machine.js';
import { EdgeCounts } from './sprint.js';

export interface LoggedFault {
  fault: Fault;
  /** The build that showed it. */
  image: Image;
  record: Uint8Array;
  occurrences: number;
}

/** `paused` is a run that was given up because time ran out. */
export type Outcome = 'finished' | 'rejected' | 'faulted' | 'paused';

/** Between turns of the event loop: some 50 ms. */
const sliceCycles = 4_000_000;
const tracedCycles = 500_000;
/** How long a loop is watched to find its head. */
const loopCycles = 10_000;
/** In a loop that is known to hang, a call is given up at this many times the dearest so far, or at the least. */
const patience = { factor: 4, least: 20_000 };
/** Indices are checked on every input for this many cycles, and then for this share of all cycles. */
const checking = { atFirst: 5_000_000, share: 0.05 };
/** At most, beside the plain build. Probes count in software floating point, which dwarfs a short loop. */
const slowdown = { checked: 50, probed: 2000 };

/** Faults with equal keys are the same fault. */
export function keyOf({ cause, pc, callers }: Fault): string {
  return `${cause} ${pc} ${cause === 'stack' ? '' : callers[0]}`;
}

/** A routine on a simulated chip. Costs come from `machine`; a second build, when it has arrays, checks their indices. */
export class Simulator {
  readonly faults = new Map<string, LoggedFault>();
  /** Inputs that were taken for a known hang before their time was up. */
  presumedHangs = 0;
  /** Inputs that failed only on a build with probes. */
  unprobed = 0;
  /** Over every build. */
  simulatedCycles = 0;
  private checkedCycles = 0;
  private readonly hangingLoops = new Set<number>();
  private readonly highest: EdgeCounts;
  private readonly extremes = { most: 0, fewest: Infinity, deepest: 0, shallowest: Infinity };

  private constructor(
    readonly machine: Machine,
    private readonly checker: Machine | undefined,
    /** The routine is too large to be built with checks as well. */
    readonly isUnchecked: boolean,
    readonly hertz: number,
    private readonly timeoutCycles: number,
  ) {
    this.highest = new EdgeCounts(machine.program.edgeCount);
  }

  /** `callTimeout` is in the chip's own seconds. */
  static async open(subject: Subject, chip: ChipName, cacheRoot: string, callTimeout: number): Promise<Simulator> {
    const wantsChecks = !subject.sources[0].flags.includes('-fno-sanitize=bounds');
    const [image, hertz, checked] = await Promise.all([
      buildImage(subject, chip, cacheRoot),
      frequencyOf(subject, cacheRoot),
      wantsChecks &&
        buildImage(subject, chip, cacheRoot, { checkIndices: true }).catch((error: unknown) => {
          // What is wrong with the sources, the plain build says.
          if (!(error instanceof LongpoleError)) throw error;
        }),
    ]);
    const checker = typeof checked === 'object' && checked.hasChecks ? new Machine(checked) : undefined;
    return new Simulator(new Machine(image), checker, checked === undefined, hertz, Math.ceil(callTimeout * hertz));
  }

  /** Runs an input for a search, and logs its fault. It is a promise only when the input is slow or faults. */
  run(record: Uint8Array, expired: () => boolean): Outcome | Promise<Outcome> {
    const { machine } = this;
    const limit = this.hangingLoops.size > 0 ? this.suspicion : this.timeoutCycles;
    machine.load(record, true);
    const stop = machine.resume(Math.min(limit, sliceCycles));
    if (stop === 'rejected' || (stop === 'finished' && !this.deservesCheck())) {
      this.simulatedCycles += machine.core.cycles;
      return stop;
    }
    return this.complete(record, stop, limit, expired).then((end) => this.log(record, end));
  }

  /** Runs an input on avr8js alone, with every check and the whole timeout, and logs its fault. */
  async examine(record: Uint8Array, expired: () => boolean): Promise<Outcome> {
    return this.log(record, await this.attempt(record, expired, false));
  }

  /** Runs an input with every check and the whole timeout, and logs nothing. */
  attempt(record: Uint8Array, expired: () => boolean, sprints = true): Promise<Stop> {
    this.machine.load(record, sprints);
    return this.complete(record, 'paused', this.timeoutCycles, expired);
  }

  comparisons(record: Uint8Array): Comparison[] {
    const { machine } = this;
    const tracer = new ComparisonTracer(machine);
    machine.load(record, false);
    const limit = Math.min(this.timeoutCycles, tracedCycles);
    while (!tracer.isFull && machine.core.cycles < limit && machine.resume(loopCycles, tracer.watch) === 'paused');
    this.simulatedCycles += machine.core.cycles;
    return tracer.comparisons;
  }

  /** Runs the input that has just finished on a build with probes, whose readings then stand. */
  async probe(probed: Machine, record: Uint8Array, expired: () => boolean): Promise<Outcome> {
    const stop = await this.shadow(probed, record, slowdown.probed, expired);
    if (stop === 'finished' || (stop === 'paused' && expired())) return stop;
    this.unprobed++;
    return 'faulted';
  }

  private async shadow(other: Machine, record: Uint8Array, factor: number, expired: () => boolean): Promise<Stop> {
    other.load(record, true);
    const stop = await proceed(other, factor * (this.machine.core.cycles + loopCycles), expired);
    this.simulatedCycles += other.core.cycles;
    return stop;
  }

  private get suspicion(): number {
    return Math.min(this.timeoutCycles, Math.max(patience.least, patience.factor * this.extremes.most));
  }

  private async complete(record: Uint8Array, first: Stop, limit: number, expired: () => boolean): Promise<Stop> {
    const { machine, checker } = this;
    let stop = first === 'paused' ? await this.outwait(limit, expired) : first;
    this.simulatedCycles += machine.core.cycles;
    if (checker && stop !== 'rejected' && stop !== 'paused' && (stop === 'finished' || stop.cause !== 'hang')) {
      // A bad index is the cause of whatever else went wrong.
      const checked = await this.shadow(checker, record, slowdown.checked, expired);
      this.checkedCycles += checker.core.cycles;
      if (typeof checked === 'object' ? checked.cause === 'index' : checked === 'paused' && expired()) stop = checked;
    }
    if (stop === 'finished') this.noteExtremes();
    return stop;
  }

  /** Lets a slow input end, or names the loop in which it hangs. */
  private async outwait(limit: number, expired: () => boolean): Promise<Stop> {
    const { machine, timeoutCycles } = this;
    const waited = await proceed(machine, limit, expired);
    if (waited !== 'paused' || machine.elapsed < limit) return waited;

    // The loop's head is the lowest address in the outermost frame, whenever the clock happened to stop.
    let head = { stack: -1, pc: 0 };
    const stop = machine.resume(loopCycles, (pc) => {
      const stack = machine.core.SP;
      if (stack > head.stack || (stack === head.stack && pc < head.pc)) head = { stack, pc };
    });
    if (stop !== 'paused') return stop;
    if (machine.elapsed < timeoutCycles) {
      if (machine.elapsed < limit || !this.hangingLoops.has(head.pc)) return this.outwait(timeoutCycles, expired);
      this.presumedHangs++;
    }
    this.hangingLoops.add(head.pc);
    machine.core.SP = head.stack;
    return machine.fault('hang', head.pc, timeoutCycles);
  }

  /** An input that could be reported, or that did something new, is always checked. */
  private deservesCheck(): boolean {
    const { cycles, stackBytes, taken } = this.machine;
    const { most, fewest, deepest, shallowest } = this.extremes;
    if (cycles > most || cycles < fewest || stackBytes > deepest || stackBytes < shallowest) return true;
    if (!this.checker) return false;
    const { counts, reached, length } = taken;
    for (let i = 0; i < length; i++) if (counts[reached[i]] > this.highest.counts[reached[i]]) return true;
    return this.checkedCycles < checking.atFirst + checking.share * this.simulatedCycles;
  }

  private noteExtremes(): void {
    const { extremes, highest } = this;
    const { cycles, stackBytes, taken } = this.machine;
    extremes.most = Math.max(extremes.most, cycles);
    extremes.fewest = Math.min(extremes.fewest, cycles);
    extremes.deepest = Math.max(extremes.deepest, stackBytes);
    extremes.shallowest = Math.min(extremes.shallowest, stackBytes);
    highest.raiseTo(taken);
  }

  private log(record: Uint8Array, stop: Stop): Outcome {
    if (typeof stop === 'string') return stop;
    const known = this.faults.get(keyOf(stop));
    const { image } = (stop.cause === 'index' && this.checker) || this.machine;
    if (known) known.occurrences++;
    else this.faults.set(keyOf(stop), { fault: stop, image, record: record.slice(), occurrences: 1 });
    return 'faulted';
  }
}

/** Runs until the input ends, a call has taken `limit` cycles, or time is up. */
async function proceed(machine: Machine, limit: number, expired: () => boolean): Promise<Stop> {
  for (let turn = sliceCycles; machine.elapsed < limit; ) {
    const stop = machine.resume(Math.min(sliceCycles, limit - machine.elapsed));
    if (stop !== 'paused') return stop;
    if (machine.core.cycles < turn) continue;
    turn += sliceCycles;
    await setImmediate();
    if (expired()) break;
  }
  return 'paused';
}
