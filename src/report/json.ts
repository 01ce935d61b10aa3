import type { Result } from '../result/schema.js';

/** Where a list of numbers stood. Strings cannot match: they hold no line break. */
const placeholder = /\[\n\s*(\d+)\n\s*\]/g;

/** Indented, but for lists of numbers, which would take a line for each. */
export function json(result: Result): string {
  const lists: string[] = [];
  const setAside = (_: string, value: unknown): unknown =>
    Array.isArray(value) && value.length > 0 && value.every(Number.isFinite)
      ? [lists.push(`[${value.join(', ')}]`) - 1]
      : value;
  return `${JSON.stringify(result, setAside, 2).replace(placeholder, (_, index) => lists[index])}\n`;
}
