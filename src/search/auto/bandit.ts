import type { Random } from '../../space/random.js';

const TICKETS = 256;
/** The share of draws spread evenly, so that a move whose time has not yet come is still tried. */
const EVEN_SHARE = 0.25;
/** Counts are halved after this many gains, so that recent ones matter most. */
const MEMORY = 96;
const PRIOR = 0.3;

/** Chooses among moves by how often each has lately paid. A draw costs one random number. */
export class Bandit {
  private readonly tickets = new Uint8Array(TICKETS);
  private readonly tries: Float64Array;
  private readonly gains: Float64Array;
  private readonly weights: Float64Array;
  private totalTries = 0;
  private totalGains = 0;
  private nextDeal = 0;

  constructor(
    private readonly arms: number,
    private readonly random: Random,
  ) {
    this.tries = new Float64Array(arms);
    this.gains = new Float64Array(arms);
    this.weights = new Float64Array(arms);
    this.deal();
  }

  choose(): number {
    return this.tickets[this.random.bits() >>> 24];
  }

  record(arm: number, gained: boolean): void {
    this.tries[arm]++;
    this.totalTries++;
    if (!gained) return;
    this.gains[arm]++;
    this.totalGains++;
    // The fewer gains there have been, the more one says, and the sooner it should tell.
    this.nextDeal -= this.totalTries / (4 + 4 * this.totalGains ** 0.5);
  }

  /** Brings the chances up to date with what has been recorded, when enough has changed. */
  update(): void {
    if (this.totalTries < this.nextDeal) return;
    if (this.totalGains > MEMORY) {
      for (let arm = 0; arm < this.arms; arm++) {
        this.tries[arm] /= 2;
        this.gains[arm] /= 2;
      }
      this.totalTries /= 2;
      this.totalGains /= 2;
    }
    this.deal();
  }

  private deal(): void {
    const { arms, tries, gains, weights } = this;
    // Each arm starts with a fraction of a gain at the average rate, so that a few tries prove little.
    const priorTries = (PRIOR * (this.totalTries + arms)) / (this.totalGains + 1);
    let total = 0;
    for (let arm = 0; arm < arms; arm++) {
      const rate = (gains[arm] + PRIOR) / (tries[arm] + priorTries);
      // Somewhat greedier than in proportion: an arm that pays four times as often is drawn eight times as often.
      weights[arm] = rate * Math.sqrt(rate);
      total += weights[arm];
    }
    for (let arm = 0, share = 0; arm < arms; arm++) {
      const first = Math.round(share * TICKETS);
      share += EVEN_SHARE / arms + ((1 - EVEN_SHARE) * weights[arm]) / total;
      this.tickets.fill(arm, first, Math.round(share * TICKETS));
    }
    this.nextDeal = this.totalTries * 1.1 + arms;
  }
}
