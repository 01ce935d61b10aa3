import type { Result } from '../result/schema.js';

/** A list of numbers, which indentation would spread over a line each. Strings cannot match: they hold no line break. */
const numberList = /\[\n[-+\d.e,\s]+\]/g;

export function json(result: Result): string {
  return `${JSON.stringify(result, null, 2).replace(numberList, (list) => list.replace(/\s+/g, '').replaceAll(',', ', '))}\n`;
}
