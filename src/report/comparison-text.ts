import type { Comparison } from '../result/comparison.js';
import type { Result } from '../result/schema.js';
import { counted, duration, figure, grouped } from '../support/units.js';
import { printable } from './printable.js';
import { indented, paintOf, type TextStyle, table } from './terminal.js';

const level = 0.05;

function labelled(heading: string[], rows: string[][], style: TextStyle): string[] {
  return indented(table([heading.map(paintOf(style).dim), ...rows], `l${'r'.repeat(heading.length - 1)}`));
}

export function verdictOf({ better, worse, effect, p }: Comparison['pairs'][number]): string[] {
  const [a, b] = [printable(better), printable(worse)];
  const chance = p < 0.001 ? 'p < 0.001' : `p = ${p.toFixed(3)}`;
  return [p < level ? `${a} beats ${b}` : `${a} and ${b} were not told apart`, `A = ${effect.toFixed(2)}`, chance];
}

/** The best first. */
export function byScore({ strategies }: Comparison): Comparison['strategies'] {
  return strategies.toSorted((a, b) => b.aggregate.share - a.aggregate.share);
}

export function comparisonLines(comparison: Comparison, style: TextStyle): string[] {
  const { unit, target, weights, pairs } = comparison;
  const ranked = byScore(comparison);
  const measured = ranked.map(({ strategy, indicators, bestCost, runs }) => [
    printable(strategy),
    `${runs.filter(({ success }) => success).length}/${runs.length}`,
    grouped(indicators.evaluations),
    indicators.efficiency === 0 ? '0' : indicators.efficiency.toPrecision(2),
    duration(indicators.duration),
    bestCost === null ? 'none' : figure(indicators.cost),
    bestCost === null ? 'none' : figure(bestCost),
  ]);
  const weighed = Object.keys(weights).filter((name) => weights[name] > 0);
  const both = (share: number, range: number): string => `${share.toFixed(2)} / ${range.toFixed(2)}`;
  const scores = ranked.map(({ strategy, aggregate, normalised: { share, range } }) => [
    printable(strategy),
    paintOf(style).bold(both(aggregate.share, aggregate.range)),
    ...weighed.map((name) => both(share[name], range[name])),
  ]);
  return [
    `${counted(ranked[0].runs.length, 'run')} of each strategy; a success reaches ${figure(target)} ${printable(unit)}:`,
    ...labelled(['', 'success', 'evaluations', 'efficiency', 'duration', 'median cost', 'best cost'], measured, style),
    '',
    'Scores as share / range, 1 being the best:',
    ...labelled(
      ['', 'aggregate', ...weighed.map(printable)],
      [['weight', '', ...weighed.map((name) => weights[name].toFixed(2))].map(paintOf(style).dim), ...scores],
      style,
    ),
    '',
    "Run against run (A is the chance that the first one's run wins):",
    ...indented(table(pairs.map(verdictOf), 'lll')),
  ];
}

/** Each strategy's mean aggregate over the routines on which all of them ran. */
export function overallLines({ routines }: Result, style: TextStyle): string[] {
  const comparisons = routines.flatMap(({ comparison }) => (comparison ? [comparison.strategies] : []));
  const namesOf = (strategies: Comparison['strategies']): string => strategies.map(({ strategy }) => strategy).join();
  const alike = comparisons.filter((each) => namesOf(each) === namesOf(comparisons[0]));
  if (alike.length < 2) return [];
  const meanOf = (index: number, how: 'share' | 'range'): number =>
    alike.reduce((sum, each) => sum + each[index].aggregate[how], 0) / alike.length;
  const rows = alike[0]
    .map(({ strategy }, index) => ({ strategy, share: meanOf(index, 'share'), range: meanOf(index, 'range') }))
    .sort((a, b) => b.share - a.share)
    .map(({ strategy, share, range }) => [printable(strategy), share.toFixed(2), range.toFixed(2)]);
  return [
    `Mean aggregate over ${counted(alike.length, 'routine')}:`,
    ...labelled(['', 'share', 'range'], rows, style),
    '',
  ];
}
