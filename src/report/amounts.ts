import type { MeasuredCase, RoutineResult } from '../result/schema.js';
import { amount, unitNames } from '../support/units.js';

interface Amount {
  value: number;
  unit: string;
}

export const amountText = ({ value, unit }: Amount): string => amount(value, unit);

/** What an input costs on the routine's metric. */
export function amountOf(
  measured: MeasuredCase | null | undefined,
  { metric = 'time', objective }: RoutineResult,
): Amount | undefined {
  if (!measured) return undefined;
  const { cycles, steps, stackBytes, heapBytes, cost } = measured;
  const amounts: Record<string, [number | undefined, string]> = {
    time: cycles ? [cycles.estimate, unitNames[cycles.unit]] : [steps, 'steps'],
    steps: [steps, 'steps'],
    stack: [stackBytes, 'bytes'],
    heap: [heapBytes, 'bytes'],
  };
  const [value, unit] = objective ? [cost, objective] : amounts[metric];
  return value === undefined ? undefined : { value, unit };
}
