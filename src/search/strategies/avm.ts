import type { Column } from '../../space/columns.js';
import { defineStrategy } from '../strategy.js';
import { Chains, chainsParameter, type Walk, type Walker } from './chains.js';

/** Takes a step if it gains. */
function* tryStep(walker: Walker, column: Column, index: number, delta: number): Walk<boolean> {
  if (!walker.step(column, index, delta)) return false;
  const score = yield;
  if (score >= walker.score) return false;
  walker.moveTo(walker.trial, score);
  return true;
}

/** Probes one value both ways, follows a gain with doubling steps (pattern moves), and probes again. */
function* optimiseValue(walker: Walker, column: Column, index: number, unit: number): Walk {
  for (let direction = 1, failures = 0; failures < 2; direction = -direction) {
    let delta = direction * unit;
    while (yield* tryStep(walker, column, index, delta)) delta *= 2;
    failures = delta === direction * unit ? failures + 1 : 0;
  }
}

/** The smallest steps to probe with. A float, or an integer whose distances are too large to show a step of 1, needs several. */
function unitsOf({ scalar }: Column, value: number, digits: number): number[] {
  const size = Math.abs(value);
  if (scalar.count < Infinity) return size > 2 ** 40 || scalar.bitCount > 40 ? [2 ** 30, 1] : [1];
  const decimals = Array.from({ length: digits + 1 }, (_, digit) => 10 ** -digit);
  return size > 1e3 ? [size / 4, size / 1e3, ...decimals] : decimals;
}

/** The alternating variable method, from where the walker stands to a local optimum. */
export function* alternate(walker: Walker, digits: number): Walk {
  const { space, random } = walker.context;
  for (let before = Number.NaN; walker.score !== before; ) {
    before = walker.score;
    for (const column of space.columns) {
      const count = column.sequence.count(walker.current, 0);
      for (let i = 0, offset = random.below(count); i < count; i++) {
        const index = (i + offset) % count;
        const value = column.scalar.get(walker.current, column.at + index * column.sequence.step);
        for (const unit of unitsOf(column, value, digits)) yield* optimiseValue(walker, column, index, unit);
      }
    }
  }
}

export const digitsParameter = {
  digits: { about: 'Decimal places to which floats are tuned.', default: 3, low: 0, high: 17, whole: true },
} as const;

export const avm = defineStrategy({
  summary: 'The alternating variable method: tunes one value at a time with doubling steps, and restarts when stuck.',
  parameters: { ...digitsParameter, ...chainsParameter },
  create: (context, { digits, chains }) => new Chains(context, chains, (walker) => alternate(walker, digits)),
});
