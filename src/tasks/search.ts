import type { RoutineResult } from '../result/schema.js';
import { prepareStrategy } from '../search/registry.js';
import type { TaskContext } from './context.js';
import { explore, type Guidance } from './explore.js';
import { readDictionaries, readStarts } from './input-files.js';
import type { Routine } from './options.js';
import { recordOf } from './saved-records.js';
import { identityOf, type Workbench, withWorkbench } from './workbench.js';

/** The user's starting inputs and dictionaries. */
export async function readGuidance({ routine, space }: Workbench): Promise<Guidance> {
  const starts = (await readStarts(routine)).map((saved) => recordOf(space.shape, saved));
  return { starts, dictionary: await readDictionaries(routine) };
}

/** Which input is slowest, or fastest? */
export async function searchRoutine(routine: Routine, context: TaskContext): Promise<RoutineResult> {
  // A mistake in the strategy should not cost a build.
  prepareStrategy(routine.strategy);
  return withWorkbench(routine, context, async (bench) => {
    const exploration = await explore(bench, await readGuidance(bench));
    const { evaluations, seconds, history, exact } = exploration;
    const { conclude } = await import('./conclude.js');
    const conclusion = await conclude(bench, exploration);
    return {
      ...identityOf(bench.host),
      goal: routine.goal,
      metric: routine.metric,
      strategy: routine.strategy.name,
      evaluations,
      seconds,
      ...conclusion,
      ...(exact && conclusion.best && { exact }),
      history,
      ...(context.signal.aborted && { interrupted: true }),
    };
  });
}
