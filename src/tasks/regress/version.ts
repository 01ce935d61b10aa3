import type { ChipName } from '../../harness/avr/chips.js';
import type { Finding, MeasuredCase } from '../../result/schema.js';
import type { Objective } from '../../search/objective.js';
import type { Budget } from '../../search/run.js';
import { toJson } from '../../space/json.js';
import type { Space } from '../../space/space.js';
import type { Subject } from '../../subject/subject.js';
import { LongpoleError } from '../../support/errors.js';
import { Status } from '../../target/addon.js';
import { pickWinner } from '../../timing/finalists.js';
import type { Specimen } from '../../timing/sampler.js';
import { examine, timeCases } from '../cases.js';
import type { TaskContext } from '../context.js';
import { costIn } from '../cost.js';
import type { Exploration, Guidance } from '../exploration.js';
import { climb, exactObjective, explorationOf, explore } from '../explore.js';
import { faultFindings, faultNotes } from '../findings.js';
import type { Routine } from '../options.js';
import type { ChipBench } from '../target/chip.js';
import { type Workbench, withWorkbench } from '../workbench.js';
import { cyclesByLine, type LineCosts, stepsByLine } from './line-costs.js';

/** An input that runs cleanly on one version. */
export interface Priced {
  record: Uint8Array;
  /** In the version's exact unit. */
  cost: number;
  measured: MeasuredCase;
}

export type Replay = Priced | 'rejected' | 'faulted';

export const isPriced = (replay: Replay | undefined): replay is Priced => typeof replay === 'object';

/** One version of a routine, built for this machine or for a target. */
export interface Version {
  routine: Routine;
  context: TaskContext;
  subject: Subject;
  space: Space;
  /** Of exact costs. Where the metric is this machine's time, they are steps, and only guide the clock. */
  unit: string;
  /** Absent on a target. */
  bench?: Workbench;
  explore(guidance: Guidance, budget: Budget): Promise<Exploration>;
  /** Its exact cost, for the worst case. */
  objective(): Objective;
  replay(record: Uint8Array): Promise<Replay>;
  /** In steps, or a chip's cycles. */
  lineCosts(priced: Priced): Promise<LineCosts>;
  findings(shrinking: boolean): Promise<Finding[]>;
  notes(): string[];
}

export const isTimed = (version: Version): version is Version & { bench: Workbench } =>
  version.bench !== undefined && version.routine.metric === 'time';

export const specimenOf = ({ record, measured }: Priced): Specimen => ({ record, call: measured.call ?? 0 });

const costKeys = { time: 'steps', steps: 'steps', stack: 'stackBytes', heap: 'heapBytes' } as const;

function hostVersion(bench: Workbench): Version {
  const { routine, context, host, space } = bench;
  const key = costKeys[routine.metric];
  return {
    routine,
    context,
    subject: host.subject,
    space,
    unit: key === 'steps' ? 'steps' : 'bytes',
    bench,
    explore: (guidance, { seconds, evaluations }) =>
      explore({ ...bench, routine: { ...routine, budget: seconds, evals: evaluations } }, guidance),
    objective: () => exactObjective(bench),
    async replay(record) {
      const found = await examine(bench, record);
      context.signal.throwIfAborted();
      if (typeof found !== 'object') return found === Status.Rejected ? 'rejected' : 'faulted';
      const { record: _, call, ...counts } = found;
      const measured = { input: toJson(space.shape, record), ...counts, ...(space.shape.kind === 'calls' && { call }) };
      const cost = found[key];
      return cost === undefined ? 'faulted' : { record, cost, measured };
    },
    lineCosts: (priced) => stepsByLine(bench, specimenOf(priced)),
    findings: (shrinking) => faultFindings(bench, shrinking),
    notes: () => faultNotes(host),
  };
}

function chipVersion(bench: ChipBench, chip: ChipName): Version {
  const { routine, context, subject, space } = bench;
  const unit = routine.metric === 'stack' ? 'bytes' : 'cycles';
  const objective = () => bench.objective();
  return {
    ...{ routine, context, subject, space, unit, objective },
    explore: async (guidance, budget) => explorationOf(await climb(bench, objective(), unit, { ...guidance, budget })),
    async replay(record) {
      const measured = await bench.measure(record);
      context.signal.throwIfAborted();
      if (typeof measured === 'object') return { record, cost: costIn(routine.metric, measured) ?? 0, measured };
      return measured === 'rejected' ? measured : 'faulted';
    },
    lineCosts: (priced) => cyclesByLine(subject, chip, context.cacheRoot, specimenOf(priced)),
    findings: (shrinking) => bench.findings(shrinking),
    notes: () => bench.remarks().notes,
  };
}

export async function withVersion<Value>(
  routine: Routine,
  context: TaskContext,
  subject: Subject,
  use: (version: Version) => Promise<Value>,
): Promise<Value> {
  const { target } = routine;
  if (!target) return withWorkbench(routine, context, (bench) => use(hostVersion(bench)), { subject });
  if (target.kind === 'command') {
    throw new LongpoleError(
      'usage',
      'regress needs both versions at once, and a board holds one. Use the host or a simulated chip.',
    );
  }
  const { ChipBench } = await import('../target/chip.js');
  return use(chipVersion(await ChipBench.open(routine, context, subject, target.chip), target.chip));
}

const caseOf = (priced: Priced) => ({ ...specimenOf(priced), steps: priced.cost });
const seconds = { ranking: 0.3, measuring: 0.2 };

/** By their exact costs. Among equals, the first. */
export const dearestOf = (inputs: Priced[]): Priced | undefined => inputs.toSorted((a, b) => b.cost - a.cost)[0];

/** By the metric, which may be time. */
export async function worstOf(version: Version, inputs: Priced[]): Promise<Priced | undefined> {
  if (!isTimed(version) || inputs.length === 0) return dearestOf(inputs);
  const sampler = await version.bench.sampler();
  const cases = inputs.slice(0, sampler.runner.capacity - 1).map(caseOf);
  return inputs[cases.indexOf(await pickWinner(sampler, cases, 'worst', seconds.ranking, version.context.signal))];
}

/** An input as results hold it, with its times where the metric is time. */
export async function measuredFully(version: Version, priced: Priced): Promise<MeasuredCase> {
  if (!isTimed(version)) return priced.measured;
  const { signal } = version.context;
  const [{ rank: _, ...timed }] = await timeCases(version.bench, [caseOf(priced)], {
    seconds: seconds.measuring,
    signal,
  });
  return { ...priced.measured, ...timed };
}
