import type { Sequence } from './columns.js';
import type { Space } from './space.js';

/** The sequences that grow and shrink together with `sequence`, because one integer is the length of them all. */
export function tiedTo(space: Space, sequence: Sequence): Sequence[] {
  const { length } = sequence;
  return length ? space.sequences.filter((other) => other.length?.at === length.at) : [sequence];
}

/** Takes `size` elements from `index` on out of each of `tied`. The record needs repair afterwards. */
export function removeElements(
  tied: readonly Sequence[],
  records: Uint8Array,
  base: number,
  index: number,
  size: number,
): void {
  const { length } = tied[0];
  const count = length ? length.scalar.get(records, base + length.at) : tied[0].count(records, base);
  for (const { at, step } of tied) {
    records.copyWithin(base + at + index * step, base + at + (index + size) * step, base + at + count * step);
    records.fill(0, base + at + (count - size) * step, base + at + count * step);
  }
  length?.scalar.set(records, base + length.at, count - size);
}
