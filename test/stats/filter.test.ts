import fc from 'fast-check';
import { expect, test } from 'vitest';
import { differs, estimateOf, marginOf, pairedDifference } from '../../src/stats/estimate.js';
import { clockStep, withoutInterrupts } from '../../src/stats/filter.js';

const grain = { step: 26, shortestInterrupt: 1000 };
const repeated = (value, count) => Array(count).fill(value);

test("a coarse clock's neighbouring readings are kept, and an interrupt is not", () => {
  const samples = [...repeated(104, 90), ...repeated(130, 9), 5200];
  expect(withoutInterrupts(samples, grain)).toEqual(samples.slice(0, 99));
});

test('one interrupt among four samples is dropped', () => {
  expect(withoutInterrupts([4100, 13_364_520, 4150, 4200], grain)).toEqual([4100, 4150, 4200]);
});

test('a wide, real spread is kept whole', () => {
  const samples = Array.from({ length: 100 }, (_, i) => 2000 + i * 30);
  expect(withoutInterrupts(samples, grain)).toEqual(samples);
});

test('filtering keeps the lowest three quarters of any samples', () => {
  const property = fc.property(fc.array(fc.nat(1e6), { minLength: 1 }), (samples) => {
    const kept = withoutInterrupts(samples, grain);
    expect(kept.length).toBeGreaterThanOrEqual(Math.floor(samples.length * 0.75));
    expect(Math.min(...kept)).toBe(Math.min(...samples));
  });
  fc.assert(property, { seed: 1 });
});

test.each([
  [[52, 78, 78, 78, 104, 78, 52, 78, 78, 78, 9000], 26],
  [[40, 42, 44, 42, 46, 40, 48, 42, 44, 42, 700], 2],
  [repeated(0, 50), 1],
])('the step of readings %j is %d', (readings, step) => {
  expect(clockStep(readings)).toBe(step);
});

test("the interval is Student's", () => {
  const estimate = estimateOf([10, 12, 14, 16, 18]);
  expect(estimate).toEqual({ mean: 14, error: expect.closeTo(Math.SQRT2), count: 5 });
  expect(marginOf(estimate, 0.05)).toBeCloseTo(2.776445 * Math.SQRT2, 4);
  expect(marginOf(estimateOf([3]), 0.05)).toBe(Infinity);
});

test('a paired difference ignores drift, interrupts on either side and missing samples', () => {
  const drift = Array.from({ length: 40 }, (_, i) => 100 + i * 50);
  const a = drift.map((ticks, i) => ticks + (i % 2 ? 26 : 0));
  const b = [...drift];
  [a[0], b[1], a[2], b[3]] = [9e4, 9e4, Number.NaN, Number.NaN];
  const difference = pairedDifference(a, b, grain);
  expect(difference).toMatchObject({ mean: 13, count: 36 });
  expect(differs(difference, 0.001)).toBe(true);
});

test('swapping the sides of a pair negates the difference', () => {
  const pairs = fc.array(fc.tuple(fc.nat(5000), fc.nat(5000)), { minLength: 2 });
  const property = fc.property(pairs, (list) => {
    const [a, b] = [0, 1].map((side) => list.map((pair) => pair[side]));
    expect(pairedDifference(a, b, grain).mean).toBeCloseTo(-pairedDifference(b, a, grain).mean);
  });
  fc.assert(property, { seed: 1 });
});
