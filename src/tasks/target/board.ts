import { RecordKeeper } from '../../objectives/records.js';
import { screenedObjective } from '../../objectives/screened.js';
import type { Finding } from '../../result/schema.js';
import type { Objective } from '../../search/objective.js';
import { toJson } from '../../space/json.js';
import type { Subject } from '../../subject/subject.js';
import { describeError, LongpoleError } from '../../support/errors.js';
import { Status } from '../../target/addon.js';
import type { Reading } from '../../target/board/protocol.js';
import { Rig } from '../../target/board/rig.js';
import { signOf } from '../../timing/goal.js';
import type { TaskContext } from '../context.js';
import { drawOnHost } from '../draws.js';
import type { Exploration, Guidance } from '../exploration.js';
import { climb, exactObjective, explorationOf } from '../explore.js';
import { faultFindings, faultNotes } from '../findings.js';
import type { Routine } from '../options.js';
import { type Workbench, withWorkbench } from '../workbench.js';
import { type TargetBench, type TargetCase, targetCycles, type Unmeasured } from './bench.js';
import type { RigCommand } from './choice.js';
import { profilesOf, shortlist } from './shortlist.js';

/** Of a time budget the host gets at most this share. Of `--evals`, the rig gets the other, up to a limit. */
const shares = { hostSeconds: 0.3, patience: 0.3, rigEvaluations: 0.1, mostRigEvaluations: 500 };
const mostProfiles = 200;
const readingsPerCase = 3;
/** In steps: one reading is a whole batch's worth of work. */
const readingWork = 1e6;

/** A routine on the user's rig. The host's build screens every input, so the rig never sees one that faults there. */
class BoardBench implements TargetBench {
  readonly routine: Routine;
  readonly context: TaskContext;
  readonly space: Workbench['space'];
  readonly subject: Subject;
  readonly title = "the rig's readings";
  /** What the rig has said of each input, so that the search asks only once. */
  private readonly known = new Map<string, Reading[] | 'faulted' | 'unmeasured'>();
  private readonly faults = new Map<string, Finding & { occurrences: number }>();
  private skipped = 0;

  constructor(
    private readonly bench: Workbench,
    private readonly rig: Rig,
  ) {
    ({ routine: this.routine, context: this.context, space: this.space } = bench);
    this.subject = bench.host.subject;
  }

  /** Asks until the input has this many readings, or the rig gives no more. */
  private async read(record: Uint8Array, wanted: number): Promise<Reading[] | Unmeasured> {
    const { rig, space, routine } = this;
    const key = Buffer.from(record).toString('latin1');
    let known = this.known.get(key) ?? [];
    while (typeof known === 'object' && known.length < wanted) {
      const input = toJson(space.shape, record);
      const answer = await rig.run(input);
      if (!answer) break;
      if (answer.kind === 'reading') {
        if (routine.metric !== 'stack' || answer.stack !== undefined) known = [...known, answer];
        else rig.fail('gave no stack=BYTES in its answer, which --metric stack and --max-stack need');
      } else if (answer.kind === 'skip') {
        this.skipped++;
        known = 'unmeasured';
      } else {
        const message = `The rig reported a ${answer.kind}${answer.text ? `: ${answer.text}` : '.'}`;
        const finding = this.faults.get(message) ?? { kind: answer.kind, message, input, occurrences: 0 };
        this.faults.set(message, { ...finding, occurrences: finding.occurrences + 1 });
        known = 'faulted';
      }
      this.known.set(key, known);
    }
    return known.length === 0 ? 'unmeasured' : known;
  }

  private rigObjective(stop: AbortController): Objective {
    const { routine, space, rig, bench } = this;
    const screened = screenedObjective(bench.host.screen, async ({ records, count, costs }, { expired }) => {
      for (let i = 0; i < count; i++) {
        if (costs[i] !== 0) continue;
        const isLate = this.known.size > 0 && expired();
        const readings = await this.read(records.subarray(i * space.stride, (i + 1) * space.stride), isLate ? 0 : 1);
        const cost =
          typeof readings === 'object' && (routine.metric === 'stack' ? readings[0].stack : readings[0].cycles);
        costs[i] = typeof cost === 'number' ? signOf(routine.goal) * cost : Infinity;
      }
      if (rig.failure) stop.abort();
      return 0;
    });
    return {
      ...screened,
      evaluate: async (batch, allowance) => ({
        ...(await screened.evaluate(batch, allowance)),
        work: batch.count * readingWork,
      }),
    };
  }

  /** Searches on the host, tries the shortlist of that on the rig, and goes on searching there while the budget lasts. */
  async explore(guidance: Guidance): Promise<Exploration> {
    const { routine, context, space, bench } = this;
    const { budget: seconds, evals } = routine;
    const counting = exactObjective(bench);
    const keeper = new RecordKeeper(counting, space.stride);
    const onRig = evals && Math.min(shares.mostRigEvaluations, Math.ceil(evals * shares.rigEvaluations));
    const onHost = explorationOf(
      await climb(bench, keeper.aimedAt(), routine.metric === 'stack' ? 'bytes' : 'steps', {
        ...guidance,
        budget: {
          seconds: seconds && seconds * shares.hostSeconds,
          evaluations: evals && onRig && Math.max(1, evals - onRig),
          patience: shares.patience,
        },
      }),
    );
    const unmeasured = { ...onHost, history: [], exact: false };
    if (onHost.candidates.length === 0) return unmeasured;

    const pool = [...onHost.candidates.map(({ record }) => record), ...keeper.records].slice(0, mostProfiles);
    const [first, ...others] = shortlist(await profilesOf(counting, pool, () => context.signal.aborted));
    const stop = new AbortController();
    const options = {
      ...guidance,
      starts: [...(first ? [first] : []), ...(guidance.starts ?? []), ...others],
      budget: { seconds: seconds && Math.max(seconds - onHost.seconds, seconds / 10), evaluations: onRig },
      signal: AbortSignal.any([context.signal, stop.signal]),
    };
    const unit = routine.metric === 'stack' ? 'bytes' : 'cycles';
    const outcome = await climb(bench, this.rigObjective(stop), unit, options, onHost);
    const exploration = { ...explorationOf(outcome, onHost), exact: false };
    return outcome.best ? exploration : { ...exploration, candidates: onHost.candidates.slice(0, 1) };
  }

  async measure(record: Uint8Array): Promise<TargetCase | Unmeasured> {
    const { bench, space, rig, context } = this;
    const status = context.signal.aborted ? Status.Ok : await bench.host.screen.examine(record);
    if (status !== Status.Ok) return status === Status.Rejected ? 'rejected' : 'faulted';
    const readings = await this.read(record, readingsPerCase);
    if (typeof readings !== 'object') return readings;
    const cycles = readings.map((reading) => reading.cycles);
    const stacks = readings.flatMap(({ stack }) => stack ?? []);
    const { call } = readings[0];
    return {
      input: toJson(space.shape, record),
      cycles: targetCycles(cycles, rig.hertz),
      ...(stacks.length > 0 && { stackBytes: Math.max(...stacks) }),
      ...(space.shape.kind === 'calls' && call !== undefined && { call }),
    };
  }

  async typical(): Promise<Uint8Array | undefined> {
    return (await drawOnHost(this.bench)).typical;
  }

  async findings(shrinking: boolean): Promise<Finding[]> {
    return [...this.faults.values(), ...(await faultFindings(this.bench, shrinking))];
  }

  remarks(): ReturnType<TargetBench['remarks']> {
    const { rig, routine, context, skipped, known } = this;
    const count = (amount: number): string => amount.toLocaleString('en');
    const skips = skipped > 0 ? ` It skipped ${count(skipped)}, and what those cost is not known.` : '';
    const notes = [`Inputs that the rig answered about ${routine.metric}: ${count(known.size)}.${skips}`];
    // Ctrl-C reaches the rig too, and its death is then no fault of its own.
    const error = rig.failure && !context.signal.aborted && { error: describeError(rig.failure) };
    return { notes: [...notes, ...faultNotes(this.bench.host)], ...error };
  }
}

export function withBoard<Value>(
  routine: Routine,
  context: TaskContext,
  subject: Subject,
  command: RigCommand,
  use: (bench: TargetBench) => Promise<Value>,
): Promise<Value> {
  const options = { ...command, timeout: routine['rig-timeout'], signal: context.signal };
  // The rig starts first, or it would inherit the CPU that the host's search is pinned to.
  return Rig.use(options, subject.name, (rig) => {
    if (routine['max-time'] !== undefined && rig.hertz === undefined) {
      throw new LongpoleError('target', '--max-time needs the rig to give its clock rate, as in "ready hz=16000000".');
    }
    const name = `the rig "${[command.program, ...command.args].join(' ')}"`;
    context.recordEnvironment({
      clock: { name, unit: 'target-cycles', ticksPerSecond: rig.hertz, step: 1, overhead: 0 },
    });
    return withWorkbench(routine, context, (bench) => use(new BoardBench(bench, rig)), { subject });
  });
}
