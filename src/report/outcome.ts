import type { RoutineResult } from '../result/schema.js';
import { routineText } from './routine-text.js';

export type Outcome = 'finding' | 'error' | 'interrupted' | 'undecided' | 'passed';

/** How one routine fared, for the formats that CI systems read. */
export function outcomeOf({ findings, error, interrupted, undecided, best }: RoutineResult): Outcome {
  if (findings.length > 0) return 'finding';
  if (error) return 'error';
  if (interrupted) return 'interrupted';
  return undecided || best === null ? 'undecided' : 'passed';
}

/** The routine's part of the text report, without colour or control characters. */
export function plainText(routine: RoutineResult): string {
  return routineText(routine, { colour: false, columns: 100 }).trimEnd();
}
