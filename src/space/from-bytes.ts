import { LongpoleError } from '../support/errors.js';
import type { InputShape } from './shape.js';
import { Space } from './space.js';

/**
 * A starting input from a raw file: its bytes fill the largest byte array or text and set its length, and all else is
 * as simple as it can be. What does not fit is cut off, and a byte outside the domain becomes the nearest inside.
 */
export function fromBytes(shape: InputShape, bytes: Uint8Array): Uint8Array {
  const space = new Space(shape);
  const record = space.simplest();
  const [buffer] = space.columns
    .filter(({ scalar, sequence, structural }) => scalar.bytes === 1 && !structural && sequence.inUse(record, 0))
    .sort((a, b) => b.sequence.capacity - a.sequence.capacity);
  if (!buffer || buffer.sequence.capacity < 2) {
    throw new LongpoleError(
      'input',
      'The routine takes no byte array or text for a raw file to fill: give the input as JSON.',
    );
  }
  const { sequence, at } = buffer;
  const count = Math.min(bytes.length, sequence.capacity);
  sequence.length?.scalar.set(record, sequence.length.at, count);
  for (let i = 0; i < count; i++) record[at + i * sequence.step] = bytes[i];
  space.repair(record, 0);
  return record;
}
