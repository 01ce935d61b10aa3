import { copyBytes } from '../../space/bytes.js';
import type { Column } from '../../space/columns.js';
import { lottery } from '../../space/moves/edit.js';
import { Mutator } from '../../space/moves/mutator.js';
import type { SearchContext } from '../strategy.js';

export const crossovers = ['multi-point', 'one-point', 'averaging', 'permutation', 'headless-chicken'] as const;
export const encodings = ['value', 'binary', 'gray'] as const;
export const mutations = ['typed', 'creep'] as const;

interface BreedingValues {
  encoding: (typeof encodings)[number];
  crossover: (typeof crossovers)[number];
  mutation: (typeof mutations)[number];
  points: number;
}

/** Flips one bit of a little-endian value's Gray code, which flips that bit and all below it in the value itself. */
export function flipGrayBit(records: Uint8Array, at: number, bit: number): void {
  for (let byte = 0; byte < bit >> 3; byte++) records[at + byte] ^= 0xff;
  records[at + (bit >> 3)] ^= (2 << (bit & 7)) - 1;
}

/** The genetic operators. They cut only between values, and may leave a child in need of repair. */
export class Breeder {
  private readonly mutator: Mutator;
  private readonly columns: Column[];
  private readonly stranger: Uint8Array;
  private readonly cuts: Uint32Array;

  constructor(
    private readonly context: SearchContext,
    private readonly values: BreedingValues,
  ) {
    const { space, random, dictionary } = context;
    this.mutator = new Mutator(space, random, dictionary);
    this.columns = lottery(space.columns);
    this.stranger = space.simplest();
    this.cuts = new Uint32Array(values.crossover === 'one-point' ? 1 : values.points);
  }

  /** Mixes `mate` into the child at `base`, which is a copy of the other parent. */
  cross(records: Uint8Array, base: number, mate: Uint8Array): void {
    const { space, random } = this.context;
    const { crossover } = this.values;
    const { cuts } = this;
    if (this.columns.length === 0) return;
    if (crossover === 'headless-chicken') space.drawUniform(this.stranger, 0, random);
    const source = crossover === 'headless-chicken' ? this.stranger : mate;
    for (let i = 0; i < cuts.length; i++) {
      const { at, sequence } = random.pick(this.columns);
      cuts[i] = at + random.below(sequence.capacity) * sequence.step;
    }
    cuts.sort();
    for (let i = 0; i < cuts.length; i += 2) {
      const from = cuts[i];
      const to = i + 1 < cuts.length ? cuts[i + 1] : space.stride;
      if (crossover === 'averaging' || crossover === 'permutation') this.blend(records, base, source, from, to);
      else copyBytes(records, base + from, source, from, to - from);
    }
    space.repair(records, base);
  }

  mutate(records: Uint8Array, base: number, mate: Uint8Array): void {
    const { space, random } = this.context;
    const { encoding, mutation } = this.values;
    if (encoding === 'value' && mutation === 'typed') {
      this.mutator.edit.donor = mate;
      this.mutator.mutate(records, base);
    } else if (this.columns.length > 0) {
      const { scalar, sequence, at } = random.pick(this.columns);
      const place = base + at + random.below(sequence.count(records, base)) * sequence.step;
      const bit = random.below(
        scalar.low < 0 || scalar.choices
          ? 8 * scalar.bytes
          : Math.max(scalar.bitCount, Math.floor(Math.log2(scalar.high)) + 1),
      );
      if (encoding === 'value') scalar.add(records, place, random.sign() * scalar.magnitude(random));
      else if (encoding === 'gray') flipGrayBit(records, place, bit % (8 * scalar.bytes));
      else records[place + ((bit >> 3) % scalar.bytes)] ^= 1 << (bit & 7);
      space.repair(records, base);
    }
  }

  /** Averaging or partially mapped crossover of the values that lie from byte `from` up to `to`. */
  private blend(records: Uint8Array, base: number, mate: Uint8Array, from: number, to: number): void {
    for (const { scalar, sequence, at } of this.context.space.columns) {
      const { step } = sequence;
      const end = at + Math.min(sequence.count(records, base), sequence.count(mate, 0)) * step;
      for (
        let place = at + Math.max(0, Math.ceil((from - at) / step)) * step;
        place < Math.min(to, end);
        place += step
      ) {
        const theirs = scalar.get(mate, place);
        if (this.values.crossover === 'averaging') {
          scalar.set(records, base + place, scalar.get(records, base + place) / 2 + theirs / 2);
          continue;
        }
        // The value that is displaced goes to where the mate's value was, so none is lost or doubled.
        let twin = at;
        while (twin < end && scalar.get(records, base + twin) !== theirs) twin += step;
        if (twin < end) copyBytes(records, base + twin, records, base + place, scalar.bytes);
        copyBytes(records, base + place, mate, place, scalar.bytes);
      }
    }
  }
}
