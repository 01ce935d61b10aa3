import { expect, test } from 'vitest';
import { aggregate, normalised } from '../../src/stats/indicators.js';

const lower = (values, weight = 1) => ({ values, better: 'lower', weight });
const rounded = (values) => values.map((value) => Number(value.toFixed(2)));

// Pocatilu's table 3 and its normalised form, table 4: random generation first, then the genetic algorithm.
test.each([
  ['QuadEq runs', [74131.88, 46277.44], [0.38, 0.62]],
  ['Sort3 runs', [555.53, 586.08], [0.51, 0.49]],
  ['TriClass runs', [151929.47, 37145.6], [0.2, 0.8]],
  ['GCD runs', [50.4, 72.16], [0.59, 0.41]],
  ['QuadEq duration', [0.1, 0.6], [0.86, 0.14]],
  ['Sort3 duration', [0.008, 0.02], [0.71, 0.29]],
  ['TriClass duration', [0.02, 0.05], [0.71, 0.29]],
  ['GCD duration', [0.00008, 0.002], [0.96, 0.04]],
  ['complexity, which the paper misprints as 0.86 and 0.14', [19, 76], [0.8, 0.2]],
])('%s', (_, values, expected) => expect(rounded(normalised(lower(values), 'share'))).toEqual(expected));

test("the paper's two weightings of QuadEq pick different winners", () => {
  const quadEq = (runs, duration, complexity) =>
    rounded(
      aggregate([lower([74131.88, 46277.44], runs), lower([0.1, 0.6], duration), lower([19, 76], complexity)], 'share'),
    );
  expect(quadEq(1, 0, 0)).toEqual([0.38, 0.62]);
  expect(quadEq(1, 1, 1)).toEqual([0.68, 0.32]);
});

test('the range runs from worst to best', () => {
  expect(normalised(lower([10, 20, 50]), 'range')).toEqual([1, 0.75, 0]);
  expect(normalised({ values: [10, 20, 50], better: 'higher' }, 'range')).toEqual([0, 0.25, 1]);
});

test('equal values score equally, zeros too', () => {
  expect(normalised(lower([3, 3]), 'range')).toEqual([1, 1]);
  expect(normalised({ values: [0, 0], better: 'higher' }, 'share')).toEqual([0.5, 0.5]);
});
