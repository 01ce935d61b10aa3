import type { Result, RoutineResult } from '../result/schema.js';
import { shortfallOf } from '../result/shards.js';
import { counted, figure, grouped, unitNames } from '../support/units.js';
import { environmentLines } from './environment-text.js';
import { type Outcome, outcomeOf, plainText } from './outcome.js';
import { printable } from './printable.js';
import { changeText, worstText } from './regress-text.js';

/** GitHub drops a step's summary that is over 1 MiB. */
const mostBytes = 1_000_000;
/** In the order of the table. */
const marks: Record<Outcome, string> = { finding: '❌', error: '⛔', interrupted: '⛔', undecided: '❔', passed: '✅' };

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

function statusText(routine: RoutineResult): string {
  const { findings, verdict, accepted } = routine;
  const outcome = outcomeOf(routine);
  if (outcome === 'finding')
    return [...new Set(findings.map(({ kind }) => (kind === 'regression' ? 'regressed' : kind)))].join(', ');
  if (outcome === 'error') return 'could not run';
  return outcome === 'passed' ? (verdict ?? (accepted ? 'accepted' : 'no findings')) : outcome;
}

function costText({ change, best, metric }: RoutineResult): string {
  if (change?.worst) return worstText(change);
  const bytes = metric === 'stack' ? best?.stackBytes : metric === 'heap' ? best?.heapBytes : undefined;
  if (bytes !== undefined) return `${grouped(bytes)} bytes`;
  if (best?.cycles && metric !== 'steps') return `${figure(best.cycles.estimate)} ${unitNames[best.cycles.unit]}`;
  return best?.steps === undefined ? '' : counted(best.steps, 'step');
}

function tableOf(routines: RoutineResult[]): string {
  const compared = routines.some(({ verdict }) => verdict);
  const rows = routines.map((routine) => [
    cell(routine.name),
    `${marks[outcomeOf(routine)]} ${statusText(routine)}`,
    cell(costText(routine)),
    ...(compared ? [changeText(routine)] : []),
  ]);
  const header = ['Routine', 'Result', 'Cost', ...(compared ? ['Change'] : [])];
  return [header, header.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n');
}

/** A table of the routines, those that need attention first, and then the details. */
export function markdown(result: Result): string {
  const order = Object.keys(marks);
  const routines = result.routines.toSorted((a, b) => order.indexOf(outcomeOf(a)) - order.indexOf(outcomeOf(b)));
  const shortfall = shortfallOf(result);
  const seed = result.seed === undefined ? [] : [`Seed:  ${result.seed}`];
  const parts = [
    `## ${code(`longpole ${result.command}`)}`,
    ...(shortfall ? [`${marks.error} **${shortfall}**`] : []),
    ...(routines.length > 0 ? [tableOf(routines)] : []),
    block([...environmentLines(result.environment), ...seed].join('\n')),
  ];
  let bytes = Buffer.byteLength(parts.join('\n\n'));
  for (const [index, routine] of routines.entries()) {
    const isNews = outcomeOf(routine) !== 'passed' || routine.change?.discovery;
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
