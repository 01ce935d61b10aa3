import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { strategies } from '../../src/search/registry.js';
import { fromJson } from '../../src/space/json.js';
import { anyShape, array, int, record } from '../space/shapes.js';
import { search } from './objectives.js';

/** Every strategy with its defaults, and with each other choice of each parameter. */
const variants = Object.entries(strategies).flatMap(([name, { parameters }]) => [
  name,
  ...Object.entries(name === 'memetic' ? {} : parameters).flatMap(([parameter, { choices = [] }]) =>
    choices.slice(1).map((choice) => `${name}:${parameter}=${choice}`),
  ),
]);

const plane = record({ x: int(2, true, -1000, 1000), y: int(2, true, -1000, 1000) });
const bowl = ({ x, y }) => Math.abs(x - 321) + Math.abs(y + 654);
const guided = (strategy) => !/^random(:|$)/.test(strategy);

describe.each(variants)('%s', (strategy) => {
  test('proposes only valid inputs in any space, within the budget', async () => {
    const rugged = (input, { compare, reach }) => {
      const text = JSON.stringify(input);
      const hash = [...text].reduce((sum, character) => (sum * 31 + character.charCodeAt(0)) % 1009, 0);
      reach(hash % 16);
      compare(1, hash % 3, 0);
      compare(2, 42, 0, true);
      return hash % 7 === 0 ? Infinity : hash % 7 === 1 ? { distance: hash } : hash - text.length;
    };
    await fc.assert(
      fc.asyncProperty(anyShape, fc.nat(), async (shape, seed) => {
        const { evaluations, executions, ending } = await search(shape, rugged, strategy, 200, { seed });
        expect(evaluations).toBe(executions);
        expect(ending === 'exhausted' ? evaluations <= 200 : evaluations === 200).toBe(true);
      }),
      { seed: 2, numRuns: strategy === 'auto' ? 60 : 6 },
    );
  });

  test('repeats itself for one seed, and not for another', async () => {
    const tried = async (seed) => {
      const inputs = [];
      await search(plane, (input) => inputs.push(input) && bowl(input), strategy, 300, { seed });
      return inputs;
    };
    expect(await tried(7)).toEqual(await tried(7));
    expect(await tried(7)).not.toEqual(await tried(8));
  });

  test('gets near the bottom of a bowl', async () => {
    const { best, input } = await search(plane, bowl, strategy, 8000);
    expect(best.cost).toBe(bowl(input));
    expect(best.cost).toBeLessThanOrEqual(guided(strategy) ? 25 : 80);
  });

  test.runIf(guided(strategy))('follows the distance into a narrow precondition', async () => {
    const shape = record({ a: array(int(1, false), 6) });
    const routine = ({ a }) => {
      const distance = a.reduce((sum, value, i) => sum + Math.max(0, Math.abs(value - 30 * i - 40) - 12), 0);
      return distance > 0 ? { distance } : 0;
    };
    expect((await search(shape, routine, strategy, 20_000, { objective: { goal: 0 } })).ending).toBe('goal');
  });

  test('keeps a starting input that it cannot better', async () => {
    const starts = [fromJson(plane, { x: 77, y: 78 })];
    const { input } = await search(plane, ({ x, y }) => (x === 77 && y === 78 ? 0 : 1), strategy, 100, { starts });
    expect(input).toEqual({ x: 77, y: 78 });
  });

  test('ends with no best when every input faults, and copes with a space of one input', async () => {
    expect((await search(plane, () => Infinity, strategy, 300)).best).toBeUndefined();
    expect((await search(record({}), () => 5, strategy, 300)).best.cost).toBe(5);
  });
});
