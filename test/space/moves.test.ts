import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fromJson, toJson } from '../../src/space/json.js';
import { Dictionary } from '../../src/space/moves/dictionary.js';
import { Mutator } from '../../src/space/moves/mutator.js';
import { Random } from '../../src/space/random.js';
import { Space } from '../../src/space/space.js';
import { anyShape, array, calls, int, record } from './shapes.js';

test('every move keeps a record canonical and leaves its neighbours alone', () => {
  fc.assert(
    fc.property(anyShape, fc.integer(), (shape, seed) => {
      const space = new Space(shape);
      const random = new Random(seed);
      const dictionary = new Dictionary([Buffer.from('a\0*b'), Buffer.alloc(50, 200)]);
      for (const value of [0, -3, 0.5, 1e30]) dictionary.addNumber(value);
      const mutator = new Mutator(space, random, dictionary);
      const { stride } = space;
      const records = new Uint8Array(3 * stride).fill(0xa5);
      const input = records.subarray(stride, 2 * stride);
      const check = (name) => {
        const repaired = input.slice();
        space.repair(repaired, 0);
        if (Buffer.compare(repaired, input) !== 0) throw new Error(`${name} left the record in need of repair`);
      };
      for (let round = 0; round < 12; round++) {
        space.draw(mutator.edit.donor, 0, random);
        mutator.drawPatterned(records, stride);
        check('a pattern');
        if (round % 4 === 0) input.set(space.simplest());
        for (let i = 0; i < 60; i++) {
          const move = random.below(mutator.moves.length);
          mutator.apply(move, records, stride);
          check(mutator.moves[move].name);
        }
      }
      expect(Buffer.compare(fromJson(shape, toJson(shape, input)), input)).toBe(0);
      expect(records.every((byte, i) => byte === 0xa5 || (i >= stride && i < 2 * stride))).toBe(true);
    }),
    { seed: 1, numRuns: 300 },
  );
});

function outcomes(shape, start, name) {
  const mutator = new Mutator(new Space(shape), new Random(1), new Dictionary());
  const move = mutator.moves.findIndex((candidate) => candidate.name === name);
  return Array.from({ length: 4000 }, () => {
    const input = fromJson(shape, start);
    mutator.apply(move, input, 0);
    return toJson(shape, input);
  });
}

test.each([
  ['remove', [1, 3]],
  ['repeat', [1, 2, 1, 2, 3]],
  ['insert', [1, 0, 2, 3]],
  ['swap', [3, 2, 1]],
])('%s works on whole calls', (name, expected) => {
  const asCalls = (values) => values.map((op) => ({ op, size: op }));
  const shape = calls({}, { op: int(1, false, 0, 3), size: int(4, true, 0, 3) }, 6);
  expect(outcomes(shape, asCalls([1, 2, 3]), name)).toContainEqual(asCalls(expected));
});

test('arrays that share a length stay in step', () => {
  const tied = array(int(2, true), 4, { length: ['n'] });
  const shape = record({ n: int(1, false, 0, 4), x: tied, y: tied });
  for (const { x, y } of outcomes(shape, { n: 3, x: [1, 2, 3], y: [1, 2, 3] }, 'remove')) expect(x).toEqual(y);
});

test('sums of 64-bit values are exact', () => {
  const shape = record({ a: int(8, false), b: int(8, false) });
  const start = { a: '4660046610375530309', b: '7540113804746346429' };
  expect(outcomes(shape, start, 'sum')).toContainEqual({ ...start, a: '12200160415121876738' });
});
