import type { Aim, Readings } from '../../facts/judge.js';
import { RecordKeeper } from '../../objectives/records.js';
import type { Moment } from '../../search/gateway.js';
import type { Objective } from '../../search/objective.js';
import type { SearchOptions } from '../../search/run.js';
import { Series } from '../series.js';

/** The budget is spent in passes of these shares, so that an easy bound falls early and a hard one gets long runs. */
const passes = [0.1, 0.25, 0.65];
/** Of each pass, the share that seeks new code and more steps. The rest goes to one aim at a time. */
const exploring = 0.4;
/** A bound that still stands gets this many times the effort of a count that is only being pushed higher. */
const standingWeight = 4;
/** A space this small is likely to be enumerated, which restarts would undo. */
const smallSpace = 2 ** 16;

export interface AttackOptions extends Omit<SearchOptions, 'onProgress'> {
  /** Counts steps, and gives probe `p` as the feature `firstProbe + p`. */
  objective: Objective;
  firstProbe: number;
  aims: Aim[];
  onProgress(moment: Moment): void;
}

export interface AttackOutcome extends Moment {
  readings: Readings;
  /** The input with the highest reading of a probe. */
  witness(probe: number): Uint8Array | undefined;
  brokenAfter: Map<Aim, Moment>;
  /** Every input that holds a record, as starts for another search. */
  records: Uint8Array[];
  cleanRuns: number;
  /** Every input was tried. */
  exact: boolean;
}

class Attack {
  private readonly keeper: RecordKeeper;
  private readonly brokenAfter = new Map<Aim, Moment>();
  private readonly series: Series;
  private exact = false;

  constructor(private readonly options: AttackOptions) {
    const { objective, space, aims, firstProbe } = options;
    this.series = new Series(options.budget, options.seed);
    const aimsAt: Aim[][] = [];
    for (const aim of aims) aimsAt[firstProbe + aim.probe] = [...(aimsAt[firstProbe + aim.probe] ?? []), aim];
    this.keeper = new RecordKeeper(objective, space.stride, (feature, value, index) => {
      for (const aim of aimsAt[feature] ?? []) {
        if (value > aim.limit && !this.brokenAfter.has(aim)) this.brokenAfter.set(aim, this.series.momentOf(index));
      }
    });
  }

  async run(shares: number[]): Promise<AttackOutcome> {
    const { keeper, options } = this;
    let spent = 0;
    for (const pass of shares) {
      await this.searchUntil(spent + pass * exploring);
      const weights = this.weights();
      const whole = [...weights.values()].reduce((sum, weight) => sum + weight, 0);
      let given = 0;
      for (const [feature, weight] of weights) {
        given += weight;
        await this.searchUntil(spent + pass * (exploring + ((1 - exploring) * given) / whole), feature);
      }
      spent += pass;
    }
    await this.searchUntil(1);
    const holder = (probe: number) => keeper.holderOf(options.firstProbe + probe);
    return {
      readings: (probe, bestFor = probe) => holder(bestFor)?.readings.get(options.firstProbe + probe) ?? 0,
      witness: (probe) => holder(probe)?.record,
      brokenAfter: this.brokenAfter,
      records: keeper.records,
      cleanRuns: keeper.cleanRuns,
      exact: this.exact,
      ...this.series.spent,
    };
  }

  /** A count that never varied gives nothing to climb, so it is left to exploring. */
  private weights(): Map<number, number> {
    const weights = new Map<number, number>();
    for (const aim of this.options.aims) {
      const feature = this.options.firstProbe + aim.probe;
      const standing = Number.isFinite(aim.limit) && !this.brokenAfter.has(aim);
      if (this.keeper.varies(feature))
        weights.set(feature, Math.max(weights.get(feature) ?? 1, standing ? standingWeight : 1));
    }
    return weights;
  }

  /** Searches until this share of the whole budget has been spent. */
  private async searchUntil(share: number, feature?: number): Promise<void> {
    const { keeper, options, series } = this;
    const { evaluations, seconds } = series.left(share);
    const isFirst = series.searches === 0;
    if (this.exact || options.signal?.aborted || evaluations <= 0 || (seconds <= 0 && !isFirst)) return;
    const best = feature === undefined ? undefined : keeper.holderOf(feature);
    const outcome = await series.search({
      ...options,
      objective: keeper.aimedAt(feature),
      budget: { evaluations, seconds: Math.max(seconds, 1e-3) },
      starts: isFirst ? options.starts : [...(best ? [best.record] : []), ...keeper.records],
      onProgress: () => options.onProgress(series.spent),
    });
    this.exact = outcome.exact;
  }
}

/** Searches for an input that breaks each aim in turn. The slowest input is seldom the worst for every loop. */
export function attack(options: AttackOptions): Promise<AttackOutcome> {
  return new Attack(options).run(options.space.size <= smallSpace ? [] : passes);
}

/** The outcome, had it tried these inputs too. What they break is dated `now`. */
export async function withInputs(
  outcome: AttackOutcome,
  options: AttackOptions,
  starts: Uint8Array[],
  now: Moment,
): Promise<AttackOutcome> {
  const added = await new Attack({
    ...options,
    starts,
    budget: { evaluations: starts.length },
    onProgress: () => {},
  }).run([]);
  const higher = (probe: number): AttackOutcome => (added.readings(probe) > outcome.readings(probe) ? added : outcome);
  return {
    ...outcome,
    readings: (probe, bestFor = probe) => higher(bestFor).readings(probe, bestFor),
    witness: (probe) => higher(probe).witness(probe),
    brokenAfter: new Map([
      ...Array.from(added.brokenAfter.keys(), (aim) => [aim, now] as const),
      ...outcome.brokenAfter,
    ]),
  };
}
