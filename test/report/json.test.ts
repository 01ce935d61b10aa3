import fc from 'fast-check';
import { expect, test } from 'vitest';
import { json } from '../../src/report/json.js';

test('a list of numbers takes one line', () => {
  expect(json({ a: [7], b: [[1, -2.5e-9]], c: ['[\n0\n]'] })).toBe(
    '{\n  "a": [7],\n  "b": [\n    [1, -2.5e-9]\n  ],\n  "c": [\n    "[\\n0\\n]"\n  ]\n}\n',
  );
});

test('whatever is written reads back the same', () => {
  fc.assert(
    fc.property(fc.jsonValue(), (value) => {
      expect(JSON.parse(json({ value }))).toEqual(JSON.parse(JSON.stringify({ value })));
    }),
    { seed: 1 },
  );
});
