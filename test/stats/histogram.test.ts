import fc from 'fast-check';
import { expect, test } from 'vitest';
import { histogramOf } from '../../src/stats/histogram.js';

test("a coarse counter's values each have a bin, despite a tick of jitter", () => {
  expect(histogramOf([78, 77, 104, 156, 157, 156], 26)).toEqual({ from: 64, width: 26, counts: [2, 1, 0, 3] });
});

test('every reading is counted, in a few bins', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(1e9), { minLength: 1 }), fc.integer({ min: 1, max: 99 }), (readings, step) => {
      const { counts } = histogramOf(readings, step);
      expect(counts.reduce((a, b) => a + b)).toBe(readings.length);
      expect(counts.length).toBeLessThanOrEqual(24);
    }),
    { seed: 1 },
  );
});
