import fc from 'fast-check';
import { expect, test } from 'vitest';
import { holm, rankSumTest } from '../../src/stats/rank-sum.js';

const ascending = (a, b) => a - b;
const from = (start, count) => Array.from({ length: count }, (_, index) => start + index);
const wins = (first, second) =>
  first.flatMap((a) => second.map((b) => (a < b ? 1 : a === b ? 0.5 : 0))).reduce((a, b) => a + b);

test('samples of five that do not overlap are 2 of the 252 ways to split ten values', () => {
  expect(rankSumTest(from(0, 5), from(5, 5), ascending)).toEqual({ effect: 1, p: 2 / 252 });
});

test.each([5, 100])('%d equal values each are no evidence', (count) => {
  expect(rankSumTest(Array(count).fill(7), Array(count).fill(7), ascending)).toEqual({ effect: 0.5, p: 1 });
});

test('agrees with trying every split, ties included', () => {
  const sample = fc.array(fc.integer({ min: 0, max: 4 }), { minLength: 1, maxLength: 5 });
  fc.assert(
    fc.property(sample, sample, (first, second) => {
      const all = [...first, ...second];
      const pairs = first.length * second.length;
      const distances = from(0, 2 ** all.length)
        .map((mask) => [1, 0].map((side) => all.filter((_, index) => ((mask >> index) & 1) === side)))
        .filter(([part]) => part.length === first.length)
        .map(([a, b]) => Math.abs(wins(a, b) - pairs / 2));
      const { effect, p } = rankSumTest(first, second, ascending);
      expect(effect).toBeCloseTo(wins(first, second) / pairs, 12);
      expect(p).toBeCloseTo(
        distances.filter((each) => each >= Math.abs(wins(first, second) - pairs / 2)).length / distances.length,
        12,
      );
    }),
    { seed: 1, numRuns: 60 },
  );
});

test('large samples use the normal approximation', () => {
  // U = 820 of 2,500 pairs, with variance 50 * 50 * 101 / 12: z = 2.9609.
  expect(rankSumTest(from(0, 50), from(9.5, 50), ascending).p).toBeCloseTo(0.003068, 5);
});

test("Holm's correction keeps the order of the p-values", () => {
  expect(holm([0.25, 0.0625, 0.09375, 0.5])).toEqual([0.5, 0.25, 0.28125, 0.5]);
});
