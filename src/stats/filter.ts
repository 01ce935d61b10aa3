import { quantileSorted } from 'simple-statistics';

/** What the filters need to know about the clock, in its own ticks. */
export interface Grain {
  /** The least that one reading can change. */
  step: number;
  /** No interrupt is quicker than this. */
  shortestInterrupt: number;
}

/** Tukey's fence for far outliers, in interquartile ranges. */
const fence = 3;
/** On a coarse clock most samples are equal and that range is zero, yet a step or two either way is the signal. */
const stepsAlwaysKept = 4;

function quartiles(values: readonly number[]): [number, number] {
  const sorted = Array.from(Float64Array.from(values).sort());
  // Of exactly four values, the usual quartiles average in the extremes, so one outlier would set its own fence.
  if (sorted.length === 4) return [sorted[1], sorted[2]];
  return [quantileSorted(sorted, 0.25), quantileSorted(sorted, 0.75)];
}

/** The samples that no interrupt fell in. Interrupts only add time, so low samples are all kept. */
export function withoutInterrupts(samples: readonly number[], { step, shortestInterrupt }: Grain): number[] {
  if (samples.length === 0) return [];
  const [low, high] = quartiles(samples);
  const limit = high + Math.max(fence * (high - low), stepsAlwaysKept * step, Math.min(high / 2, shortestInterrupt));
  return samples.filter((sample) => sample <= limit);
}

/** Differences without their far outliers. Both sides are treated alike, so equal inputs still average to zero. */
export function withoutOutliers(differences: readonly number[], { step }: Grain): number[] {
  if (differences.length === 0) return [];
  const [low, high] = quartiles(differences);
  const reach = Math.max(fence * (high - low), stepsAlwaysKept * step);
  return differences.filter((difference) => difference >= low - reach && difference <= high + reach);
}

/** The step of a counter, from its readings: the gap that spans most of their range, so jitter of a tick is ignored. */
export function clockStep(readings: readonly number[]): number {
  const sorted = Array.from(Float64Array.from(readings).sort());
  const gapsUpTo = (share: number): number[] => {
    const values = [...new Set(sorted.slice(0, Math.ceil(sorted.length * share)))];
    return values.slice(1).map((value, index) => value - values[index]);
  };
  const gaps = ([0.9, 0.99, 0.999].map(gapsUpTo).find(({ length }) => length > 0) ?? [1]).sort((a, b) => a - b);
  let remaining = gaps.reduce((sum, gap) => sum + gap) / 2;
  for (const gap of gaps) {
    remaining -= gap;
    if (remaining <= 0) return gap;
  }
  return 1;
}
