/** One figure for each contender. */
export interface Indicator {
  values: number[];
  better: 'lower' | 'higher';
  weight: number;
}

/** Pocatilu's two ways to bring an indicator into 0..1, with 1 the best. */
export type Normalisation = 'share' | 'range';

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

/** `share` is each value's part of the sum, so values are never negative. `range` spreads them from worst to best. */
export function normalised({ values, better }: Omit<Indicator, 'weight'>, how: Normalisation): number[] {
  const oriented = (fraction: number): number => (better === 'higher' ? fraction : 1 - fraction);
  if (how === 'share') {
    const total = sum(values);
    return values.map((value) => oriented(total > 0 ? value / total : 1 / values.length));
  }
  const [lowest, highest] = [Math.min(...values), Math.max(...values)];
  return values.map((value) => (highest > lowest ? oriented((value - lowest) / (highest - lowest)) : 1));
}

/** Each contender's weighted sum of normalised indicators, with the weights scaled to add up to 1. */
export function aggregate(indicators: Indicator[], how: Normalisation): number[] {
  const totalWeight = sum(indicators.map(({ weight }) => weight));
  const parts = indicators.map((each) => normalised(each, how).map((value) => (value * each.weight) / totalWeight));
  return parts[0].map((_, contender) => sum(parts.map((part) => part[contender])));
}
