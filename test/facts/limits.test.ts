import { expect, it } from 'vitest';
import { judgeLimit, limitFinding, repeatedFigure } from '../../src/facts/limits.js';

const measured = (low, estimate, high, highestObserved) => ({ low, estimate, high, highestObserved });
const statuses = (figure, ...bounds) =>
  bounds.map((declared) => judgeLimit({ kind: 'cycles', declared }, figure).status);

it('decides every bound on an exact figure', () => {
  expect(statuses({ observed: 100, unit: 'cycles' }, 99, 100, 101)).toEqual(['broken', 'tight', 'loose']);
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
