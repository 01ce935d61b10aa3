import type { Moment } from '../search/gateway.js';
import type { Found, SearchOptions } from '../search/run.js';

/** What a search is handed besides its objective. */
export type Guidance = Pick<SearchOptions, 'starts' | 'dictionary' | 'onImprovement' | 'immigrants'> & {
  /** On the time metric, the most of the budget that goes to counting steps first. */
  countingShare?: number;
};

export type Candidate = Pick<Found, 'record' | 'foundAfter'>;

export interface Exploration extends Moment {
  /** The inputs worth a final measurement, the most likely first. */
  candidates: Candidate[];
  /** Each improvement, in the metric's own unit. */
  history: (Moment & { cost: number })[];
  /** On the time metric, the improvements in steps that came first. */
  stepHistory?: Exploration['history'];
  exact: boolean;
}
