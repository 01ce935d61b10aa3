import type { RoutineResult } from '../result/schema.js';
import { prepareStrategy } from '../search/registry.js';
import { LongpoleError } from '../support/errors.js';
import type { TaskContext } from './context.js';
import { explore, exploreAfter } from './explore.js';
import { readGuidance } from './input-files.js';
import type { Routine } from './options.js';
import { identityOf, withWorkbench } from './workbench.js';

function checkSweep({ sweep, target, 'max-growth': limit, 'white-box': whiteBox }: Routine): void {
  if (limit && !sweep) throw new LongpoleError('usage', '--max-growth needs sizes, such as --sweep n=8..1024.');
  if (sweep && (target || whiteBox))
    throw new LongpoleError('usage', `--sweep does not work with --${target ? 'target' : 'white-box'}. Leave one out.`);
}

/** Which input is slowest, or fastest? */
export async function searchRoutine(routine: Routine, context: TaskContext): Promise<RoutineResult> {
  // A mistake in the strategy should not cost a build.
  prepareStrategy(routine.strategy);
  checkSweep(routine);
  if (routine.target) {
    const [{ withTarget }, { searchOn }] = await Promise.all([
      import('./target/open.js'),
      import('./target/search.js'),
    ]);
    return withTarget(routine, context, async (bench) => searchOn(bench, await readGuidance(bench)));
  }
  const headStart =
    routine['white-box'] && (await (await import('./white-box.js')).whiteBoxHeadStart(routine, context));
  return withWorkbench(routine, context, async (bench) => {
    const guidance = await readGuidance(bench);
    const { goal, metric, strategy } = routine;
    const question = { ...identityOf(bench.host), goal, metric, strategy: strategy.name };
    if (routine.sweep) {
      const swept = await (await import('./sweep/sweep.js')).sweep(bench, routine.sweep, guidance);
      return { ...question, ...swept, ...(context.signal.aborted && { interrupted: true }) };
    }
    const exploration = await (headStart ? exploreAfter(bench, guidance, headStart) : explore(bench, guidance));
    const { evaluations, seconds, history, stepHistory, exact } = exploration;
    const { conclude } = await import('./conclude.js');
    const conclusion = await conclude(bench, exploration, { explained: true });
    return {
      ...question,
      evaluations,
      seconds,
      ...conclusion,
      ...(headStart && { notes: [headStart.note, ...(conclusion.notes ?? [])] }),
      ...(exact && conclusion.best && { exact }),
      history,
      ...(stepHistory && { stepHistory }),
      ...(context.signal.aborted && { interrupted: true }),
    };
  });
}
