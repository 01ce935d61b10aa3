import type { Change } from '../result/change.js';
import type { Cycles, RoutineResult } from '../result/schema.js';
import type { Json } from '../support/json.js';
import { counted, duration, figure, grouped, percent, unitNames } from '../support/units.js';
import { inputLines } from './input-text.js';
import { printable } from './printable.js';
import { indented, paintOf, type TextStyle, table } from './terminal.js';

const unitName = (unit: string): string => unitNames[unit as Cycles['unit']] ?? printable(unit);
const shortName = (against: string): string => printable(against.replace(/^([\da-f]{10})[\da-f]{30,54}$/, '$1'));

function signed(ratio: number, round = Math.round): string {
  const tenths = round(Number(((ratio - 1) * 1000).toPrecision(12)));
  return `${tenths > 0 ? '+' : ''}${grouped(tenths / 10, 1)}%`;
}

/** The change in the worst case, with its interval rounded outwards. */
export function changeText({ ratio, change }: RoutineResult): string {
  if (!ratio) return '';
  if (change?.identical) return 'same machine code';
  const { estimate, low, high } = ratio;
  return signed(estimate) + (change?.timing ? ` (${signed(low, Math.floor)} to ${signed(high, Math.ceil)})` : '');
}

/** Each version's worst case. */
export function worstText({ worst }: Change): string {
  return worst ? `${figure(worst.old)} → ${figure(worst.new)} ${unitName(worst.unit)}` : '';
}

function timingLines({ timing }: Change, undecided: boolean): string[] {
  if (!timing) return [];
  const { processes, seconds, secondsNeeded } = timing;
  const effort = `Timed side by side in ${grouped(processes)} processes, for ${duration(seconds)}.`;
  if (!undecided) return [effort];
  const remedy =
    secondsNeeded === undefined || secondsNeeded > 3600
      ? 'The change is too near the threshold for more timing to decide it'
      : `--timing-budget ${secondsNeeded}s should decide it`;
  return [effort, `The interval spans the threshold. ${remedy}; --metric steps is exact.`];
}

/** What `regress` decided, or accepted. Its findings follow. */
export function regressLines(routine: RoutineResult, style: TextStyle): string[] {
  const { verdict, change, accepted, best, findings, evaluations, seconds } = routine;
  const { bold, red, green, yellow, dim } = paintOf(style);
  const shown = (title: string, input: Json): string[] => [
    '',
    title,
    ...indented(inputLines(input, style.columns - 4)),
  ];
  const lines: string[] = [];
  if (verdict && change) {
    const paint = { regressed: red, improved: green, unchanged: green, undecided: yellow }[verdict];
    const { widestGap: gap, discovery, lines: grown, against, threshold } = change;
    const figures = [changeText(routine), worstText(change)].filter(Boolean).join(', ');
    const isSlower = findings.some(({ kind }) => kind === 'regression');
    const cause = verdict === 'regressed' && !isSlower ? ' by a new fault' : '';
    lines.push(
      `${bold(paint(verdict))}${cause} since ${shortName(against)}${figures && `: ${figures}`} ${dim(`(threshold ${percent(threshold)})`)}`,
      ...timingLines(change, verdict === 'undecided'),
      `Searched with ${counted(evaluations, 'evaluation')} in ${duration(seconds)}.`,
    );
    if (grown?.length === 0) lines.push('No line runs more often, so the same steps take longer.');
    if (grown?.length) {
      const rows = grown.map((each) => [
        printable(`${each.file}:${each.line}`),
        grouped(each.old),
        '→',
        grouped(each.new),
        dim(printable(each.text)),
      ]);
      lines.push('', 'Lines whose steps grew:', ...indented(table(rows, 'lrlrl')));
    }
    if (best && !isSlower) lines.push(...shown('Worst input:', best.input));
    if (gap && verdict !== 'regressed' && gap.new > gap.old * 1.5) {
      lines.push(
        ...shown(
          `This input went from ${worstText({ ...change, worst: gap })}, which the worst case does not show:`,
          gap.input,
        ),
      );
    }
    if (discovery) {
      const costs = `${grouped(discovery.cost)} ${unitName(discovery.unit)}, against ${grouped(discovery.storedCost)}`;
      lines.push(
        ...shown(`Discovery: this input costs both versions more than any in the store (${costs}):`, discovery.input),
      );
    }
  }
  if (accepted) {
    const revision = accepted.revision
      ? `at ${shortName(accepted.revision)}`
      : 'outside git, so later runs need --against';
    lines.push(
      '',
      `${bold('Accepted')} ${revision}: ${counted(accepted.inputs, 'input')} in ${printable(accepted.file)}.`,
    );
  }
  return lines;
}
