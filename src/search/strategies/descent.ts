import type { Scalar } from '../../space/scalar.js';
import { defineStrategy } from '../strategy.js';
import { Chains, chainsParameter, type Walk, type Walker } from './chains.js';

function* descendRandomly(walker: Walker, patience: number): Walk {
  for (let failures = 0; failures < patience; failures++) {
    walker.neighbour();
    const score = yield;
    if (score < walker.score) failures = -1;
    if (score <= walker.score) walker.moveTo(walker.trial, score);
  }
}

export const randomDescent = defineStrategy({
  summary: 'Moves to the first random neighbour that is no worse, and starts again when none is better.',
  parameters: {
    patience: {
      about: 'Neighbours to try without a gain before starting again.',
      default: 2000,
      low: 1,
      high: 1e9,
      whole: true,
    },
    ...chainsParameter,
  },
  create: (context, { patience, chains }) => new Chains(context, chains, (walker) => descendRandomly(walker, patience)),
});

/** That share of a domain's width, and for integers at least 1. */
function stepOf(scalar: Scalar, share: number): number {
  return scalar.count === Infinity ? scalar.high * share - scalar.low * share : Math.ceil((scalar.count - 1) * share);
}

/** Steps are halved down to this share of a domain, which is the last bit of the widest type. */
const FINEST = 2 ** -64;

function* descendSteeply(walker: Walker, firstShare: number): Walk {
  const { columns } = walker.context.space;
  const best = walker.current.slice();
  for (let share = firstShare; share >= FINEST; ) {
    let bestScore = walker.score;
    for (const column of columns) {
      const step = stepOf(column.scalar, share);
      for (let i = 2 * column.sequence.count(walker.current, 0) - 1; i >= 0; i--) {
        if (!walker.step(column, i >> 1, i & 1 ? step : -step)) continue;
        const score = yield;
        if (score >= bestScore) continue;
        bestScore = score;
        best.set(walker.trial);
      }
    }
    if (bestScore < walker.score) walker.moveTo(best, bestScore);
    else if (columns.every(({ scalar }) => scalar.count < Infinity && stepOf(scalar, share) <= 1)) return;
    else share /= 2;
  }
}

export const steepestDescent = defineStrategy({
  summary: 'Tries a step up and down in every value and takes the best; halves the step when none gains.',
  parameters: {
    step: { about: "The first step, as a share of each value's domain.", default: 0.25, low: 1e-9, high: 1 },
    ...chainsParameter,
  },
  create: (context, { step, chains }) => new Chains(context, chains, (walker) => descendSteeply(walker, step)),
});
