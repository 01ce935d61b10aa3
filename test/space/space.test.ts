import fc from 'fast-check';
import { expect, test } from 'vitest';
import { nextInput, resetColumns } from '../../src/space/enumerate.js';
import { fromJson, toJson } from '../../src/space/json.js';
import { Random } from '../../src/space/random.js';
import { Space } from '../../src/space/space.js';
import { anyShape, array, calls, float, int, record, text, union } from './shapes.js';

const throughJson = (shape, input) => fromJson(shape, JSON.parse(JSON.stringify(toJson(shape, input))));

test('every drawn, simplest or repaired record is canonical and survives JSON', () => {
  fc.assert(
    fc.property(anyShape, fc.integer(), (shape, seed) => {
      const space = new Space(shape);
      const random = new Random(seed);
      const { stride } = space;
      const records = new Uint8Array(4 * stride);
      records.set(space.simplest());
      space.draw(records, stride, random);
      space.drawUniform(records, 2 * stride, random);
      for (const { at, sequence, scalar } of space.columns) {
        for (let i = 0; i < sequence.capacity; i++) {
          for (let byte = 0; byte < scalar.bytes; byte++)
            records[3 * stride + at + i * sequence.step + byte] = random.bits();
        }
      }
      space.repair(records, 3 * stride);
      for (let i = 0; i < 4; i++) {
        const input = records.slice(i * stride, (i + 1) * stride);
        expect(Buffer.compare(throughJson(shape, input), input)).toBe(0);
      }
    }),
    { seed: 1, numRuns: 400 },
  );
});

test.each([
  ['scalars', record({ a: int(1, true, -2, 2), b: int(8, false, 2n ** 63n, 2n ** 63n + 2n) }), 15],
  ['a tied length', record({ a: array(int(1, false, 1, 3), 3, { length: ['n'] }), n: int(4, true, 0, 3) }), 40],
  ['text', record({ s: text(3, 'ax') }), 15],
  ['a sorted array', record({ a: array(int(2, true, 0, 3), 3, { order: 'sorted' }) }), 20],
  ['a permutation', record({ a: array(int(1, false), 4, { order: 'permutation' }) }), 24],
  ['a union', record({ u: union({ a: int(1, false, 0, 2), s: text(1, 'ab') }) }), 6],
  ['calls', calls({ k: int(1, false, 0, 1) }, { u: union({ a: int(1, false, 4, 5), b: int(1, false, 7, 7) }) }, 2), 24],
  ['nothing', record({}), 1],
])('counts and enumerates %s', (_, shape, size) => {
  const space = new Space(shape);
  expect(space.size).toBe(size);
  const input = new Uint8Array(space.stride);
  resetColumns(space.columns, 0, input);
  const seen = [];
  do {
    expect(throughJson(shape, input)).toEqual(input);
    seen.push(input.join());
  } while (nextInput(space.columns, input));
  expect([seen.length, new Set(seen).size]).toEqual([size, size]);
});

test('large spaces are not counted', () => {
  expect(new Space(record({ x: float(4, 0, 1) })).size).toBe(Infinity);
  expect(
    new Space(record({ n: int(4, false, 0, 65536), a: array(int(1, false), 65536, { length: ['n'] }) })).size,
  ).toBe(Infinity);
});

test('draws reach both ends of a 64-bit type; uniform draws are even', () => {
  const shape = record({ x: int(8, true), die: int(1, false, 1, 6) });
  const space = new Space(shape);
  const random = new Random(1);
  const input = new Uint8Array(space.stride);
  const drawn = new Set();
  const faces = new Array(7).fill(0);
  for (let i = 0; i < 6000; i++) {
    space.draw(input, 0, random);
    drawn.add(toJson(shape, input).x);
    space.drawUniform(input, 0, random);
    faces[toJson(shape, input).die]++;
  }
  for (const edge of ['-9223372036854775808', '9223372036854775807', 0, 1, -1]) expect(drawn).toContain(edge);
  for (const count of faces.slice(1)) expect(Math.abs(count - 1000)).toBeLessThan(120);
});
