import type { MeasuredCase, RoutineResult } from '../result/schema.js';
import { toJson } from '../space/json.js';
import { Status } from '../target/addon.js';
import { type Case, examine, timeCases } from './cases.js';
import type { TaskContext } from './context.js';
import { faultFindings, faultNotes } from './findings.js';
import { readCases, recordOf } from './input-files.js';
import type { Routine } from './options.js';
import { identityOf, withWorkbench } from './workbench.js';

/** Many cases get longer, up to a limit, and so do cases that have not been told apart. */
const secondsFor = (cases: number): number => Math.min(10, 0.3 * (cases + 1));
const tieBreakSeconds = 4;

/** What do these inputs cost? */
export async function measureRoutine(routine: Routine, context: TaskContext): Promise<RoutineResult> {
  const saved = await readCases(routine);
  if (routine.target) {
    const [{ withTarget }, { measureOn }] = await Promise.all([
      import('./target/open.js'),
      import('./target/answers.js'),
    ]);
    return withTarget(routine, context, (bench) => measureOn(bench, saved));
  }
  return withWorkbench(routine, context, async (bench) => {
    const { host, space } = bench;
    const records = saved.map((input) => recordOf(space.shape, input));
    context.onProgress({ kind: 'measuring' });
    const started = performance.now();
    const outcomes: (Case | Status)[] = [];
    for (const record of records) outcomes.push(await examine(bench, record));
    const clean = outcomes.filter((outcome) => typeof outcome === 'object');
    const seconds = secondsFor(clean.length);
    const timed = await timeCases(bench, clean, {
      seconds,
      mostSeconds: seconds + tieBreakSeconds,
      signal: context.signal,
    });

    const cases = outcomes.map((outcome, index): MeasuredCase => {
      const measured =
        typeof outcome === 'object' ? timed[clean.indexOf(outcome)] : { input: toJson(space.shape, records[index]) };
      return { ...measured, origin: saved[index].origin };
    });
    const rejected = saved.filter((_, index) => outcomes[index] === Status.Rejected);
    const notes = [
      ...rejected.map(({ origin }) => `${origin} was not run, because it does not meet --require.`),
      ...faultNotes(host),
    ];
    const findings = await faultFindings(bench, false);
    return {
      ...identityOf(host),
      goal: routine.goal,
      evaluations: records.length + (await bench.sampler()).executions,
      seconds: (performance.now() - started) / 1000,
      cases,
      findings,
      ...(notes.length > 0 && { notes }),
      ...(clean.length < cases.length && findings.length === 0 && { undecided: true }),
      ...(context.signal.aborted && { interrupted: true }),
    };
  });
}
