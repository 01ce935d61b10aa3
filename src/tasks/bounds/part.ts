import type { Bound, Finding, RoutineResult } from '../../result/schema.js';
import type { Moment } from '../../search/gateway.js';
import type { Routine } from '../options.js';

/** What one search adds to the answer of `bounds`. */
export interface Part extends Moment {
  bounds: Bound[];
  findings: Finding[];
  notes: string[];
  /** Some input ran without a fault. */
  ran: boolean;
  exact?: RoutineResult['exact'];
  /** A rig failed, after what the part holds was found. */
  error?: RoutineResult['error'];
}

/** The routine with a share of its budget. */
export function withShare(routine: Routine, share: number): Routine {
  const { budget, evals } = routine;
  return { ...routine, budget: budget && budget * share, evals: evals && Math.max(1, Math.floor(evals * share)) };
}
