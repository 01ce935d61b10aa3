import { setImmediate } from 'node:timers/promises';
import type { Ledger } from '../../objectives/ledger.js';
import { type Scorer, screenedObjective } from '../../objectives/screened.js';
import type { Moment } from '../../search/gateway.js';
import type { Objective } from '../../search/objective.js';
import { type Found, runSearch } from '../../search/run.js';
import type { Guidance } from '../exploration.js';
import type { Workbench } from '../workbench.js';

/** Evaluations for each target in the first round. Every round doubles them. */
const firstSlice = 64;
/** With no targets, each round is a fresh start, which is the way out of a local minimum. */
const firstLoneSlice = 512;
/** The search for the overall cost gets as many as all the targets together, and at least this many slices. */
const leastBroadSlices = 4;

export interface Purpose {
  /** The overall cost. At 0 the campaign is over. */
  score: Scorer;
  /** What to show while it runs. */
  progress(best: Found): { value: number; unit: string };
  /** Asked between searches whether to end early. */
  isEnough?(campaign: Campaign): Promise<boolean>;
}

/**
 * Shares a budget among searches: in each round, one for the overall cost and one for each target that inputs have got
 * to and missed. Every input counts towards every target, so one that cannot be achieved takes only its share.
 */
export class Campaign implements Moment {
  evaluations = 0;
  best: Found | undefined;
  /** The number of counted targets achieved, each time that it rose. */
  readonly history: (Moment & { cost: number })[] = [];
  /** Every input was tried. */
  exact = false;
  private started = 0;
  private ended: number | undefined;
  private searches = 0;

  private constructor(
    private readonly bench: Workbench,
    readonly ledger: Ledger,
    private readonly purpose: Purpose,
    private readonly guidance: Guidance,
  ) {}

  static async run(bench: Workbench, ledger: Ledger, purpose: Purpose, guidance: Guidance): Promise<Campaign> {
    const campaign = new Campaign(bench, ledger, purpose, guidance);
    ledger.onCounted = (slot, cost) => campaign.history.push({ ...campaign.momentOf(slot), cost });
    campaign.started = performance.now();
    await campaign.play();
    campaign.ended = performance.now();
    return campaign;
  }

  get seconds(): number {
    return ((this.ended ?? performance.now()) - this.started) / 1000;
  }

  private async play(): Promise<void> {
    const { ledger, guidance } = this;
    const hasTargets = ledger.targets.some((target) => target?.isPursued);
    let starts = guidance.starts ?? [];
    for (let slice = hasTargets ? firstSlice : firstLoneSlice; ; slice *= 2) {
      const share = starts.length + slice * Math.max(leastBroadSlices, ledger.frontier().length);
      if (await this.search(share, starts)) return;
      if (!hasTargets) continue;
      // A set is walked in order of insertion, so targets that this round brings within reach are part of it.
      const frontier = new Set(ledger.frontier());
      for (const target of frontier) {
        if (!ledger.isOpen(target)) continue;
        if (await this.search(slice, [ledger.holders[target] as Uint8Array], target)) return;
        if (!ledger.isOpen(target)) for (const next of ledger.frontier()) frontier.add(next);
      }
      const nearest = ledger.frontier().map((target) => ledger.holders[target]);
      starts = [...new Set([this.best?.record, ...nearest, ...ledger.holders])].filter(
        (record) => record !== undefined,
      );
    }
  }

  /** Returns whether the campaign is over. */
  private async search(most: number, starts: readonly Uint8Array[], target?: number): Promise<boolean> {
    const { space, routine, context } = this.bench;
    const evaluations = Math.min(most, (routine.evals ?? Infinity) - this.evaluations);
    const { exact } = await runSearch({
      space,
      objective: this.objective(target),
      strategy: routine.strategy,
      budget: { seconds: routine.budget && routine.budget - this.seconds, evaluations },
      // Neighbouring seeds, as in a comparison, must not share searches.
      seed: (context.seed + 0x9e3779b9 * this.searches++) % 2 ** 32,
      signal: context.signal,
      starts,
      dictionary: this.guidance.dictionary,
      onProgress: () => this.report(),
    });
    this.report();
    await setImmediate();
    const { doubtful } = this.bench.host.screen.triage;
    this.exact = exact && doubtful === 0;
    const isSpent = this.evaluations >= (routine.evals ?? Infinity) || this.seconds >= (routine.budget ?? Infinity);
    const isOver = exact || isSpent || this.best?.cost === 0 || context.signal.aborted;
    return isOver || (await this.purpose.isEnough?.(this)) === true;
  }

  private report(): void {
    const { evaluations, seconds, best } = this;
    this.bench.context.onProgress({
      kind: 'searching',
      evaluations,
      seconds,
      best: best && this.purpose.progress(best),
    });
  }

  private objective(target: number | undefined): Objective {
    const { host, space } = this.bench;
    const approach = target === undefined ? undefined : this.ledger.approachTo(target);
    const screened = screenedObjective(host.screen, async (batch, allowance) => {
      const { records, count, costs } = batch;
      await this.purpose.score(batch, allowance);
      for (let i = 0; i < count; i++) {
        if (costs[i] < (this.best?.cost ?? Infinity))
          this.keep(records.slice(i * space.stride, (i + 1) * space.stride), costs[i], i);
        if (approach && costs[i] > 0 && costs[i] < Infinity) costs[i] = approach(i);
      }
      this.evaluations += count;
      return 0;
    });
    const comparisons = (record: Uint8Array) => {
      this.evaluations++;
      return host.screen.comparisons(record);
    };
    return { ...screened, comparisons, goal: 0 };
  }

  private keep(record: Uint8Array, cost: number, slot: number): void {
    this.best = { record, cost, foundAfter: this.momentOf(slot) };
  }

  private momentOf(slot: number): Moment {
    return { evaluations: this.evaluations + slot + 1, seconds: this.seconds };
  }
}
