import type { Result } from '../result/schema.js';
import { counted } from '../support/units.js';
import { overallLines } from './comparison-text.js';
import { diagnosisLines, environmentLines } from './environment-text.js';
import { printable } from './printable.js';
import { routineText } from './routine-text.js';
import { paintOf, type TextStyle } from './terminal.js';

function tally({ routines }: Result): string[] {
  if (routines.length < 2) return [];
  const groups = [
    ['findings in', routines.filter(({ findings }) => findings.length > 0)],
    ['could not run', routines.filter(({ error }) => error)],
    ['undecided on', routines.filter(({ undecided }) => undecided)],
    ['cut short', routines.filter(({ interrupted }) => interrupted)],
  ] as const;
  const parts = groups.flatMap(([label, members]) =>
    members.length > 0 ? [`${label} ${members.map(({ name }) => printable(name)).join(', ')}`] : [],
  );
  return [`${counted(routines.length, 'routine')}: ${parts.join('; ') || 'no findings'}.`];
}

/** What follows the routines, or stands alone for `doctor`. */
export function closingText(result: Result, style: TextStyle): string {
  if (result.command === 'doctor') return `${diagnosisLines(result, style).join('\n')}\n`;
  const builds = result.routines.flatMap(({ compiler, flags = [] }) =>
    compiler ? [[compiler, ...flags].join(' ')] : [],
  );
  const build = new Set(builds).size === 1 ? [`Build: ${printable(builds[0])}`] : [];
  const details = [...environmentLines(result.environment), ...build];
  if (result.seed !== undefined) details.push(`Seed:  ${result.seed}`);
  return [...overallLines(result, style), ...tally(result), ...details.map(paintOf(style).dim)]
    .map((line) => `${line}\n`)
    .join('');
}

export async function text(result: Result, style: TextStyle): Promise<string> {
  if (result.command === 'inspect') return (await import('./inspect-text.js')).inspectText(result);
  return result.routines.map((routine) => routineText(routine, style)).join('') + closingText(result, style);
}
