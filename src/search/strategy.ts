import type { Dictionary } from '../space/moves/dictionary.js';
import type { Random } from '../space/random.js';
import type { Space } from '../space/space.js';
import type { Comparison, Feedback } from './objective.js';
import type { Parameters, ValuesOf } from './parameters.js';

/** An input and how good it is. */
export interface Scored {
  readonly record: Uint8Array;
  score: number;
}

/** What a strategy has to work with. */
export interface SearchContext {
  readonly space: Space;
  readonly random: Random;
  readonly dictionary: Dictionary;
  /** Scores are measurements: many challengers tie with the incumbent, and a tie says little. */
  readonly noisy: boolean;
  /** Feature ids lie below this; 0 when there is no feedback. */
  readonly featureCount: number;
  /** The lowest score so far, infeasible or not. It is `Infinity` until an input has run without a fault. */
  readonly incumbent: Readonly<Scored>;
  /** Inputs tried so far, rejected ones included. */
  readonly evaluations: number;
  /** The most there will be: `Infinity` when the budget is a time. */
  readonly evaluationLimit: number;
  /** What the search has taken, in steps, with an allowance for overheads. Schedules use it in place of the clock. */
  readonly effort: number;
  /** Runs an input once more, as one evaluation, and lists its comparisons. Absent when the objective cannot. */
  readonly comparisons: ((record: Uint8Array) => Promise<Comparison[]>) | undefined;
}

/** The candidates of the last `ask`, scored. Valid until the next one. */
export interface Results {
  readonly records: Uint8Array;
  /** Fewer than were asked for only when the run is ending. */
  readonly count: number;
  /**
   * Lower is better. A score is the cost of a feasible input; above every cost, and rising with the distance, for an
   * input that breaks the precondition; and `Infinity` for a fault.
   */
  readonly scores: Float64Array;
  readonly feedback: Feedback | undefined;
}

/** Proposes inputs and learns from their scores. It never runs the routine, reads a clock or tracks the budget. */
export interface Strategy {
  /** Writes from 1 to `limit` canonical records, one stride apart, and says how many; or 0 to end the search. */
  ask(records: Uint8Array, limit: number): number | Promise<number>;
  tell(results: Results): void;
  /** Learns of inputs that it did not ask for: the user's starting inputs, or the best of other workers. */
  adopt?(results: Results): void;
  /** Inputs that it keeps for what they reach rather than for their cost. */
  landmarks?(): Uint8Array[];
  /** Every input of the space has been asked for. */
  readonly exhausted?: boolean;
}

export interface StrategyDefinition<P extends Parameters = Parameters> {
  readonly summary: string;
  readonly parameters: P;
  create(context: SearchContext, values: ValuesOf<P>): Strategy;
}

/** Gives `create` the types of the declared parameters. */
export function defineStrategy<const P extends Parameters>(definition: StrategyDefinition<P>): StrategyDefinition<P> {
  return definition;
}

/** Scores from here up are those of inputs that break the precondition. */
export const INFEASIBLE = 1e300;
const HIGHEST_COST = INFEASIBLE / 2;

export function scoreOf(cost: number, distance: number): number {
  if (cost < HIGHEST_COST) return cost;
  if (cost < Infinity) return HIGHEST_COST;
  return distance > 0 ? INFEASIBLE * (1 + Math.log1p(Math.min(distance, Number.MAX_VALUE))) : Infinity;
}
