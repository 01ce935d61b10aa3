import fc from 'fast-check';
import { expect, it } from 'vitest';
import { toJson } from '../../src/space/json.js';
import { Random } from '../../src/space/random.js';
import { Space } from '../../src/space/space.js';
import { read } from '../subject/project.js';
import { build } from './glue-host.js';

const integer = fc.record({
  bytes: fc.constantFrom(1, 2, 4, 8),
  signed: fc.boolean(),
  width: fc.option(fc.integer({ min: 1, max: 64 }), { freq: 2 }),
});
const { struct } = fc.letrec((tie) => ({
  struct: fc.record({ packed: fc.boolean(), members: fc.array(tie('member'), { minLength: 1, maxLength: 5 }) }),
  member: fc.record({
    type: fc.oneof({ maxDepth: 2 }, { arbitrary: integer, weight: 3 }, { arbitrary: tie('struct'), weight: 1 }),
    count: fc.option(fc.integer({ min: 1, max: 3 }), { freq: 2 }),
  }),
}));

function declare({ type, count }, name) {
  const extent = count ? `[${count}]` : '';
  if (type.members) {
    const members = type.members.map((member, i) => `${declare(member, `m${i}`)};`).join(' ');
    return `struct ${type.packed ? '__attribute__((packed))' : ''} { ${members} } ${name}${extent}`;
  }
  const width = type.width && !count ? ` : ${1 + (type.width % (type.bytes * 8))}` : '';
  return `${type.signed ? '' : 'u'}int${type.bytes * 8}_t ${name}${extent}${width}`;
}

function print({ type, count }, place) {
  if (count) return Array.from({ length: count }, (_, i) => print({ type }, `${place}[${i}]`)).join('');
  if (type.members) return type.members.map((member, i) => print(member, `${place}.m${i}`)).join('');
  return type.signed ? `printf("%lld ", (long long)${place});` : `printf("%llu ", (unsigned long long)${place});`;
}

const leaves = (json) => (typeof json === 'object' ? Object.values(json).flatMap(leaves) : [json]);

it.each(['gcc', 'clang'])('gives the routine exactly the values in the input, in any struct, with %s', async (cc) => {
  const property = fc.asyncProperty(struct, async (type) => {
    const code = `#include <stdint.h>\n#include <stdio.h>\ntypedef ${declare({ type }, 's_t')};
      s_t g; void f(s_t v, const s_t *p) { ${['v', '(*p)', 'g'].map((place) => print({ type }, place)).join('')} }`;
    const options = { cc, inputs: { g: 'any' } };
    const [{ shape }, run] = await Promise.all([read(code, options), build(code, options)]);
    const space = new Space(shape);
    const record = new Uint8Array(space.stride);
    for (let seed = 1; seed <= 3; seed++) {
      space.draw(record, 0, new Random(seed));
      const input = toJson(shape, record);
      expect(run(input).printed.trim()).toBe(leaves(input).join(' '));
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 8 });
});
