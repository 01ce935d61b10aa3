import { copyBytes, swapBytes } from './bytes.js';
import type { Scalar } from './scalar.js';

const SORTERS = {
  float: { 4: Float32Array, 8: Float64Array },
  signed: { 1: Int8Array, 2: Int16Array, 4: Int32Array, 8: BigInt64Array },
  unsigned: { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array, 8: BigUint64Array },
} as Record<string, Record<number, new (buffer: ArrayBuffer, at: number, count: number) => { sort(): unknown }>>;

let scratch = new Uint8Array(1024);

function room(size: number): Uint8Array<ArrayBuffer> {
  if (scratch.length < size) scratch = new Uint8Array(2 * size);
  return scratch;
}

/** Sorts `count` values that lie `step` bytes apart, ascending. Cheap when they are nearly in order. */
export function sortValues(scalar: Scalar, records: Uint8Array, at: number, step: number, count: number): void {
  let swapsLeft = count + 32;
  for (let i = 1; i < count && swapsLeft > 0; i++) {
    for (let to = at + i * step; to > at && scalar.compare(records, to - step, to) > 0; to -= step) {
      swapBytes(records, to - step, to, scalar.bytes);
      swapsLeft--;
    }
  }
  if (swapsLeft > 0) return;
  const { bytes } = scalar;
  const packed = room(count * bytes);
  for (let i = 0; i < count; i++) copyBytes(packed, i * bytes, records, at + i * step, bytes);
  new SORTERS[scalar.float ? 'float' : scalar.signed ? 'signed' : 'unsigned'][bytes](packed.buffer, 0, count).sort();
  for (let i = 0; i < count; i++) copyBytes(records, at + i * step, packed, i * bytes, bytes);
}

/** Reverses `count` items of `size` bytes that lie `step` bytes apart. */
export function reverseItems(records: Uint8Array, at: number, step: number, count: number, size: number): void {
  for (let low = at, high = at + (count - 1) * step; low < high; low += step, high -= step) {
    swapBytes(records, low, high, size);
  }
}

/** Keeps the first of each value below `count`, and gives the other places the missing values in ascending order. */
export function makePermutation(scalar: Scalar, records: Uint8Array, at: number, count: number): void {
  // One mark for each value that is taken, then one for each place that must be refilled.
  const marks = room(2 * count).fill(0, 0, 2 * count);
  for (let i = 0; i < count; i++) {
    const value = scalar.get(records, at + i * scalar.bytes);
    if (Number.isInteger(value) && value >= 0 && value < count && !marks[value]) marks[value] = 1;
    else marks[count + i] = 1;
  }
  for (let i = 0, missing = 0; i < count; i++) {
    if (!marks[count + i]) continue;
    while (marks[missing]) missing++;
    scalar.set(records, at + i * scalar.bytes, missing++);
  }
}
