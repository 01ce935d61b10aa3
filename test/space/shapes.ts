import fc from 'fast-check';
import type { Field, FloatShape, InputShape, IntShape, RecordShape, Shape } from '../../src/space/shape.js';

export function int(bytes, signed, low?, high?): IntShape {
  const bits = BigInt(8 * bytes);
  const [min, max] = signed ? [-(1n << (bits - 1n)), (1n << (bits - 1n)) - 1n] : [0n, (1n << bits) - 1n];
  return { kind: 'int', bytes, signed, domain: { kind: 'range', low: BigInt(low ?? min), high: BigInt(high ?? max) } };
}
export const choice = (bytes, signed, values): IntShape => ({
  kind: 'int',
  bytes,
  signed,
  domain: { kind: 'choice', values: values.map(BigInt) },
});
export const float = (bytes, low, high): FloatShape => ({ kind: 'float', bytes, domain: { kind: 'range', low, high } });
export const text = (capacity, characters): Shape => ({
  kind: 'text',
  capacity,
  alphabet: [...Buffer.from(characters, 'latin1')],
});
export const array = (element, capacity, more = {}): Shape => ({ kind: 'array', element, capacity, ...more });
const fields = (named): Field[] => Object.entries<Shape>(named).map(([name, shape]) => ({ name, shape }));
export const record = (named): RecordShape => ({ kind: 'record', fields: fields(named) });
export const union = (named): Shape => ({ kind: 'union', fields: fields(named) });
export const calls = (once, each, capacity): InputShape => ({
  kind: 'calls',
  once: record(once),
  each: record(each),
  capacity,
});

const scalars = fc.constantFrom<Shape>(
  ...[1, 2, 4, 8].flatMap((bytes) => [
    int(bytes, true),
    int(bytes, false),
    int(bytes, true, -7, -2),
    int(bytes, false, 3, 9),
  ]),
  int(4, true, 5, 5),
  int(8, false, 2n ** 63n + 1n, 2n ** 63n + 4n),
  int(8, true, -(2n ** 62n) - 1n, 2n ** 60n + 3n),
  choice(2, true, [4, -1, 64]),
  choice(8, false, [2n ** 64n - 1n, 2n ** 64n - 3n, 7]),
  { ...int(1, false, 0, 1), boolean: true },
  {
    ...choice(4, false, [1, 4]),
    names: [
      { name: 'IDLE', value: 1n },
      { name: 'BUSY', value: 4n },
    ],
  },
  float(4, 0.1, 0.7),
  float(4, -3.4028234663852886e38, 3.4028234663852886e38),
  float(8, -Number.MAX_VALUE, Number.MAX_VALUE),
  float(8, -1.5, 1.5),
  { kind: 'float', bytes: 4, domain: { kind: 'choice', values: [Number.NaN, -0, 0, Infinity, -Infinity, 0.1] } },
);

const { part } = fc.letrec<{ part: Shape }>((tie) => ({
  part: fc.oneof(
    { maxDepth: 3, depthSize: 'medium' },
    scalars,
    fc
      .tuple(fc.nat(9), fc.constantFrom('a', 'ab*?', 'xyz\xe9\xff'))
      .map(([capacity, alphabet]) => text(capacity, alphabet)),
    fc
      .tuple(scalars, fc.nat(40), fc.constantFrom(undefined, 'sorted'))
      .map(([element, capacity, order]) => array(element, capacity, { order })),
    fc.constant(array(int(1, false), 6, { order: 'permutation', length: ['n'] })),
    fc.tuple(tie('part'), fc.constantFrom(undefined, ['n'])).map(([element, length]) => array(element, 6, { length })),
    fc.tuple(tie('part'), tie('part')).map(([a, b]) => record({ a, b })),
    fc
      .tuple(tie('part'), fc.constantFrom(int(2, false, 0, 6), choice(8, true, [1, 4])))
      .map(([a, n]) => record({ a, n })),
    fc.tuple(tie('part'), tie('part')).map(([a, b]) => union({ a, b })),
  ),
}));

/** Shapes with every kind of part, nested in every way. */
export const anyShape: fc.Arbitrary<InputShape> = fc.oneof(
  fc.tuple(part, part).map(([x, y]) => record({ x, n: int(4, true, 0, 6), y })),
  fc.tuple(part, part).map(([x, y]) => calls({ x }, { y, n: int(1, false, 2, 5) }, 4)),
);
