import type { Cycles, Finding, MeasuredCase, RoutineResult } from '../../result/schema.js';
import type { Subject } from '../../subject/subject.js';
import { LongpoleError } from '../../support/errors.js';
import type { Exploration, Guidance } from '../exploration.js';
import type { Routine } from '../options.js';
import type { Workbench } from '../workbench.js';

/** An input that ran on the target. */
export type TargetCase = MeasuredCase & { cycles: Cycles };

/** `faulted` has been logged as a finding. `unmeasured` was skipped by a rig, or came after it failed or was stopped. */
export type Unmeasured = 'rejected' | 'faulted' | 'unmeasured';

/** A routine that is ready to run on a simulated chip or a board, which says what an input costs in its own cycles. */
export interface TargetBench extends Pick<Workbench, 'routine' | 'context' | 'space'> {
  subject: Subject;
  /** What the figures are held against, as in "the simulated ATmega128 at 16 MHz". */
  title: string;
  /** Searches for the routine's goal on its metric, within its budget. */
  explore(guidance: Guidance): Promise<Exploration>;
  /** Runs one input with every check. */
  measure(record: Uint8Array): Promise<TargetCase | Unmeasured>;
  /** The random input of median cost. */
  typical(): Promise<Uint8Array | undefined>;
  /** Each distinct fault so far. With `shrinking`, on the simplest input found to cause it. */
  findings(shrinking: boolean): Promise<Finding[]>;
  /** What else belongs in the result. After an `error`, what was measured before it still stands. */
  remarks(): Pick<RoutineResult, 'error' | 'simulatedCycles'> & { notes: string[] };
}

export function metricOf({ metric }: Routine): 'time' | 'stack' {
  if (metric === 'time' || metric === 'stack') return metric;
  throw new LongpoleError(
    'usage',
    `--metric ${metric} is measured on the host only. A target gives cycles (--metric time) and stack (--metric stack).`,
  );
}

/** The median and the range of a target's readings for one input. */
export function targetCycles(readings: number[], hertz: number | undefined): Cycles {
  const sorted = readings.toSorted((a, b) => a - b);
  const [estimate, low, high] = [sorted[sorted.length >> 1], sorted[0], sorted[sorted.length - 1]];
  const inTime = (cycles: number): number => (cycles * 1e9) / (hertz ?? 1);
  return {
    ...{ unit: 'target-cycles', estimate, low, high, lowestObserved: low, highestObserved: high },
    ...{ interruptsDropped: 0, samples: sorted.length },
    ...(hertz && { nanoseconds: { estimate: inTime(estimate), low: inTime(low), high: inTime(high) } }),
  };
}
