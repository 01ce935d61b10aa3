import { setImmediate } from 'node:timers/promises';
import type { Ledger } from '../../objectives/ledger.js';
import { type Scorer, screenedObjective } from '../../objectives/screened.js';
import type { Moment } from '../../search/gateway.js';
import type { Objective } from '../../search/objective.js';
import type { Found } from '../../search/run.js';
import type { Guidance } from '../exploration.js';
import { Series } from '../series.js';
import type { Workbench } from '../workbench.js';

/** Evaluations for each target in the first round. Every round doubles them. */
const firstSlice = 64;
/** With no targets, each round is a fresh start, which is the way out of a local minimum. */
const firstLoneSlice = 512;
/** The search for the overall cost gets as many as all the targets together, and at least this many slices. */
const leastBroadSlices = 4;

interface Purpose {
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
  seconds = 0;
  best: Found | undefined;
  /** The number of counted targets achieved, each time that it rose. */
  readonly history: (Moment & { cost: number })[] = [];
  /** Every input was tried. */
  exact = false;
  private readonly series: Series;

  private constructor(
    private readonly bench: Workbench,
    readonly ledger: Ledger,
    private readonly purpose: Purpose,
    private readonly guidance: Guidance,
  ) {
    const { routine, context } = bench;
    this.series = new Series({ seconds: routine.budget, evaluations: routine.evals }, context.seed);
  }

  static async run(bench: Workbench, ledger: Ledger, purpose: Purpose, guidance: Guidance): Promise<Campaign> {
    const campaign = new Campaign(bench, ledger, purpose, guidance);
    ledger.onCounted = (slot, cost) => campaign.history.push({ ...campaign.series.momentOf(slot), cost });
    await campaign.play();
    return campaign;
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
    const { evaluations, seconds } = this.series.left();
    const { exact } = await this.series.search({
      space,
      objective: this.objective(target),
      strategy: routine.strategy,
      budget: { seconds, evaluations: Math.min(most, evaluations) },
      signal: context.signal,
      starts,
      dictionary: this.guidance.dictionary,
      onProgress: () => this.report(),
    });
    Object.assign(this, this.series.spent);
    this.report();
    await setImmediate();
    const { doubtful } = this.bench.host.screen.triage;
    this.exact = exact && doubtful === 0;
    const isSpent = Object.values(this.series.left()).some((left) => left <= 0);
    const isOver = exact || isSpent || this.best?.cost === 0 || context.signal.aborted;
    return isOver || (await this.purpose.isEnough?.(this)) === true;
  }

  private report(): void {
    const best = this.best && this.purpose.progress(this.best);
    this.bench.context.onProgress({ kind: 'searching', ...this.series.spent, best });
  }

  private objective(target: number | undefined): Objective {
    const { host, space } = this.bench;
    const approach = target === undefined ? undefined : this.ledger.approachTo(target);
    const screened = screenedObjective(host.screen, async (batch, allowance) => {
      const { records, count, costs } = batch;
      await this.purpose.score(batch, allowance);
      for (let i = 0; i < count; i++) {
        if (costs[i] < (this.best?.cost ?? Infinity)) {
          const record = records.slice(i * space.stride, (i + 1) * space.stride);
          this.best = { record, cost: costs[i], foundAfter: this.series.momentOf(i) };
        }
        if (approach && costs[i] > 0 && costs[i] < Infinity) costs[i] = approach(i);
      }
      return 0;
    });
    return { ...screened, goal: 0 };
  }
}
