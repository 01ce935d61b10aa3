import { copyBytes, swapBytes } from './bytes.js';
import type { Column } from './columns.js';
import { reverseItems } from './order.js';

/** Gives the columns from `from` on their first values, which is where counting through them starts. */
export function resetColumns(columns: readonly Column[], from: number, record: Uint8Array): void {
  for (let c = from; c < columns.length; c++) {
    const { scalar, sequence, at } = columns[c];
    const count = sequence.text ? 0 : sequence.count(record, 0);
    for (let i = 0; i < sequence.capacity; i++) {
      const place = at + i * sequence.step;
      if (i >= count) for (let byte = 0; byte < scalar.bytes; byte++) record[place + byte] = 0;
      else if (sequence.order === 'permutation') scalar.set(record, place, i);
      else scalar.setFirst(record, place);
    }
  }
}

function nextPermutation({ scalar, at }: Column, count: number, record: Uint8Array): boolean {
  const { bytes } = scalar;
  const last = at + (count - 1) * bytes;
  let pivot = last - bytes;
  while (pivot >= at && scalar.compare(record, pivot, pivot + bytes) > 0) pivot -= bytes;
  if (pivot < at) return false;
  let successor = last;
  while (scalar.compare(record, successor, pivot) < 0) successor -= bytes;
  swapBytes(record, pivot, successor, bytes);
  reverseItems(record, pivot + bytes, bytes, (last - pivot) / bytes, bytes);
  return true;
}

function nextValues(column: Column, record: Uint8Array): boolean {
  const { scalar, sequence, at } = column;
  const { step, order } = sequence;
  const count = sequence.count(record, 0);
  if (order === 'permutation') return nextPermutation(column, count, record);
  for (let i = count - 1; i >= 0; i--) {
    if (!scalar.setNext(record, at + i * step)) continue;
    for (let later = i + 1; later < count; later++) {
      if (order === 'sorted') copyBytes(record, at + later * step, record, at + i * step, scalar.bytes);
      else scalar.setFirst(record, at + later * step);
    }
    return true;
  }
  if (!sequence.text || count === sequence.capacity || !sequence.inUse(record, 0)) return false;
  for (let i = 0; i <= count; i++) scalar.setFirst(record, at + i);
  return true;
}

/** Steps to the next input, as an odometer does; false after the last. */
export function nextInput(columns: readonly Column[], record: Uint8Array): boolean {
  for (let c = columns.length - 1; c >= 0; c--) {
    if (!nextValues(columns[c], record)) continue;
    resetColumns(columns, c + 1, record);
    return true;
  }
  return false;
}

function countValues({ scalar, sequence }: Column, record: Uint8Array): number {
  const count = sequence.text && sequence.inUse(record, 0) ? sequence.capacity : sequence.count(record, 0);
  let total = 1;
  for (let i = 1; i <= count && total < Infinity; i++) {
    if (sequence.text) total = total * scalar.count + 1;
    else if (sequence.order === 'permutation') total *= i;
    else if (sequence.order === 'sorted') total = Math.round((total * (scalar.count + i - 1)) / i);
    else total *= scalar.count;
  }
  return total;
}

/** Counting visits every combination of lengths and union members; this bounds the bytes it may touch. */
const COUNTING_BYTES = 2 ** 22;

/** The number of distinct inputs, or `Infinity` when they are too many to count exactly. */
export function countInputs(columns: readonly Column[], stride: number): number {
  const structural = columns.filter((column) => column.structural);
  const plain = columns.filter((column) => !column.structural);
  const record = new Uint8Array(stride);
  resetColumns(structural, 0, record);
  let total = 0;
  for (let touched = 0; touched < COUNTING_BYTES; touched += stride) {
    total += plain.reduce((product, column) => product * countValues(column, record), 1);
    if (total > Number.MAX_SAFE_INTEGER) break;
    if (!nextInput(structural, record)) return total;
  }
  return Infinity;
}
