/** What the trials show besides the worst case. */
import type { Change } from '../../result/change.js';
import type { Both } from '../../timing/paired-verdict.js';
import type { Trial } from './gather.js';
import { isPriced, type Priced, type Version } from './version.js';
import { exceeds } from './weigh.js';

type Pair = Trial & Both<Priced>;

/** A stored input, and what it cost when the old version was accepted. */
export interface Remembered {
  record: Uint8Array;
  cost: number;
}

export const isPair = (trial: Trial): trial is Pair => isPriced(trial.old) && isPriced(trial.new);

const dearest = (pairs: Pair[], cost: (pair: Pair) => number): Pair | undefined =>
  pairs.toSorted((a, b) => cost(b) - cost(a))[0];
const growthOf = (pair: Pair): number => pair.new.cost - pair.old.cost;

/** A path is slower at this much growth, however cheap it is beside the worst case. */
const slowerShare = 0.5;

/**
 * The input that grew most, and whether it is a slow path: one that would have failed the gate had the worst input grown
 * as much, or that grew by half. Where the steps of the worst input grew too, only growth beyond its share counts.
 */
export function widestGapOf(pairs: Pair[], threshold: number): { pair: Pair; isSlowPath: boolean } | undefined {
  const grown = pairs.filter((pair) => exceeds(pair.new.cost, pair.old.cost, threshold));
  const [oldWorst, newWorst] = (['old', 'new'] as const).map((side) =>
    Math.max(...pairs.map((pair) => pair[side].cost)),
  );
  const scale = Math.max(1, newWorst / Math.max(1, oldWorst));
  const slow = grown.filter(({ old, new: newer }) => {
    const excess = newer.cost - old.cost * scale;
    return newer.cost < newWorst && excess > Math.min(threshold * oldWorst, slowerShare * old.cost);
  });
  const pair = dearest(slow.length > 0 ? slow : grown, growthOf);
  return pair && { pair, isSlowPath: slow.length > 0 };
}

export function discoveryOf(pairs: Pair[], { unit, routine: { threshold } }: Version): Change['discovery'] {
  const lesser = (pair: Pair): number => Math.min(pair.old.cost, pair.new.cost);
  const stored = dearest(
    pairs.filter(({ source }) => source === 'store'),
    ({ old }) => old.cost,
  );
  const found = dearest(pairs, lesser);
  if (!stored || !found || !exceeds(lesser(found), stored.old.cost, threshold)) return undefined;
  return { input: found.new.measured.input, cost: found.old.cost, storedCost: stored.old.cost, unit };
}

/** Set when the old version's stored worst case is no longer what was accepted. */
export function driftOf(pairs: Pair[], remembered: Remembered[], { unit, routine }: Version): Change['drift'] {
  const drift = { old: 0, new: 0, unit };
  for (const { record, cost } of remembered) {
    const pair = pairs.find((each) => Buffer.compare(each.new.record, record) === 0);
    drift.old = Math.max(drift.old, cost);
    drift.new = Math.max(drift.new, pair?.old.cost ?? 0);
  }
  return exceeds(drift.new, drift.old, routine.threshold) ? drift : undefined;
}
