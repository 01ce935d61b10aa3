export interface Histogram {
  /** Where the first bin starts. */
  from: number;
  width: number;
  counts: number[];
}

const mostBins = 24;

/** Readings of a counter that moves by `step`. Every bin spans equally many of its values, or a coarse one would show a comb. */
export function histogramOf(readings: readonly number[], step: number): Histogram {
  const [lowest, highest] = [readings.reduce((a, b) => Math.min(a, b)), readings.reduce((a, b) => Math.max(a, b))];
  const width = step * Math.ceil((Math.round((highest - lowest) / step) + 1) / mostBins);
  const from = lowest - step / 2;
  const binOf = (reading: number): number => Math.floor((reading - from) / width);
  const counts = new Array<number>(binOf(highest) + 1).fill(0);
  for (const reading of readings) counts[binOf(reading)]++;
  return { from, width, counts };
}
