import { copyBytes } from './bytes.js';
import type { Sequence } from './columns.js';

/** Shifts what follows down over `size` elements from `index` on, in every sequence that shares this one's length. */
export function closeGap(sequence: Sequence, records: Uint8Array, base: number, index: number, size: number): void {
  const following = sequence.count(records, base) - index - size;
  for (const { at, step } of sequence.tied) {
    copyBytes(records, base + at + index * step, records, base + at + (index + size) * step, following * step);
  }
}

/** Shortens a sequence to `count` elements, or as near as its length's domain allows. The record then needs repair. */
export function cutTo({ length, at }: Sequence, records: Uint8Array, base: number, count: number): void {
  if (length) length.scalar.set(records, base + length.at, count);
  else records[base + at + count] = 0;
}
