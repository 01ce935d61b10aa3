import { copyBytes } from '../../space/bytes.js';
import type { Comparison } from '../objective.js';
import type { Results, Scored } from '../strategy.js';
import { Bandit } from './bandit.js';
import type { Change, Locator, Patch } from './operands.js';
import type { Tactic, Workshop } from './workshop.js';

/** An input that passes checks, and for the site of each, where the value it checks may lie. */
interface Checked extends Scored {
  checks: Map<number, number[]>;
  /** Changes aimed at comparisons behind the checks, the first last. */
  pending: Change[];
}

const MOST_KEPT = 12;
const AIMED = -1;
const MOST_CHILDREN = 8;
const MOST_GUESSES = 3;
const MOST_ROUNDS = 4;

const balanced = ({ left, right }: Comparison): boolean => Buffer.compare(left, right) === 0;

/**
 * Mutates behind checksums. A *check* is a site that only ever compared equal values, neither a constant, one of them
 * in the input. Each child is traced, and a check that the mutation broke is mended before the child is scored.
 */
export class Repairer implements Tactic {
  /** Newest first. */
  private kept: Checked[] = [];
  private readonly child: Uint8Array;
  private readonly bandit: Bandit;
  private parent: Checked | undefined;
  private moves: number[] = [];
  private bred = 0;
  /** Children in a row that broke no check: sooner or later that shows the checks were chance equalities. */
  private needless = 0;

  constructor(
    private readonly workshop: Workshop,
    private readonly trace: (record: Uint8Array) => Promise<Comparison[]>,
    private readonly locator: Locator,
  ) {
    this.child = workshop.context.space.simplest();
    this.bandit = new Bandit(workshop.moveCount, workshop.random);
  }

  /**
   * Keeps the input that the locator is looking at, if its comparisons show that it passes a check. `changes` are what
   * would turn the comparisons at each site; those behind a check are of use only when the check is mended after them.
   */
  consider({ record, score }: Scored, sites: Map<number, Comparison[]>, changes: Map<number, Change[]>): void {
    const behind = new Set<number>();
    const checks = new Map<number, number[]>();
    for (const [site, made] of sites) {
      if (checks.size > 0) behind.add(site);
      const { constant, left, kind } = made[0];
      if (constant || !made.every(balanced)) continue;
      const places = this.locator.patches(left, left, kind, 8).map(({ at }) => at);
      if (places.length > 0) checks.set(site, places);
    }
    if (checks.size === 0 || score === Infinity) return;
    const pending = [...changes].flatMap(([site, aimed]) => (behind.has(site) ? aimed : [])).reverse();
    this.kept.unshift({ record: record.slice(), score, checks, pending });
    if (this.kept.length <= MOST_KEPT) return;
    const best = this.best();
    this.kept.splice(
      this.kept.findLastIndex((other) => other !== best),
      1,
    );
  }

  ready(): boolean {
    return this.kept.length > 0;
  }

  async ask(records: Uint8Array, limit: number): Promise<number> {
    const { workshop, child } = this;
    const { random, stride } = workshop;
    const aiming = random.below(4) > 0 ? this.kept.find(({ pending }) => pending.length > 0) : undefined;
    const parent = aiming ?? (random.bits() < 0 ? this.best() : this.kept[random.scale(this.kept.length) - 1]);
    this.parent = parent;
    this.moves = [];
    for (let i = 0; i < MOST_CHILDREN && this.moves.length < limit; i++) {
      const move = this.breed(parent, aiming?.pending.pop());
      if (Buffer.compare(child, parent.record) === 0) continue;
      for (const patch of (await this.mend(parent)).slice(0, limit - this.moves.length)) {
        const base = this.moves.length * stride;
        copyBytes(records, base, child, 0, stride);
        if (patch) this.locator.apply(patch, records, base);
        this.moves.push(move);
      }
    }
    if (this.needless > 8 * MOST_CHILDREN) {
      this.kept = this.kept.filter((other) => other !== parent);
      this.needless = 0;
    }
    return this.moves.length;
  }

  tell({ records, scores, count }: Results): void {
    const parent = this.parent as Checked;
    const { score } = parent;
    for (let i = 0; i < count; i++) {
      if (this.moves[i] !== AIMED) this.bandit.record(this.moves[i], scores[i] < score);
      if (scores[i] > parent.score) continue;
      copyBytes(parent.record, 0, records, i * parent.record.length, parent.record.length);
      parent.score = scores[i];
    }
    this.bandit.update();
  }

  private best(): Checked {
    return this.kept.reduce((best, other) => (other.score < best.score ? other : best));
  }

  /** Makes the child, by `change` or else by a move, and says which move. */
  private breed(parent: Checked, change: Change | undefined): number {
    const { workshop, child } = this;
    if (change) {
      child.set(parent.record);
      change(child, 0);
      return AIMED;
    }
    const sweeping = this.bred++ < 4 * Math.min(workshop.valueCount, 256) && workshop.random.below(4) > 0;
    const move = sweeping ? workshop.sweep : this.bandit.choose();
    workshop.breed(parent.record, move, child, 0);
    return move;
  }

  /** The patches that may finish the child. Mending one check can expose the next, so it is traced again until none is. */
  private async mend({ checks }: Checked): Promise<(Patch | undefined)[]> {
    const { child, locator } = this;
    for (let round = 1; ; round++) {
      const broken = (await this.trace(child)).find((made) => checks.has(made.site) && !balanced(made));
      if (round === 1) this.needless = broken ? 0 : this.needless + 1;
      if (!broken) return [undefined];
      const { left, right, kind, site } = broken;
      const known = checks.get(site) ?? [];
      locator.lookAt(child);
      // A checksum is likeliest where it was before, and failing that, late in the input.
      const patches = [...locator.patches(left, right, kind, 8), ...locator.patches(right, left, kind, 8)].sort(
        (a, b) =>
          Number(known.includes(b.at)) - Number(known.includes(a.at)) || b.bytes.length - a.bytes.length || b.at - a.at,
      );
      if (checks.size === 1 || patches.length === 0 || round === MOST_ROUNDS) return patches.slice(0, MOST_GUESSES);
      locator.apply(patches[0], child, 0);
    }
  }
}
