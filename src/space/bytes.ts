/** Little-endian access to records. These run for every candidate, so they allocate nothing. */
import { crc32 } from 'node:zlib';

export const WORD = 2 ** 32;

const scratch = new ArrayBuffer(8);
const words = new Int32Array(scratch);
const single = new Float32Array(scratch);
const double = new Float64Array(scratch);

export function readWord(bytes: Uint8Array, at: number): number {
  return bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24);
}

export function writeWord(bytes: Uint8Array, at: number, word: number): void {
  bytes[at] = word;
  bytes[at + 1] = word >> 8;
  bytes[at + 2] = word >> 16;
  bytes[at + 3] = word >> 24;
}

export function readFloat(bytes: Uint8Array, at: number, size: number): number {
  words[0] = readWord(bytes, at);
  if (size === 4) return single[0];
  words[1] = readWord(bytes, at + 4);
  return double[0];
}

export function writeFloat(bytes: Uint8Array, at: number, size: number, value: number): void {
  if (size === 4) single[0] = value;
  else {
    double[0] = value;
    writeWord(bytes, at + 4, words[1]);
  }
  writeWord(bytes, at, words[0]);
}

export function readBig(bytes: Uint8Array, at: number, size: number, signed: boolean): bigint {
  let value = 0n;
  for (let i = size - 1; i >= 0; i--) value = (value << 8n) | BigInt(bytes[at + i]);
  return signed ? BigInt.asIntN(size * 8, value) : value;
}

/** Writes the low `size` bytes of `value`. */
export function writeBig(bytes: Uint8Array, at: number, size: number, value: bigint): void {
  for (let i = 0; i < size; i++) bytes[at + i] = Number((value >> BigInt(8 * i)) & 0xffn);
}

/** Below this many bytes, a loop beats a call into the engine. */
const SHORT = 24;

export function copyBytes(to: Uint8Array, toAt: number, from: Uint8Array, fromAt: number, size: number): void {
  if (to === from && (size > SHORT || (toAt > fromAt && toAt < fromAt + size))) {
    to.copyWithin(toAt, fromAt, fromAt + size);
  } else if (size > SHORT && size === from.length) to.set(from, toAt);
  else if (size > 4 * SHORT) to.set(from.subarray(fromAt, fromAt + size), toAt);
  else for (let i = 0; i < size; i++) to[toAt + i] = from[fromAt + i];
}

export function swapBytes(bytes: Uint8Array, first: number, second: number, size: number): void {
  for (let i = 0; i < size; i++) {
    const held = bytes[first + i];
    bytes[first + i] = bytes[second + i];
    bytes[second + i] = held;
  }
}

export function sameBytes(a: Uint8Array, aAt: number, b: Uint8Array, bAt: number, size: number): boolean {
  for (let i = 0; i < size; i++) if (a[aAt + i] !== b[bAt + i]) return false;
  return true;
}

/** 32 bits that tell records apart. `size` is a multiple of four. */
export function hashOf(bytes: Uint8Array, at: number, size: number): number {
  if (size > 16 * SHORT) return crc32(bytes.subarray(at, at + size), 1) | 0;
  let hash = 0x2545f491;
  for (let word = at; word < at + size; word += 4) {
    hash = Math.imul(hash ^ readWord(bytes, word), 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  return hash;
}
