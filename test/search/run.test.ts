import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { prepareStrategy, strategies } from '../../src/search/registry.js';
import { runSearch } from '../../src/search/run.js';
import { defineStrategy } from '../../src/search/strategy.js';
import { fromJson } from '../../src/space/json.js';
import { Space } from '../../src/space/space.js';
import { array, int, record } from '../space/shapes.js';
import { objectiveOf, search } from './objectives.js';

const shape = record({ a: array(int(4, true), 8) });
const rugged = ({ a }) => a.reduce((sum, value) => sum + (Math.abs(value) % 101), 0) * -1;

test('a strategy of your own runs, and the best is dated to its evaluation', async () => {
  const line = record({ x: int(1, false) });
  const definition = defineStrategy({
    summary: 'Counts up.',
    parameters: { by: { about: 'The step.', default: 1, low: 1, high: 9, whole: true } },
    create: (_, { by }) => ({
      ask(records, limit) {
        for (let i = 0; i < limit; i++) records[8 * i] = by * asked++;
        return limit;
      },
      tell() {},
    }),
  });
  let asked = 0;
  const { best, history, evaluations } = await runSearch({
    space: new Space(line),
    objective: objectiveOf(line, ({ x }) => Math.abs(x - 60)),
    strategy: { name: 'counting', parameters: { by: '2' }, definition },
    budget: { evaluations: 100 },
    seed: 1,
  });
  expect([evaluations, best.cost, best.foundAfter.evaluations]).toEqual([100, 0, 31]);
  expect(history.at(-1)).toEqual({ ...best.foundAfter, cost: 0 });
});

test('repeated measurements count against the budget', async () => {
  const objective = objectiveOf(shape, rugged, { noisy: true, comparisons: undefined });
  const once = objective.evaluate;
  objective.evaluate = async (batch, allowance) => ({
    ...(await once(batch)),
    executions: Math.min(5 * batch.count, allowance.executions),
  });
  const { evaluations } = await runSearch({
    space: new Space(shape),
    objective,
    strategy: { name: 'auto' },
    budget: { evaluations: 1000 },
    seed: 1,
  });
  expect(evaluations).toBe(1000);
  expect(objective.executions).toBeLessThan(240);
});

test('elites are in order, different, and led by the best', async () => {
  const { elites, best } = await search(shape, rugged, 'auto', 5000);
  expect(elites[0]).toEqual({ record: best.record, cost: best.cost });
  expect(elites.map(({ cost }) => cost)).toEqual(elites.map(({ cost }) => cost).sort((a, b) => a - b));
  expect(new Set(elites.map(({ record }) => record.join())).size).toBeGreaterThan(3);
});

test('a timer can interrupt a search that has no budget, which keeps its best', async () => {
  const seen = [];
  const outcome = await search(shape, rugged, 'auto', undefined, {
    signal: AbortSignal.timeout(120),
    onProgress: (progress) => seen.push(progress),
  });
  expect(outcome.ending).toBe('interrupted');
  expect(outcome.best.cost).toBeLessThanOrEqual(seen.at(-1).best.cost);
});

test('a time budget ends it', async () => {
  const { ending, seconds } = await search(shape, rugged, 'auto', undefined, { budget: { seconds: 0.05 } });
  expect(ending).toBe('budget');
  expect(seconds).toBeGreaterThanOrEqual(0.05);
});

test('patience ends a search that has stagnated', async () => {
  const { ending, evaluations } = await search(shape, () => 1, 'auto', undefined, {
    budget: { evaluations: 10_000, patience: 0.1 },
  });
  expect(ending).toBe('stagnation');
  expect(evaluations).toBeLessThan(2100);
});

test("another worker's input is taken in, and improvements are announced", async () => {
  const needle = fromJson(shape, { a: [91, 17, 4, 1234567, 8, 3, 55, 6] });
  const announced = [];
  const { ending } = await search(shape, ({ a }) => (a[3] === 1234567 && a[0] === 91 ? 0 : 1), 'auto', undefined, {
    objective: { goal: 0 },
    immigrants: () => [needle],
    onImprovement: ({ cost }) => announced.push(cost),
  });
  expect([ending, announced]).toEqual(['goal', [1, 0]]);
});

test.each([
  [{ name: 'anealing' }, 'Did you mean annealing?'],
  [{ name: 'constructor' }, 'There is no strategy constructor'],
  [{ name: 'tabu', parameters: { tenur: '3' } }, 'Did you mean tenure?'],
  [{ name: 'tabu', parameters: { tenure: '2.5' } }, 'must be a whole number from 0 to 1000000, not "2.5"'],
  [{ name: 'annealing', parameters: { cooling: 'slow' } }, 'must be one of geometric, lundy-mees'],
  [{ name: 'auto', parameters: { x: '1' } }, 'it has none'],
])('refuses %j', (request, message) => {
  expect(() => prepareStrategy(request)).toThrow(message);
});

test('the manual names every strategy, parameter and choice', () => {
  const manual = readFileSync(new URL('../../docs/strategies.md', import.meta.url), 'utf8');
  for (const [name, { parameters }] of Object.entries(strategies)) {
    const choices = Object.values(parameters).flatMap(({ choices = [] }) => choices);
    for (const word of [name, ...Object.keys(parameters), ...choices]) expect(manual).toContain(`\`${word}\``);
  }
});
