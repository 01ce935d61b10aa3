import type { Space } from '../../space/space.js';

/** Sets one value to an end of its domain, taking every value and both ends in turn, which chance is slow to do. */
export class Sweep {
  private column = 0;
  private steps = 0;

  constructor(private readonly space: Space) {}

  next(records: Uint8Array, base: number): void {
    const { space } = this;
    if (space.columns.length === 0) return;
    const { scalar, sequence, at, structural } = space.columns[this.column];
    const count = sequence.count(records, base);
    const index = this.steps >> 1;
    if (index < count) scalar.set(records, base + at + index * sequence.step, this.steps & 1 ? -Infinity : Infinity);
    if (structural || sequence.order) space.repair(records, base);
    if (++this.steps < 2 * count) return;
    this.steps = 0;
    this.column = (this.column + 1) % space.columns.length;
  }
}
