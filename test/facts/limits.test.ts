import { expect, it } from 'vitest';
import { judgeLimit, limitFinding, repeatedFigure } from '../../src/facts/limits.js';

const measured = (low, estimate, high, highestObserved) => ({ low, estimate, high, highestObserved });
const statuses = (figure, ...bounds) =>
  bounds.map((declared) => judgeLimit({ kind: 'cycles', declared }, figure).status);

it('decides every bound on an exact figure', () => {
  expect(statuses({ observed: 100, unit: 'cycles' }, 99, 100, 101)).toEqual(['broken', 'tight', 'loose']);
});

it.each([
  ['time', 50_000, { observed: 55_442.8, unit: 'ns' }, '55.4 µs, 5.44 µs over its bound of 50.0 µs'],
  ['time', 12_000, { observed: 12_031.25, unit: 'ns' }, '12.0 µs, 31.3 ns over its bound of 12.0 µs'],
  ['cycles', 1000, { observed: 1234.56, unit: 'tsc-ticks' }, '1,235 ticks, 235 ticks over its bound of 1,000 ticks'],
  ['stack', 256, { observed: 4096, unit: 'bytes' }, '4,096 bytes of stack, 3,840 bytes over its bound of 256 bytes'],
])('words a broken %s bound of %d in readable units', (kind, declared, figure, words) => {
  expect(limitFinding(judgeLimit({ kind, declared }, figure))[0].message).toBe(`A call takes ${words}.`);
});

it('leaves a bound within the spread undecided', () => {
  const figure = { ...repeatedFigure([measured(95, 100, 105, 130), measured(90, 98, 106, 120)]), unit: 'ticks' };
  expect(figure).toMatchObject({ observed: 99, spread: { low: 90, high: 130 } });
  expect(statuses(figure, 89, 90, 129, 130)).toEqual(['broken', 'undecided', 'undecided', 'loose']);
});

it('does not let one slow measurement break a bound', () => {
  const figure = { ...repeatedFigure([measured(400, 420, 440, 500), measured(90, 100, 110, 120)]), unit: 'ticks' };
  const bound = judgeLimit({ kind: 'cycles', declared: 200 }, figure);
  expect([bound.status, limitFinding(bound)]).toEqual(['undecided', []]);
});
