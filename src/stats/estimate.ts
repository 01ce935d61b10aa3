import jStat from 'jstat';
import { mean, sampleStandardDeviation } from 'simple-statistics';
import { type Grain, withoutOutliers } from './filter.js';

/** A mean, and how well it is known. */
export interface Estimate {
  mean: number;
  /** The standard error; infinite for fewer than two values. */
  error: number;
  count: number;
}

export function estimateOf(values: number[]): Estimate {
  const count = values.length;
  const error = count < 2 ? Infinity : sampleStandardDeviation(values) / Math.sqrt(count);
  return { mean: count === 0 ? 0 : mean(values), error, count };
}

/** Yuen's estimate: the mean without the lowest and highest fifth. Its error and count suit Student's interval. */
export function trimmedEstimateOf(values: number[]): Estimate {
  const sorted = values.toSorted((a, b) => a - b);
  const cut = Math.floor(sorted.length / 5);
  const kept = sorted.slice(cut, sorted.length - cut);
  const clamped = estimateOf(sorted.map((value) => Math.min(Math.max(value, kept[0]), kept[kept.length - 1])));
  const pairsOf = ({ length }: number[]): number => length * (length - 1);
  if (cut === 0) return clamped;
  return { mean: mean(kept), error: clamped.error * Math.sqrt(pairsOf(sorted) / pairsOf(kept)), count: kept.length };
}

/** Half the width of Student's two-sided interval, which misses the true mean with probability `level`. */
export function marginOf({ error, count }: Estimate, level: number): number {
  return count < 2 ? Infinity : error * jStat.studentt.inv(1 - level / 2, count - 1);
}

/** Whether the mean differs from zero, in a two-sided test at `level`. */
export function differs(estimate: Estimate, level: number): boolean {
  return Math.abs(estimate.mean) > marginOf(estimate, level);
}

/** How much more `a` took than `b`, from samples taken in pairs. A pair with a missing sample (NaN) is left out. */
export function pairedDifference(a: readonly number[], b: readonly number[], grain: Grain): Estimate {
  const differences = a.map((sample, index) => sample - b[index]).filter((difference) => !Number.isNaN(difference));
  const estimate = estimateOf(withoutOutliers(differences, grain));
  // A few equal readings of a coarse clock have no spread, yet each is uncertain by a uniform part of a step.
  return { ...estimate, error: Math.max(estimate.error, grain.step / Math.sqrt(6) / estimate.count) };
}
