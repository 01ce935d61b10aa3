import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Dictionary } from '../../src/space/moves/dictionary.js';
import { Mutator } from '../../src/space/moves/mutator.js';
import { roughen } from '../../src/space/moves/roughen.js';
import { cutWord, weave } from '../../src/space/moves/weave.js';
import { Random } from '../../src/space/random.js';
import { Space } from '../../src/space/space.js';
import { anyShape, array, int, record } from './shapes.js';

test('roughened and woven inputs are canonical', () => {
  fc.assert(
    fc.property(anyShape, fc.integer(), (shape, seed) => {
      const [space, random] = [new Space(shape), new Random(seed)];
      const dictionary = new Dictionary([Buffer.from('a\0*b'), Buffer.alloc(50, 200)]);
      dictionary.addNumber(1e30);
      const mutator = new Mutator(space, random, dictionary);
      const inputs = Array.from({ length: 20 }, () => {
        const input = space.simplest();
        mutator.drawPatterned(input, 0);
        mutator.paint(input, 0, false, roughen);
        return input;
      });
      const words = inputs.flatMap((input) => cutWord(space, random, input) ?? []);
      for (const input of [...inputs, ...words.flatMap(({ repeated }) => [repeated, weave(space, random, words)])]) {
        const repaired = input.slice();
        space.repair(repaired, 0);
        expect(Buffer.compare(repaired, input)).toBe(0);
      }
    }),
    { seed: 1, numRuns: 200 },
  );
});

test('weaving keeps the header, and puts only whole words after it', () => {
  const space = new Space(record({ text: array(int(1, false), 41) }));
  const words = ['ab', 'cd'].map((text) => ({
    sequence: space.sequences[0],
    bytes: Buffer.from(text),
    repeated: space.simplest().fill(35, 0, 41),
    at: 1,
  }));
  const random = new Random(1);
  const texts = Array.from({ length: 50 }, () => Buffer.from(weave(space, random, words).subarray(0, 41)).toString());
  for (const text of texts) expect(text).toMatch(/^#(ab|cd){20}$/);
  expect(new Set(texts).size).toBeGreaterThan(25);
});
