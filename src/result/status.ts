import type { Result } from './schema.js';

export const exitStatus = { clean: 0, finding: 1, failed: 2, undecided: 3, interrupted: 130 } as const;

/** The exit status that a result earns. Over several routines a finding outranks a failure, and that, no verdict. */
export function statusOf({ routines, interrupted }: Result): number {
  if (interrupted) return exitStatus.interrupted;
  if (routines.some(({ findings, solution }) => findings.length > 0 || solution === null)) return exitStatus.finding;
  if (routines.some(({ error }) => error)) return exitStatus.failed;
  if (routines.some(({ undecided, best }) => undecided || best === null)) return exitStatus.undecided;
  return exitStatus.clean;
}
