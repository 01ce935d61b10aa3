import { dirname } from 'node:path';
import { inModelTerms, refuseUndefined } from '../../model/build-errors.js';
import type { Machine } from '../../model/machine.js';
import { Mode, type Probes, probesOf, traceWidth } from '../../model/probes.js';
import { readMachine } from '../../model/read.js';
import { Sequences } from '../../model/sequences.js';
import { subjectOf } from '../../model/subject.js';
import { RecordKeeper } from '../../objectives/records.js';
import { screenedObjective } from '../../objectives/screened.js';
import type { Objective } from '../../search/objective.js';
import { type Budget, runSearch, type SearchOptions, type SearchOutcome } from '../../search/run.js';
import type { CallsShape } from '../../space/shape.js';
import { shrink } from '../../space/shrink.js';
import { LongpoleError } from '../../support/errors.js';
import { Status } from '../../target/addon.js';
import { readingsOf } from '../../timing/readings.js';
import type { TaskContext } from '../context.js';
import type { Routine } from '../options.js';
import { anchoredFlags } from '../project.js';
import { type Workbench, withLastWord, withWorkbench } from '../workbench.js';

const usualEvents = 32;
/** These keep a batch within the runner's slots. docs/model.md lists the first. */
const mostEvents = 1024;
const mostSequenceBytes = 32 << 10;
const shrinking = { tries: 1500, milliseconds: 250 };

/** What one run of a sequence read, by probe. */
export type Readings = (probe: number) => number;

/** An event that fired a transition. `deadline` is in nanoseconds, and 0 for none. */
export interface Firing {
  event: number;
  transition: number;
  deadline: number;
  steps: number;
}

/** A built model, what every search on it has reached so far, and what they have spent. */
export class Session {
  evaluations = 0;
  seconds = 0;
  readonly sequences: Sequences;
  private readonly keeper: RecordKeeper;
  private readonly firstProbe: number;
  private searches = 0;
  /** Ctrl-C was pressed, and what was found is being measured. */
  private isHurried = false;

  constructor(
    public bench: Workbench,
    readonly machine: Machine,
    readonly probes: Probes,
  ) {
    const { host, space } = bench;
    this.sequences = new Sequences(machine, space.shape as CallsShape);
    this.keeper = new RecordKeeper(
      screenedObjective(host.screen, () => 0),
      space.stride,
    );
    this.firstProbe = host.countedModule.blocks.length;
  }

  highest(probe: number): number {
    return this.keeper.highest[this.firstProbe + probe];
  }

  holderOf(probe: number): Uint8Array | undefined {
    return this.keeper.holderOf(this.firstProbe + probe)?.record;
  }

  /** Rewards one probe, until it reads `enough`. */
  aimedAt(probe: number, enough?: number): Objective {
    return { ...this.keeper.aimedAt(this.firstProbe + probe), goal: enough && -enough };
  }

  /** `share` of what is left before the fraction `mark` of the whole budget is spent. What one search saves, later ones get. */
  budget(mark: number, share: number, patience?: number): Budget {
    const { budget, evals } = this.bench.routine;
    return {
      seconds: budget && Math.max(0, budget * mark - this.seconds) * share,
      evaluations: evals && Math.ceil(Math.max(0, Math.floor(evals * mark) - this.evaluations) * share),
      patience,
    };
  }

  /** Undefined when there is nothing left to spend. */
  async search(
    options: Pick<SearchOptions, 'space' | 'objective' | 'budget' | 'starts'>,
  ): Promise<SearchOutcome | undefined> {
    const { routine, context } = this.bench;
    if (options.budget.seconds === 0 || options.budget.evaluations === 0 || context.signal.aborted || this.isHurried)
      return undefined;
    const outcome = await runSearch({
      ...options,
      strategy: routine.strategy,
      seed: (context.seed + this.searches++) >>> 0,
      signal: context.signal,
      onProgress: ({ evaluations, seconds }) =>
        context.onProgress({
          kind: 'searching',
          evaluations: this.evaluations + evaluations,
          seconds: this.seconds + seconds,
        }),
    });
    this.evaluations += outcome.evaluations;
    this.seconds += outcome.seconds;
    return outcome;
  }

  /** Searches all sequences for a higher reading of one probe, starting from every record so far. */
  async pursue(mode: number, probe: number, budget: Budget, enough?: number): Promise<void> {
    const starts = [this.holderOf(probe) ?? [], this.keeper.records].flat();
    await this.search({ space: this.sequences.spaceIn(mode), objective: this.aimedAt(probe, enough), budget, starts });
  }

  /** Runs each of these once, on the implementation too if there is one. */
  async play(starts: Uint8Array[]): Promise<void> {
    const space = this.sequences.spaceIn(this.machine.implementation ? Mode.implementation : Mode.model);
    const objective = this.aimedAt(this.probes.variety);
    await this.search({ space, objective, starts, budget: { evaluations: starts.length } });
  }

  /** After Ctrl-C, allows a moment for explaining and timing what was found. Nothing more is searched or shortened. */
  hurryIfInterrupted(): void {
    if (!this.bench.context.signal.aborted || this.isHurried) return;
    this.bench = withLastWord(this.bench);
    this.isHurried = true;
  }

  /** What the sequence in one slot of the last batch read. */
  readingsAt(slot: number): Readings {
    const read = readingsOf(this.bench.host.screen.slots, slot);
    return (probe) => read.get(this.firstProbe + probe) ?? 0;
  }

  /** Runs a sequence with a trace. One that faults reads nothing. */
  async read(record: Uint8Array, mode: number): Promise<Readings> {
    const { screen } = this.bench.host;
    const { completed } = await screen.run(this.sequences.inMode(record, mode | Mode.trace), 1);
    return completed > 0 && screen.slots.status[0] === Status.Ok ? this.readingsAt(0) : () => 0;
  }

  firingsOf(readings: Readings): Firing[] {
    return Array.from({ length: this.sequences.shape.capacity }, (_, event) => {
      const at = this.probes.trace + event * traceWidth;
      return { event, transition: readings(at) - 1, deadline: readings(at + 1), steps: readings(at + 2) };
    }).filter(({ transition }) => transition >= 0);
  }

  /** The shortest sequence found that gives a probe its highest reading, or that `share` of it. */
  async witnessOf(probe: number, mode: number, share = 1): Promise<Uint8Array | undefined> {
    const holder = this.holderOf(probe);
    if (!holder) return undefined;
    const record = this.sequences.inMode(holder, mode);
    // Only an implementation can be slow, and without the clock a seed repeats.
    const deadline = mode === Mode.model ? Infinity : performance.now() + shrinking.milliseconds;
    const holds = async (shorter: Uint8Array): Promise<boolean> =>
      (await this.read(shorter, mode))(probe) >= share * this.highest(probe);
    // Sequences that the user brought are shown as they came.
    if (this.bench.routine.cases.length > 0 || this.isHurried) return record;
    return shrink(this.sequences.spaceIn(mode), record, holds, {
      maxTries: shrinking.tries,
      expired: () => performance.now() > deadline,
    });
  }
}

/** Reads and builds the model in the routine's one source, for sequences of at least `leastEvents`. */
export async function withSession<Value>(
  routine: Routine,
  context: TaskContext,
  leastEvents: number,
  use: (session: Session) => Promise<Value>,
): Promise<Value> {
  const { sources, calls = Math.max(usualEvents, leastEvents), name, cc, cflags, cwd } = routine.description;
  if (calls > mostEvents) throw new LongpoleError('limit', `A sequence may have ${mostEvents} events, not ${calls}.`);
  if (calls < leastEvents) throw new LongpoleError('usage', `--length ${leastEvents} needs --calls ${leastEvents}.`);
  const { machine, reader } = await readMachine(sources[0]);
  const probes = probesOf(machine, calls);
  const flags = dirname(machine.file) === cwd ? cflags : anchoredFlags(cflags, cwd);
  context.onProgress({ kind: 'building' });
  try {
    const settings = { name, cc, cflags: flags, events: calls, cacheRoot: context.cacheRoot };
    const subject = await subjectOf(machine, reader, settings);
    // The generated code writes the probes itself, so the build has only to make room for them.
    const apply = async (units: { text: string }[]) => ({
      texts: units.map(({ text }) => text),
      probeCount: probes.count,
      data: undefined,
    });
    const described = { ...routine, description: { ...routine.description, calls } };
    const start = (bench: Workbench): Promise<Value> => {
      refuseUndefined(bench.host.countedModule.undefinedSymbols, machine, reader);
      if (bench.space.stride <= mostSequenceBytes) return use(new Session(bench, machine, probes));
      throw new LongpoleError('limit', `The parameters of ${calls} events take over 32 KB. Lower --calls.`);
    };
    return await withWorkbench(described, context, start, { subject, instrument: { key: 'model', apply } });
  } catch (error) {
    throw inModelTerms(error, machine, reader);
  }
}
