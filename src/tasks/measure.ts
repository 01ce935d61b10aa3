import type { MeasuredCase, RoutineResult } from '../result/schema.js';
import { toJson } from '../space/json.js';
import { Status } from '../target/addon.js';
import { secondsToTime } from '../timing/measurement.js';
import { type Case, examine, timeCases } from './cases.js';
import type { TaskContext } from './context.js';
import { costIn } from './cost.js';
import { faultFindings, faultNotes } from './findings.js';
import { readCases, recordOf } from './input-files.js';
import type { Routine } from './options.js';
import type { TargetBench, Unmeasured } from './target/bench.js';
import { identityOf, type Workbench, withWorkbench } from './workbench.js';

interface Measurements extends Pick<RoutineResult, 'name' | 'findings' | 'error' | 'simulatedCycles'> {
  /** For each input. */
  outcomes: (MeasuredCase | Unmeasured)[];
  /** Executions beyond the first of each input. */
  repeats: number;
  notes: string[];
}

/** Cases whose times have not been told apart get this much longer. */
const tieBreakSeconds = 4;

async function measureOnHost(bench: Workbench, records: Uint8Array[]): Promise<Measurements> {
  const { host, routine, context } = bench;
  const examined: (Case | Status)[] = [];
  for (const record of records) examined.push(await examine(bench, record));
  const clean = examined.filter((each) => typeof each === 'object');
  const seconds = secondsToTime(clean.length);
  const mostSeconds = routine.metric === 'time' ? seconds + tieBreakSeconds : 0;
  const timed = await timeCases(bench, clean, { seconds, mostSeconds, signal: context.signal });
  return {
    ...identityOf(host),
    outcomes: examined.map((each) =>
      typeof each === 'object' ? timed[clean.indexOf(each)] : each === Status.Rejected ? 'rejected' : 'unmeasured',
    ),
    repeats: (await bench.sampler()).executions,
    findings: await faultFindings(bench, false),
    notes: faultNotes(host),
  };
}

async function measureOnTarget(bench: TargetBench, records: Uint8Array[]): Promise<Measurements> {
  const outcomes: Measurements['outcomes'] = [];
  let repeats = 0;
  for (const record of records) {
    const outcome = await bench.measure(record);
    outcomes.push(outcome);
    if (typeof outcome === 'object') repeats += outcome.cycles.samples - 1;
  }
  return { ...identityOf(bench), outcomes, repeats, findings: await bench.findings(false), ...bench.remarks() };
}

/** The host's times are ranked as they are taken. Otherwise cases share a rank while their figures overlap. */
function ranked(cases: MeasuredCase[], { metric, goal, target }: Routine): MeasuredCase[] {
  if (metric === 'time' && !target) return cases;
  const spans = cases.map((each) => {
    if (metric === 'time') return each.cycles;
    const cost = costIn(metric, each);
    return cost === undefined ? undefined : { low: cost, high: cost };
  });
  return cases.map(({ rank: _, ...each }, index) => {
    const own = spans[index];
    if (!own) return each;
    const ahead = spans.filter((other) => other && (goal === 'worst' ? other.low > own.high : other.high < own.low));
    return { ...each, rank: 1 + ahead.length };
  });
}

/** What do these inputs cost? */
export async function measureRoutine(routine: Routine, context: TaskContext): Promise<RoutineResult> {
  const saved = await readCases(routine);
  const answer = async <Bench extends Pick<Workbench, 'space'>>(
    bench: Bench,
    measure: (bench: Bench, records: Uint8Array[]) => Promise<Measurements>,
  ): Promise<RoutineResult> => {
    const { shape } = bench.space;
    const records = saved.map((input) => recordOf(shape, input));
    context.onProgress({ kind: 'measuring' });
    const started = performance.now();
    const { outcomes, repeats, notes: remarks, ...rest } = await measure(bench, records);
    const cases = outcomes.map((outcome, index) => ({
      ...(typeof outcome === 'object' ? outcome : { input: toJson(shape, records[index]) }),
      origin: saved[index].origin,
    }));
    const rejected = saved.filter((_, index) => outcomes[index] === 'rejected');
    const notes = [
      ...rejected.map(({ origin }) => `${origin} was not run, because it does not meet --require.`),
      ...remarks,
    ];
    const isWhole = outcomes.every((outcome) => typeof outcome === 'object');
    return {
      ...rest,
      goal: routine.goal,
      metric: routine.metric,
      evaluations: records.length - rejected.length + repeats,
      seconds: (performance.now() - started) / 1000,
      cases: ranked(cases, routine),
      ...(notes.length > 0 && { notes }),
      ...(!isWhole && rest.findings.length === 0 && { undecided: true }),
      ...(context.signal.aborted && { interrupted: true }),
    };
  };
  if (!routine.target) return withWorkbench(routine, context, (bench) => answer(bench, measureOnHost));
  const { withTarget } = await import('./target/open.js');
  return withTarget(routine, context, (bench) => answer(bench, measureOnTarget));
}
