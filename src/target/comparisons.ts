import type { Comparison } from '../search/objective.js';
import type { Slots } from './addon.js';

// `Comparison` of native/protocol.h.
const entryBytes = 72;
const leftAt = 8;
const rightAt = 40;
const kinds = ['int', 'float', 'bytes'] as const;

/** The comparisons of the last traced slot, copied out of shared memory. */
export function readComparisons({ comparisons, comparisonCount }: Slots): Comparison[] {
  const bytes = comparisons.slice(0, comparisonCount[0] * entryBytes);
  const words = new Uint32Array(bytes.buffer);
  const list: Comparison[] = [];
  for (let at = 0; at < bytes.length; at += entryBytes) {
    list.push({
      site: words[at / 4],
      kind: kinds[bytes[at + 4]],
      constant: bytes[at + 5] !== 0,
      left: new Uint8Array(bytes.buffer, at + leftAt, bytes[at + 6]),
      right: new Uint8Array(bytes.buffer, at + rightAt, bytes[at + 7]),
    });
  }
  return list;
}
