import type { MeasuredCase } from '../result/schema.js';
import type { Routine } from './options.js';

type Figures = Pick<MeasuredCase, 'cycles' | 'steps' | 'stackBytes' | 'heapBytes'>;

/** What a case costs on a metric, if that was measured. */
export function costIn(
  metric: Routine['metric'],
  { cycles, steps, stackBytes, heapBytes }: Figures,
): number | undefined {
  return { time: cycles?.estimate, steps, stack: stackBytes, heap: heapBytes }[metric];
}
