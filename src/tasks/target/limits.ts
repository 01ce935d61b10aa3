import { type Figure, judgeLimit, type Limit, limitFinding } from '../../facts/limits.js';
import type { Bound } from '../../result/schema.js';
import type { Subject } from '../../subject/subject.js';
import { describeError, LongpoleError } from '../../support/errors.js';
import { untried } from '../bounds/costs.js';
import type { Part } from '../bounds/part.js';
import type { TaskContext } from '../context.js';
import type { Guidance } from '../exploration.js';
import type { Routine } from '../options.js';
import type { TargetBench, TargetCase } from './bench.js';
import { withTarget } from './open.js';
import { winnerOf } from './search.js';

function figureOf({ input, cycles, stackBytes }: TargetCase, kind: Limit['kind'], title: string): Figure | undefined {
  const remark = `Held against ${title}.`;
  if (kind === 'stack')
    return stackBytes === undefined ? undefined : { observed: stackBytes, unit: 'bytes', input, remark };
  const interval = kind === 'time' ? cycles.nanoseconds : cycles;
  if (!interval) return undefined;
  const { low, high } = interval;
  const spread = low < high && { spread: { low, high } };
  return { observed: interval.estimate, unit: kind === 'time' ? 'ns' : cycles.unit, input, remark, ...spread };
}

function judged(limit: Limit, worst: TargetCase | undefined, title: string): Bound {
  const bound = judgeLimit(limit, worst && figureOf(worst, limit.kind, title));
  const isLone = worst && limit.kind !== 'stack' && !worst.cycles.exact && worst.cycles.samples < 2;
  if (bound.status !== 'broken' || !isLone) return bound;
  return { ...bound, status: 'undecided', remark: 'The rig gave only one reading, and a violation must repeat.' };
}

async function attackLimits(bench: TargetBench, limits: Limit[], guidance: Guidance): Promise<Part> {
  const exploration = await bench.explore(guidance);
  const worst = await winnerOf(bench, exploration);
  const bounds = limits.map((limit) => judged(limit, worst, bench.title));
  const findings = [...bounds.flatMap(limitFinding), ...(await bench.findings(true))];
  const { evaluations, seconds, exact } = exploration;
  const { notes, error } = bench.remarks();
  return { bounds, findings, notes, error, evaluations, seconds, exact, ran: worst !== undefined };
}

/** Searches for the highest cost on the routine's metric, and holds the limits against it. */
export async function attackLimitsOnTarget(
  routine: Routine,
  context: TaskContext,
  subject: Subject,
  limits: Limit[],
  guidance: Guidance,
): Promise<Part> {
  try {
    return await withTarget(routine, context, (bench) => attackLimits(bench, limits, guidance), subject);
  } catch (error) {
    // A rig that does not start must not cost the verdicts that came before it.
    if (context.signal.aborted) return untried(limits);
    if (error instanceof LongpoleError && error.code === 'target')
      return { ...untried(limits), error: describeError(error) };
    throw error;
  }
}
