import { type Budget, type Moment, mostRejections } from '../search/gateway.js';
import type { Batch, Objective } from '../search/objective.js';
import { runSearch, type SearchOptions, type SearchOutcome } from '../search/run.js';

/** Searches that follow one another on one budget, and what they have spent of it. */
export class Series {
  searches = 0;
  private evaluations = 0;
  private rejected = 0;
  private batch: Batch | undefined;
  private readonly started = performance.now();

  constructor(
    private readonly budget: Budget,
    private readonly seed: number,
  ) {}

  private get seconds(): number {
    return (performance.now() - this.started) / 1000;
  }

  get spent(): Moment {
    return { evaluations: this.evaluations, seconds: this.seconds };
  }

  /** What is left of this share of the budget, which rejected inputs use up too. Either figure can be negative. */
  left(share = 1): Moment {
    const { seconds = Infinity, evaluations = Infinity } = this.budget;
    const most = Math.round(evaluations * share);
    const used = Math.max(this.evaluations, Math.floor(this.rejected / mostRejections(1)));
    return { evaluations: most - used, seconds: seconds * share - this.seconds };
  }

  /** When a candidate of the batch that is being scored ran. */
  momentOf(index: number): Moment {
    const rejected = this.batch?.distances.subarray(0, index).filter((distance) => distance > 0).length ?? 0;
    return { evaluations: this.evaluations + index + 1 - rejected, seconds: this.seconds };
  }

  search(options: Omit<SearchOptions, 'seed'>): Promise<SearchOutcome> {
    // Neighbouring seeds, as in a comparison, must not share searches.
    const seed = (this.seed + 0x9e3779b9 * this.searches++) % 2 ** 32;
    return runSearch({ ...options, seed, objective: this.counting(options.objective) });
  }

  /** Counts as the gateway does, but as it goes, and across searches. */
  private counting(objective: Objective): Objective {
    const { comparisons } = objective;
    const before = this.evaluations;
    return {
      ...objective,
      evaluate: async (batch, allowance) => {
        this.batch = batch;
        const evaluation = await objective.evaluate(batch, allowance);
        this.evaluations += evaluation.executions;
        this.rejected += Math.max(0, evaluation.completed - evaluation.executions);
        return evaluation;
      },
      comparisons:
        comparisons &&
        ((record) => {
          if (this.evaluations > before) this.evaluations++;
          return comparisons(record);
        }),
    };
  }
}
