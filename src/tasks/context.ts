import type { Environment, Result, RoutineResult } from '../result/schema.js';
import type { Routine } from './options.js';

export type Progress =
  | { kind: 'building' }
  | {
      kind: 'searching';
      evaluations: number;
      seconds: number;
      /** The best so far, with a unit such as `steps`, `ticks` or `bytes`. */
      best?: { value: number; unit: string };
    }
  | { kind: 'comparing'; done: number; total: number }
  | { kind: 'measuring' }
  /** Shown at once, and not kept in the result. */
  | { kind: 'note'; message: string };

/** What a task is handed besides its routine. */
export interface TaskContext {
  /** From 0 to 2^32 - 1. */
  seed: number;
  /** Where builds are kept. */
  cacheRoot: string;
  /** On abort, a task returns what it has found, marked `interrupted`. If it has nothing yet, it may throw. */
  signal: AbortSignal;
  /** Cheap enough to call once a batch. */
  onProgress(event: Progress): void;
  /** The CPU, the architecture and the version are filled in already; compiler and flags come from the routines. */
  recordEnvironment(environment: Partial<Environment>): void;
}

/** Answers one question about one routine. A LongpoleError that it throws becomes that routine's `error`. */
export type Task = (routine: Routine, context: TaskContext) => Promise<RoutineResult>;

export type DoctorOptions = Pick<Routine, 'clock' | 'cpu'> & TaskContext;

/** What `doctor` adds to a result, besides the environment that it records. */
export type Diagnosis = Pick<Result, 'noise' | 'checks'>;
