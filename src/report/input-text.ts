import type { Json } from '../support/json.js';
import { counted } from '../support/units.js';
import { printable } from './printable.js';

const mostLines = 12;
const shortestRun = 4;
const mostLinesForOne = 4;

/** Equal neighbours are written once, as `0 ×12`. */
export function runsOf(items: string[]): string[] {
  const parts: string[] = [];
  for (let start = 0, end = 0; start < items.length; start = end) {
    while (items[end] === items[start]) end++;
    if (end - start >= shortestRun) parts.push(`${items[start]} ×${end - start}`);
    else parts.push(...items.slice(start, end));
  }
  return parts;
}

/** As many parts from the front as fit in `room`, and the last one if that fits too. */
function elided(parts: string[], room: number): string {
  const last = parts.length > 1 && parts[parts.length - 1].length < room / 3 ? parts.slice(-1) : [];
  const front: string[] = [];
  let used = last.join('').length + 3;
  for (const part of parts.slice(0, parts.length - last.length)) {
    used += part.length + 2;
    if (used > room) break;
    front.push(part);
  }
  if (front.length === 0) front.push(parts[0].slice(0, Math.max(0, room - last.join(', ').length - 5)));
  return [...front, '…', ...last].join(', ');
}

function whole(value: Json): string {
  if (Array.isArray(value)) return `[${runsOf(value.map(whole)).join(', ')}]`;
  if (typeof value !== 'object' || value === null) return printable(JSON.stringify(value));
  return `{ ${fieldsOf(value).join(', ')} }`;
}

function fieldsOf(value: { [key: string]: Json }): string[] {
  return Object.entries(value).map(([name, field]) => `${printable(name)}: ${whole(field)}`);
}

/** A value on one line of about `room` characters. The saved result has all of it. */
export function compact(value: Json, room: number): string {
  const text = whole(value);
  if (text.length <= room) return text;
  if (typeof value === 'object' && value !== null && !Array.isArray(value))
    return `{ ${elided(fieldsOf(value), room - 4)} }`;
  if (typeof value === 'string') {
    const size = ` (${counted(value.length, 'character')})`;
    return `${text.slice(0, Math.max(8, room - size.length - 1))}…${size}`;
  }
  if (!Array.isArray(value)) return text;
  const size = ` (${counted(value.length, 'element')})`;
  return `[${elided(runsOf(value.map(whole)), room - size.length - 2)}]${size}`;
}

/** Breaks after commas, with later lines set under the value. */
function wrapped(label: string, value: Json, columns: number, lineCount: number): string[] {
  const room = columns - label.length - 1;
  for (let length = typeof value === 'string' ? room : room * lineCount; ; length -= Math.ceil(room / 4)) {
    const lines: string[] = [];
    for (const part of compact(value, Math.max(length, room)).split(/(?<=,) /)) {
      if (lines.length > 0 && lines[lines.length - 1].length + part.length < room)
        lines[lines.length - 1] += ` ${part}`;
      else lines.push(part);
    }
    if (lines.length > lineCount && length > room) continue;
    return lines.map((line, index) => `${index === 0 ? label : ' '.repeat(label.length)} ${line}`);
  }
}

/** An input as a line or a few for each variable, or for each call with `dearest` marked. */
export function inputLines(input: Json, columns: number, dearest?: number): string[] {
  const labelled: [string, Json][] = Array.isArray(input)
    ? input.map((call, index) => [`call ${index + 1}${index === dearest ? ' (dearest)' : ''}:`, call])
    : Object.entries(input ?? {}).map(([name, value]) => [`${printable(name)} =`, value]);
  if (labelled.length === 0) return ['(no inputs)'];
  const linesForOne = Math.min(mostLinesForOne, Math.ceil(mostLines / labelled.length));
  const lines = ([label, value]: [string, Json]): string[] => wrapped(label, value, columns, linesForOne);
  if (labelled.length <= mostLines) return labelled.flatMap(lines);

  // The calls just before the dearest say most about it.
  const focus = dearest ?? labelled.length - 1;
  const from = Math.max(0, focus - mostLines / 2 + 1);
  const shown = (index: number): boolean => index < mostLines / 2 - 1 || (index >= from && index <= focus);
  return labelled.flatMap((each, index) => {
    if (shown(index)) return lines(each);
    if (!shown(index - 1)) return [];
    return [`… ${(index < from ? from : labelled.length) - index} more`];
  });
}
