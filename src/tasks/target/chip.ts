import { buildImage } from '../../harness/avr/build.js';
import { type ChipName, chips } from '../../harness/avr/chips.js';
import type { Instrumenter } from '../../harness/module.js';
import { chipObjective } from '../../objectives/chip.js';
import type { Finding } from '../../result/schema.js';
import type { Objective } from '../../search/objective.js';
import { toJson } from '../../space/json.js';
import { Random } from '../../space/random.js';
import { shrink } from '../../space/shrink.js';
import { Space } from '../../space/space.js';
import type { Subject } from '../../subject/subject.js';
import { describeFault, locateFault } from '../../target/avr/fault.js';
import { Machine } from '../../target/avr/machine.js';
import { keyOf, type LoggedFault, Simulator } from '../../target/avr/simulator.js';
import type { ProbedBench } from '../bounds/probed.js';
import type { TaskContext } from '../context.js';
import type { Exploration, Guidance } from '../exploration.js';
import { climb, explorationOf } from '../explore.js';
import { shownLocation } from '../findings.js';
import type { Routine } from '../options.js';
import { metricOf, type TargetBench, type TargetCase, targetCycles, type Unmeasured } from './bench.js';

/** In the chip's cycles, not seconds, so that a seed gives the same result on any machine. */
const effort = { typical: 10_000_000, shrinkingOne: 20_000_000, shrinkingAll: 100_000_000 };
const mostShrinkTries = 3000;
const typicalDraws = { wanted: 63, most: 5000 };
const lastWordMilliseconds = 1500;

/** A routine on a simulated chip, where every figure is exact. */
export class ChipBench implements TargetBench {
  readonly space: Space;
  readonly title: string;
  private interruptedAt: number | undefined;

  private constructor(
    readonly routine: Routine,
    readonly context: TaskContext,
    readonly subject: Subject,
    private readonly chip: ChipName,
    private readonly simulator: Simulator,
  ) {
    this.space = new Space(subject.shape);
    this.title = `the simulated ${chips[chip].title} at ${simulator.hertz / 1e6} MHz`;
  }

  static async open(routine: Routine, context: TaskContext, subject: Subject, chip: ChipName): Promise<ChipBench> {
    const simulator = await Simulator.open(subject, chip, context.cacheRoot, routine.callTimeout);
    const name = `simulated ${chips[chip].title}`;
    context.recordEnvironment({
      clock: { name, unit: 'target-cycles', ticksPerSecond: simulator.hertz, step: 1, overhead: 0 },
    });
    return new ChipBench(routine, context, subject, chip, simulator);
  }

  /** After Ctrl-C there is still a moment to measure what was found. */
  private readonly expired = (): boolean => {
    if (this.context.signal.aborted) this.interruptedAt ??= performance.now();
    return performance.now() > (this.interruptedAt ?? Infinity) + lastWordMilliseconds;
  };

  /** The routine's metric towards its goal. */
  objective(): Objective {
    return chipObjective(this.simulator, metricOf(this.routine), this.routine.goal);
  }

  async explore(guidance: Guidance): Promise<Exploration> {
    const { routine, simulator } = this;
    const budget = { seconds: routine.budget, evaluations: routine.evals };
    const unit = routine.metric === 'time' ? 'cycles' : 'bytes';
    const outcome = await climb(this, this.objective(), unit, { ...guidance, budget });
    return { ...explorationOf(outcome), exact: outcome.exact && simulator.presumedHangs === 0 };
  }

  /** The same bench with probes, in a second build that has the chip's type sizes and more memory. */
  async probed<Data>(instrument: Instrumenter<Data>): Promise<ProbedBench<Data>> {
    const { routine, context, space, subject, simulator } = this;
    const image = await buildImage(subject, this.chip, context.cacheRoot, { instrument });
    return {
      ...{ routine, context, space, data: image.data },
      objective: chipObjective(simulator, 'time', 'worst', new Machine(image)),
      firstProbe: simulator.machine.program.edgeCount,
      findings: () => this.findings(true),
      notes: () => this.remarks().notes,
      isSure: () => simulator.presumedHangs + simulator.unprobed === 0,
    };
  }

  async measure(record: Uint8Array): Promise<TargetCase | Unmeasured> {
    const { simulator, space, routine } = this;
    const outcome = await simulator.examine(record, this.expired);
    if (outcome !== 'finished') return outcome === 'paused' ? 'unmeasured' : outcome;
    const { cycles, stackBytes, dearestCall, deepestCall } = simulator.machine;
    return {
      input: toJson(space.shape, record),
      cycles: { ...targetCycles([cycles], simulator.hertz), exact: true },
      stackBytes,
      ...(space.shape.kind === 'calls' && { call: routine.metric === 'stack' ? deepestCall : dearestCall }),
    };
  }

  async typical(): Promise<Uint8Array | undefined> {
    const { simulator, space, context } = this;
    const random = new Random(context.seed + 1);
    const clean: { record: Uint8Array; cycles: number }[] = [];
    const until = simulator.simulatedCycles + effort.typical;
    for (let draws = 0; draws < typicalDraws.most && clean.length < typicalDraws.wanted; draws++) {
      if (context.signal.aborted || (draws >= 3 && simulator.simulatedCycles > until)) break;
      const record = new Uint8Array(space.stride);
      space.drawUniform(record, 0, random);
      if ((await simulator.run(record, this.expired)) === 'finished')
        clean.push({ record, cycles: simulator.machine.cycles });
    }
    return clean.sort((a, b) => a.cycles - b.cycles).at(clean.length >> 1)?.record;
  }

  async findings(shrinking: boolean): Promise<Finding[]> {
    const { simulator, subject, context, space } = this;
    const lastCycle = simulator.simulatedCycles + effort.shrinkingAll;
    const findings = new Map<string, Finding & { occurrences: number }>();
    for (const entry of simulator.faults.values()) {
      const { fault, image, occurrences } = entry;
      const location = shownLocation(await locateFault(fault, image), subject, context.cacheRoot);
      const { kind, message } = describeFault(fault, image);
      // One line compiles to many instructions, and a stack runs out wherever it happens to.
      const key =
        fault.cause === 'stack' || kind === 'undefined-symbol' ? message : `${kind} ${location.file}:${location.line}`;
      const known = findings.get(key);
      if (known) {
        known.occurrences += occurrences;
        continue;
      }
      const until = Math.min(lastCycle, simulator.simulatedCycles + effort.shrinkingOne);
      const shown = shrinking ? await this.shrunk(entry, until) : entry;
      const input = toJson(space.shape, shown.record);
      findings.set(key, { ...describeFault(shown.fault, image), location, input, occurrences });
    }
    return [...findings.values()];
  }

  private async shrunk(entry: LoggedFault, until: number): Promise<LoggedFault> {
    const { simulator, context } = this;
    let simplest = entry;
    const holds = async (record: Uint8Array): Promise<boolean> => {
      if (simulator.simulatedCycles > until || context.signal.aborted) return false;
      const fault = await simulator.attempt(record, this.expired);
      const isSame = typeof fault === 'object' && keyOf(fault) === keyOf(entry.fault);
      if (isSame) simplest = { ...entry, fault, record: record.slice() };
      return isSame;
    };
    await shrink(this.space, entry.record, holds, mostShrinkTries);
    return simplest;
  }

  remarks(): ReturnType<TargetBench['remarks']> {
    const { machine, isUnchecked, presumedHangs, unprobed, simulatedCycles } = this.simulator;
    const registers = [...machine.core.registersRead]
      .sort((a, b) => a - b)
      .map((address) => `0x${address.toString(16)}`);
    const notes = [
      registers.length > 0 &&
        `The I/O registers at ${registers.join(', ')} were read as plain memory that starts as zeros: no peripheral is ` +
          'simulated. Name one with --input to search its value.',
      isUnchecked && 'The routine is too large to be built with index checks, so its own arrays were not checked.',
      presumedHangs > 0 &&
        'Inputs that stayed long in a loop that had hung before were taken for hangs, and cut short.',
      unprobed > 0 && `${unprobed.toLocaleString('en')} inputs were left out because they fail only with probes.`,
    ];
    return { notes: notes.filter((note) => note !== false), simulatedCycles };
  }
}
