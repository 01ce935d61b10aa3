import { fromBytes, fromJson } from '../space/json.js';
import type { InputShape } from '../space/shape.js';
import { LongpoleError } from '../support/errors.js';
import type { RawInput, SavedInput } from './input-files.js';

/** A saved input as a record. One that does not fit the routine is an error that names its file. */
export function recordOf(shape: InputShape, saved: SavedInput | RawInput): Uint8Array {
  try {
    return 'bytes' in saved ? fromBytes(shape, saved.bytes) : fromJson(shape, saved.input);
  } catch (error) {
    throw error instanceof LongpoleError ? new LongpoleError(error.code, `${saved.origin}: ${error.message}`) : error;
  }
}
