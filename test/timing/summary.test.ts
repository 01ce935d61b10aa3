import { expect, test } from 'vitest';
import { rank, summarise } from '../../src/timing/summary.js';

const grain = { step: 1, shortestInterrupt: 1000 };
const visit = (ticks, overhead, extra = []) => ({
  samples: [...Array(20).fill(ticks), ...extra],
  overheads: Array(20).fill(overhead),
});

test('the interval spans processes, each less its own overhead', () => {
  const visits = [visit(160, 70, [9000]), visit(180, 80), visit(170, 60, [Number.NaN])];
  expect(summarise(visits, grain)).toEqual({
    estimate: 100,
    low: 75.16,
    high: 124.84,
    lowestObserved: 90,
    highestObserved: 110,
    interruptsDropped: 1,
    samples: 60,
    histogram: expect.objectContaining({ counts: expect.arrayContaining([20]) }),
  });
});

test('a process with few samples has its interrupts judged by the others', () => {
  const visits = [
    [100, 100],
    [100, 90_000],
    [100, 100],
    [100, 100],
  ].map((samples) => ({ samples, overheads: [40] }));
  expect(summarise(visits, grain)).toMatchObject({ estimate: 60, interruptsDropped: 1 });
});

test('a time is never negative, and one process gives none', () => {
  expect(summarise([visit(69, 70), visit(68, 70)], grain)).toMatchObject({ estimate: 0, low: 0, lowestObserved: 0 });
  expect(summarise([visit(100, 70)], grain)).toBeUndefined();
});

test('specimens share a rank until they can be told apart', () => {
  const wobble = [0.1, -0.1, 0.2, -0.2, 0.1, -0.1];
  const specimen = (ticks, sign) => wobble.map((offset) => visit(ticks + sign * offset, 0));
  const visits = [specimen(100, 0), specimen(110, 1), specimen(100, 1), specimen(110, -1)];
  expect(rank(visits, 'worst', grain).ranks).toEqual([3, 1, 3, 1]);
  expect(rank(visits, 'best', grain).ranks).toEqual([1, 3, 1, 3]);
});
