import type { Cycles, MeasuredCase, RoutineResult } from '../../result/schema.js';
import { figure, time, unitNames } from '../../support/units.js';

export interface Amount {
  value: number;
  unit: string;
}

export const unitName = (unit: string): string =>
  Object.hasOwn(unitNames, unit) ? unitNames[unit as Cycles['unit']] : unit;

export const amountText = ({ value, unit }: Amount): string =>
  unit === 'ns' ? time(value) : `${figure(value)} ${unit}`;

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
