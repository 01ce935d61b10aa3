import { sameBytes } from './bytes.js';
import type { Column, Sequence } from './columns.js';
import { closeGap, cutTo } from './resize.js';
import type { Space } from './space.js';

/** A pass over a long array stops after this many tries in a row have failed, so that other passes get their turn. */
const PATIENCE = 64;
const CHANGES_PER_TRY = 8;

class Shrinker {
  /** How many changes have been kept. */
  kept = 0;
  private changesLeft: number;

  constructor(
    private readonly space: Space,
    public record: Uint8Array,
    private readonly stillHolds: (record: Uint8Array) => Promise<boolean>,
    private triesLeft: number,
    private readonly expired: () => boolean,
  ) {
    this.changesLeft = CHANGES_PER_TRY * triesLeft;
  }

  get spent(): boolean {
    return this.triesLeft <= 0 || this.changesLeft <= 0 || this.expired();
  }

  async shorten(sequence: Sequence): Promise<void> {
    const count = () => sequence.count(this.record, 0);
    for (let size = count(); size > 0 && !this.spent; size >>= 1) {
      for (let end = count(), failures = 0; end >= size && failures < PATIENCE; end = Math.min(end - size, count())) {
        const before = count();
        const kept = await this.attempt(
          (record) => {
            closeGap(sequence, record, 0, end - size, size);
            cutTo(sequence, record, 0, before - size);
          },
          (record) => sequence.count(record, 0) < before,
        );
        failures = kept ? 0 : failures + 1;
      }
    }
  }

  /** Gives as many values as possible their simplest, by halving the stretch that is tried. */
  async clear(column: Column, from: number, to: number): Promise<void> {
    const { scalar, sequence, at } = column;
    if (this.spent || from >= to) return;
    const change = (record: Uint8Array) => {
      for (let i = from; i < to; i++) {
        scalar.set(record, at + i * sequence.step, sequence.order === 'permutation' ? i : simplestOf(column));
      }
    };
    const changed = this.changed(change);
    if (!changed || (await this.test(changed)) || to - from === 1) return;
    const middle = (from + to) >> 1;
    await this.clear(column, from, middle);
    await this.clear(column, middle, to);
  }

  /** Moves one value as near to zero as it will go, by bisection. */
  async lessen({ scalar, sequence, at }: Column, index: number): Promise<void> {
    const place = at + index * sequence.step;
    const size = (record: Uint8Array) => Math.abs(scalar.get(record, place));
    const move = (change: (record: Uint8Array) => void) => {
      const before = size(this.record);
      return this.attempt(change, (record) => size(record) < before || (scalar.wide && size(record) === before));
    };
    // The order of magnitude comes first: bisecting 2^63 or 1e308 by value would take too many tries.
    const sign = Math.sign(scalar.get(this.record, place));
    let low = -1;
    let high = Math.min(1024, Math.ceil(Math.log2(size(this.record))));
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (await move((record) => scalar.set(record, place, sign * 2 ** middle))) high = middle;
      else low = middle;
    }
    if (scalar.float) await move((record) => scalar.set(record, place, Math.trunc(scalar.get(record, place))));
    const finest = scalar.float ? Math.max(1, 2 ** (high - 8)) : 1;
    for (let step = 2 ** (high - 2); step >= finest; step /= 2) {
      await move((record) => scalar.add(record, place, -sign * step));
    }
  }

  private async attempt(
    change: (record: Uint8Array) => void,
    simpler: (record: Uint8Array) => boolean,
  ): Promise<boolean> {
    const changed = this.changed(change);
    return changed !== undefined && simpler(changed) && this.test(changed);
  }

  private changed(change: (record: Uint8Array) => void): Uint8Array | undefined {
    if (this.spent) return undefined;
    const record = this.record.slice();
    change(record);
    this.space.repair(record, 0);
    // Making a change takes time even when it is never tried, so those are limited too.
    this.changesLeft--;
    return sameBytes(record, 0, this.record, 0, record.length) ? undefined : record;
  }

  private async test(record: Uint8Array): Promise<boolean> {
    this.triesLeft--;
    if (!(await this.stillHolds(record))) return false;
    this.record = record;
    this.kept++;
    return true;
  }
}

/** In text, a letter reads better than the space or control character that has the lowest code. */
const simplestOf = ({ sequence }: Column): number => (sequence.characters ? 'a'.charCodeAt(0) : 0);

/**
 * A shorter, simpler input for which `stillHolds` is true, asking at most `maxTries` times and until `expired`: fewer
 * calls, shorter arrays and text, values nearer to zero.
 */
export async function shrink(
  space: Space,
  record: Uint8Array,
  stillHolds: (record: Uint8Array) => Promise<boolean>,
  { maxTries = 3000, expired = (): boolean => false } = {},
): Promise<Uint8Array> {
  const shrinker = new Shrinker(space, Uint8Array.from(record), stillHolds, maxTries, expired);
  for (let kept = -1; kept < shrinker.kept && !shrinker.spent; ) {
    kept = shrinker.kept;
    for (const sequence of space.sequences) if (sequence.resizable) await shrinker.shorten(sequence);
    for (const column of space.columns) await shrinker.clear(column, 0, column.sequence.count(shrinker.record, 0));
    for (const column of space.columns) {
      const { sequence, scalar, at } = column;
      if (sequence.characters || sequence.order === 'permutation') continue;
      const least = Math.max(1, scalar.low, -scalar.high);
      for (let i = 0; i < sequence.count(shrinker.record, 0) && !shrinker.spent; i++) {
        if (Math.abs(scalar.get(shrinker.record, at + i * sequence.step)) > least) await shrinker.lessen(column, i);
      }
    }
  }
  return shrinker.record;
}
