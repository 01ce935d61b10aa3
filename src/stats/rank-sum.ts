import { errorFunction } from 'simple-statistics';

export interface RankSumTest {
  /** Vargha and Delaney's A: the chance that a member of the first sample precedes one of the second, ties counting half. */
  effect: number;
  /** Two-sided. */
  p: number;
}

/** Above this many values in all, the normal approximation stands in for the exact distribution. */
const mostForExact = 80;

/** Twice each value's rank, so that the shared rank of a tie is a whole number too. */
function doubledRanks<T>(values: T[], compare: (a: T, b: T) => number): number[] {
  const order = [...values.keys()].sort((a, b) => compare(values[a], values[b]));
  const ranks = new Array<number>(values.length);
  for (let start = 0, end = 0; start < order.length; start = end) {
    while (end < order.length && compare(values[order[start]], values[order[end]]) === 0) end++;
    for (const index of order.slice(start, end)) ranks[index] = start + 1 + end;
  }
  return ranks;
}

/** The share of all ways to choose `count` ranks whose sum lies at least `distance` from `centre`. */
function exactTail(ranks: number[], count: number, centre: number, distance: number): number {
  const highest = 2 * ranks.length * count;
  const ways = Array.from({ length: count + 1 }, () => new Float64Array(highest + 1));
  ways[0][0] = 1;
  for (const rank of ranks) {
    for (let chosen = count; chosen > 0; chosen--) {
      for (let total = rank; total <= highest; total++) ways[chosen][total] += ways[chosen - 1][total - rank];
    }
  }
  const all = ways[count].reduce((sum, each) => sum + each);
  return ways[count].reduce((sum, each, total) => (Math.abs(total - centre) >= distance ? sum + each : sum), 0) / all;
}

function normalTail(ranks: number[], count: number, distance: number): number {
  const size = ranks.length;
  const spread = ranks.reduce((sum, rank) => sum + (rank - (size + 1)) ** 2, 0);
  const variance = (count * (size - count) * spread) / (size * (size - 1));
  // The 1 is the continuity correction of half a rank.
  return distance <= 1 ? 1 : Math.min(1, 1 - errorFunction((distance - 1) / Math.sqrt(2 * variance)));
}

/** The Mann-Whitney test, with ties, on anything that `compare` orders. */
export function rankSumTest<T>(first: T[], second: T[], compare: (a: T, b: T) => number): RankSumTest {
  const ranks = doubledRanks([...first, ...second], compare);
  const count = first.length;
  const centre = count * (ranks.length + 1);
  const offset = ranks.slice(0, count).reduce((sum, rank) => sum + rank) - centre;
  const distance = Math.abs(offset);
  return {
    effect: 0.5 - offset / (2 * count * second.length),
    p: ranks.length <= mostForExact ? exactTail(ranks, count, centre, distance) : normalTail(ranks, count, distance),
  };
}

/** Holm's correction: p-values that can each be held against the level of the whole family. */
export function holm(ps: number[]): number[] {
  const adjusted = new Array<number>(ps.length);
  let floor = 0;
  for (const [place, index] of [...ps.keys()].sort((a, b) => ps[a] - ps[b]).entries()) {
    floor = Math.max(floor, Math.min(1, ps[index] * (ps.length - place)));
    adjusted[index] = floor;
  }
  return adjusted;
}
