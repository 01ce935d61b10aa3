import type { Change } from '../../result/change.js';
import type { Interval, Verdict } from '../../result/schema.js';
import { describeClock } from '../../timing/clock.js';
import { timePaired } from '../../timing/paired.js';
import type { Both } from '../../timing/paired-verdict.js';
import type { Workbench } from '../workbench.js';
import { withGrid } from './grid.js';
import { dearestOf, type Priced, specimenOf, type Version } from './version.js';

/** An input, on each version that runs it cleanly. */
export type Rival = Partial<Both<Priced>>;

export interface Weighing extends Required<Pick<Change, 'threshold' | 'worst'>>, Pick<Change, 'timing'> {
  verdict: Verdict;
  ratio: Interval;
  inputs: Both<Priced>;
}

export function ratioOf({ old, new: newer }: Both<number>): number {
  return old > 0 ? newer / old : newer + 1;
}

/** Whether one count is more than `threshold` above another. A rise of exactly that share is within it. */
export function exceeds(cost: number, base: number, threshold: number): boolean {
  return cost - base > base * threshold + 1e-9;
}

export function weighExactly(rivals: Rival[], { routine: { threshold }, unit }: Version): Weighing | undefined {
  const [old, newer] = (['old', 'new'] as const).map((side) => dearestOf(rivals.flatMap((rival) => rival[side] ?? [])));
  if (!old || !newer) return undefined;
  const worst = { old: old.cost, new: newer.cost, unit };
  const estimate = ratioOf(worst);
  const improved = exceeds(2 * worst.old - worst.new, worst.old, threshold);
  const verdict = exceeds(worst.new, worst.old, threshold) ? 'regressed' : improved ? 'improved' : 'unchanged';
  return { verdict, ratio: { estimate, low: estimate, high: estimate }, threshold, worst, inputs: { old, new: newer } };
}

const rounded = (value: number, decimals: number, round = Math.round): number =>
  round(value * 10 ** decimals) / 10 ** decimals;

/** Undefined when the inputs would not finish. */
export async function weighTimes(
  rivals: Rival[],
  benches: Both<Workbench>,
  routines: number,
): Promise<Weighing | undefined> {
  const { routine, context } = benches.new;
  const timed = (priced?: Priced) => priced && { ...priced, ...specimenOf(priced) };
  const contenders = rivals.map((rival) => ({ old: timed(rival.old), new: timed(rival.new) }));
  const options = { threshold: routine.threshold, seconds: routine.timingBudget, routines, signal: context.signal };
  const outcome = await withGrid({ old: benches.old.host, new: benches.new.host }, context.seed, (arrangements) =>
    timePaired(arrangements, contenders, options),
  );
  context.signal.throwIfAborted();
  const [old, newer] = [outcome?.worst.old.old, outcome?.worst.new.new];
  if (!outcome || !old || !newer) return undefined;
  const { verdict, ratio, processes, seconds, secondsNeeded } = outcome;
  return {
    verdict,
    ratio: {
      estimate: rounded(ratio.estimate, 5),
      low: rounded(ratio.low, 5, Math.floor),
      high: rounded(ratio.high, 5, Math.ceil),
    },
    threshold: outcome.threshold,
    worst: {
      old: rounded(outcome.old, 2),
      new: rounded(outcome.new, 2),
      unit: describeClock(await benches.new.sampler()).unit,
    },
    timing: {
      processes,
      seconds: rounded(seconds, 3),
      ...(secondsNeeded !== undefined && Number.isFinite(secondsNeeded) && { secondsNeeded: Math.ceil(secondsNeeded) }),
    },
    inputs: { old, new: newer },
  };
}
