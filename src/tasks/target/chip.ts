import { buildImage } from '../../harness/avr/build.js';
import { type ChipName, chips } from '../../harness/avr/chips.js';
import type { Instrumenter } from '../../harness/module.js';
import { chipObjective } from '../../objectives/chip.js';
import type { Finding } from '../../result/schema.js';
import type { Objective } from '../../search/objective.js';
import { toJson } from '../../space/json.js';
import { Space } from '../../space/space.js';
import type { Subject } from '../../subject/subject.js';
import { describeFault, locateFault } from '../../target/avr/fault.js';
import { Machine } from '../../target/avr/machine.js';
import { keyOf, type LoggedFault, Simulator } from '../../target/avr/simulator.js';
import type { ProbedBench } from '../bounds/probed.js';
import type { TaskContext } from '../context.js';
import { drawRandom } from '../draws.js';
import type { Exploration, Guidance } from '../exploration.js';
import { climb, explorationOf } from '../explore.js';
import { type FaultSource, findingsOf, shownLocation } from '../findings.js';
import type { Routine } from '../options.js';
import { lastWord } from '../workbench.js';
import { metricOf, type TargetBench, type TargetCase, targetCycles, type Unmeasured } from './bench.js';

/** In the chip's cycles, not seconds, so that a seed gives the same result on any machine. */
const effort = { drawing: 10_000_000, shrinking: { each: 20_000_000, all: 100_000_000 } };

/** A routine on a simulated chip, where every figure is exact. */
export class ChipBench implements TargetBench {
  readonly space: Space;
  readonly title: string;
  private lastWord: AbortSignal | undefined;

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

  private readonly expired = (): boolean => {
    if (this.context.signal.aborted) this.lastWord ??= lastWord();
    return this.lastWord?.aborted === true;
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
    const { simulator } = this;
    const until = simulator.simulatedCycles + effort.drawing;
    const costOf = async (record: Uint8Array) => {
      const outcome = await simulator.run(record, this.expired);
      return outcome === 'finished' ? simulator.machine.cycles : outcome;
    };
    return (await drawRandom(this, { costOf, isSpent: () => simulator.simulatedCycles > until })).typical;
  }

  findings(shrinking: boolean): Promise<Finding[]> {
    const { simulator, subject, context, space, expired } = this;
    const source: FaultSource<LoggedFault> = {
      faults: simulator.faults.values(),
      async identify({ fault, image }) {
        const location = shownLocation(await locateFault(fault, image), subject, context.cacheRoot);
        const { kind, message } = describeFault(fault, image);
        // One line compiles to many instructions, and a stack runs out wherever it happens to.
        const isAnywhere = fault.cause === 'stack' || kind === 'undefined-symbol';
        return { key: isAnywhere ? message : `${kind} ${location.file}:${location.line}`, location };
      },
      describe: async ({ fault, image, record }) => ({
        ...describeFault(fault, image),
        input: toJson(space.shape, record),
      }),
      async meet(entry, record) {
        const fault = await simulator.attempt(record, expired);
        return typeof fault === 'object' && keyOf(fault) === keyOf(entry.fault)
          ? { ...entry, fault, record }
          : undefined;
      },
      effort: { ...effort.shrinking, now: () => simulator.simulatedCycles },
    };
    return findingsOf(this, source, shrinking);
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
