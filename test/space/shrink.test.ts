import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fromJson, toJson } from '../../src/space/json.js';
import { Random } from '../../src/space/random.js';
import { shrink } from '../../src/space/shrink.js';
import { Space } from '../../src/space/space.js';
import { anyShape, array, calls, float, int, record, text } from './shapes.js';

async function shrunk(shape, input, holds, tries = 400) {
  const result = await shrink(new Space(shape), fromJson(shape, input), async (next) => holds(toJson(shape, next)), {
    maxTries: tries,
  });
  return toJson(shape, result);
}

test('values stop at the boundary of the condition', async () => {
  const shape = record({ a: int(8, true), b: int(4, true), x: float(8, -1e300, 1e300) });
  const input = { a: '9000000000000000000', b: -123456, x: 3.3e200 };
  expect(await shrunk(shape, input, ({ a, b, x }) => a >= 1000 && b < -77 && x > 10)).toEqual({
    a: 1000,
    b: -78,
    x: 11,
  });
});

test('calls and characters that do not matter go', async () => {
  const shape = calls({}, { s: text(8, 'ab*') }, 5);
  const input = ['ab', 'b*b', 'aa', 'bbb'].map((s) => ({ s }));
  expect(await shrunk(shape, input, (all) => all.some(({ s }) => s.includes('*')))).toEqual([{ s: '*' }]);
});

test('a 64 KB input shrinks in few tries', async () => {
  const shape = record({ n: int(4, false, 0, 65536), buf: array(int(1, false), 65536, { length: ['n'] }) });
  const buf = Array.from({ length: 65536 }, (_, i) => (i === 40000 ? 255 : i % 200));
  const holds = async (input) => input.indexOf(255, 4) >= 0;
  const result = await shrink(new Space(shape), fromJson(shape, { n: 65536, buf }), holds, { maxTries: 60 });
  expect(toJson(shape, result)).toEqual({ n: 1, buf: [255] });
});

test('values that cannot get simpler do not keep it busy', async () => {
  const shape = record({
    a: array(int(1, false, 10, 99), 65536),
    s: array(int(1, false, 32, 126), 3, { isText: true }),
  });
  const { a, s } = await shrunk(shape, { a: new Array(65536).fill(10), s: 'x~ ' }, () => true, 50);
  expect([new Set(a), s]).toEqual([new Set([10]), 'aaa']);
});

test('once its time is up it keeps what it has', async () => {
  const shape = record({ a: int(4, true), b: int(4, true) });
  let tries = 0;
  const result = await shrink(new Space(shape), fromJson(shape, { a: 7, b: 9 }), async () => ++tries > 0, {
    expired: () => tries > 0,
  });
  expect([tries, toJson(shape, result)]).toEqual([1, { a: 0, b: 9 }]);
});

test('only valid inputs are tried, and no more than allowed', async () => {
  await fc.assert(
    fc.asyncProperty(anyShape, fc.integer(), async (shape, seed) => {
      const space = new Space(shape);
      const random = new Random(seed);
      const input = new Uint8Array(space.stride);
      space.drawUniform(input, 0, random);
      let tries = 0;
      const holds = async (next) => {
        tries++;
        expect(Buffer.compare(fromJson(shape, toJson(shape, next)), next)).toBe(0);
        return random.chance(0.3);
      };
      await shrink(space, input, holds, { maxTries: 25 });
      expect(tries).toBeLessThanOrEqual(25);
    }),
    { seed: 1, numRuns: 60 },
  );
});
