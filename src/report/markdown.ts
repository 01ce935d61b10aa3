import type { Result, RoutineResult } from '../result/schema.js';
import { shortfallOf } from '../result/shards.js';
import { type Outcome, outcomeOf } from '../result/status.js';
import { counted } from '../support/units.js';
import { printable } from './printable.js';
import { changeText } from './regress-text.js';
import { plainText } from './routine-text.js';
import { answerText, byAttention, hasSlowPath, statusWords } from './summary.js';
import { plainStyle } from './terminal.js';
import { closingText } from './text.js';

/** GitHub drops a step's summary that is over 1 MiB. */
const mostBytes = 1_000_000;
const marks: Record<Outcome, string> = { finding: '❌', failed: '⛔', interrupted: '⛔', undecided: '❔', clean: '✅' };

/** More backticks than `text` has in a row. */
function fenceFor(text: string, least: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length + 1), least));
}

/** Inside code, nothing is markup, a link or a mention. */
function code(text: string): string {
  const fence = fenceFor(text, 1);
  return text === '' ? '' : `${fence} ${printable(text)} ${fence}`;
}

const cell = (text: string): string => code(text).replaceAll('|', '\\|');
const block = (text: string): string => `${fenceFor(text, 3)}text\n${text}\n${fenceFor(text, 3)}`;

function markOf(routine: RoutineResult): string {
  const outcome = outcomeOf(routine);
  return outcome === 'clean' && hasSlowPath(routine) ? '⚠️' : marks[outcome];
}

function tableOf(routines: RoutineResult[]): string {
  const compared = routines.some(({ verdict }) => verdict);
  const rows = routines.map((routine) => [
    cell(routine.name),
    `${markOf(routine)} ${statusWords(routine).join(', ')}`,
    cell(answerText(routine)),
    ...(compared ? [changeText(routine)] : []),
  ]);
  const header = ['Routine', 'Result', 'Found', ...(compared ? ['Change'] : [])];
  return [header, header.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n');
}

/** A table of the routines, those that need attention first, and then the details. */
export function markdown(result: Result): string {
  const routines = result.routines.toSorted(byAttention);
  const shortfall = shortfallOf(result);
  const parts = [
    `## ${code(`longpole ${result.command}`)}`,
    ...(shortfall ? [`${marks.failed} **${shortfall}**`] : []),
    ...(routines.length > 0 ? [tableOf(routines)] : []),
    block(closingText(result, plainStyle).trimEnd()),
  ];
  let bytes = Buffer.byteLength(parts.join('\n\n'));
  for (const [index, routine] of routines.entries()) {
    const isNews = routines.length === 1 || markOf(routine) !== marks.clean || routine.change?.discovery;
    const summary = printable(routine.name).replace(/[^\w ]/gu, (character) => `&#${character.codePointAt(0)};`);
    const details = `<details${isNews ? ' open' : ''}><summary><code>${summary}</code></summary>\n\n${block(plainText(routine))}\n\n</details>`;
    bytes += Buffer.byteLength(details) + 2;
    parts.push(
      bytes <= mostBytes ? details : `The details of ${counted(routines.length - index, 'routine')} do not fit here.`,
    );
    if (bytes > mostBytes) break;
  }
  return `${parts.join('\n\n')}\n`;
}
