import type { Result, RoutineResult } from './schema.js';

export const exitStatus = { clean: 0, finding: 1, failed: 2, undecided: 3, interrupted: 130 } as const;

/** Each outranks those after it. */
export const outcomes = ['finding', 'failed', 'interrupted', 'undecided', 'clean'] as const;
export type Outcome = (typeof outcomes)[number];

/** How one routine fared. The exit status and every report follow from this. */
export function outcomeOf({ findings, solution, error, interrupted, undecided, best }: RoutineResult): Outcome {
  if (findings.length > 0 || (solution === null && !interrupted)) return 'finding';
  if (error) return 'failed';
  if (interrupted) return 'interrupted';
  return undecided || best === null ? 'undecided' : 'clean';
}

/** The exit status that a result earns. Over several routines a finding outranks a failure, and that, no verdict. */
export function statusOf({ routines, interrupted }: Result): number {
  if (interrupted) return exitStatus.interrupted;
  const met = new Set(routines.map(outcomeOf));
  return exitStatus[outcomes.find((outcome) => met.has(outcome)) ?? 'clean'];
}
