import { readSubject } from '../../subject/read.js';
import type { Subject } from '../../subject/subject.js';
import type { TaskContext } from '../context.js';
import type { Routine } from '../options.js';
import { metricOf, type TargetBench } from './bench.js';

/** What `withWorkbench` is to the host, for a routine with a `target`. */
export async function withTarget<Value>(
  routine: Routine,
  context: TaskContext,
  use: (bench: TargetBench) => Promise<Value>,
  known?: Subject,
): Promise<Value> {
  const { target } = routine;
  if (!target) throw new Error('The routine has no target.');
  metricOf(routine);
  context.onProgress({ kind: 'building' });
  const subject = known ?? (await readSubject(routine.description, context.cacheRoot));
  if (target.kind === 'command') return (await import('./board.js')).withBoard(routine, context, subject, target, use);
  const { ChipBench } = await import('./chip.js');
  return use(await ChipBench.open(routine, context, subject, target.chip));
}
