import { rect, ruleX, ruleY, text } from '@observablehq/plot';
import type { Cycles, MeasuredCase, RoutineResult } from '../../result/schema.js';
import { figure, grouped, span, time, unitNames } from '../../support/units.js';
import { axis, chart, colours, logAxis } from './chart.js';
import { type Content, html, panel, table } from './markup.js';

interface Row {
  label: string;
  colour: string;
  measured: MeasuredCase;
  cycles: Cycles;
}

const mostRows = 12;
const rowHeight = 52;

function rowsOf(routine: RoutineResult, opposite: RoutineResult | undefined): Row[] {
  const extreme = ({ best, goal = 'worst' }: RoutineResult) => [goal, colours[goal], best] as const;
  const cases = (routine.cases ?? []).map(
    (each, index) =>
      [`case ${index + 1}`, each.rank === 1 ? colours[routine.goal ?? 'worst'] : colours.typical, each] as const,
  );
  const rows = [
    extreme(routine),
    ['typical', colours.typical, routine.typical] as const,
    ...(opposite ? [extreme(opposite)] : []),
  ];
  if (routine.goal === 'best') rows.reverse();
  return [...rows, ...cases].flatMap(([label, colour, measured]) =>
    measured?.cycles ? [{ label, colour, measured, cycles: measured.cycles }] : [],
  );
}

/** A result without a histogram, such as a simulated chip's, is drawn as a bar up to its highest time. */
function binsOf({ histogram, highestObserved }: Cycles): { from: number; to: number; share: number }[] {
  if (!histogram) return [{ from: 0, to: highestObserved, share: 0.6 }];
  const { from, width, counts } = histogram;
  const tallest = Math.max(...counts);
  return counts.flatMap((count, bin) =>
    count > 0
      ? [
          {
            from: Math.max(0, from + bin * width),
            to: Math.max(0, from + (bin + 1) * width),
            share: Math.max(0.03, count / tallest),
          },
        ]
      : [],
  );
}

function ridges(rows: Row[]): Content {
  const placed = rows.map((row, index) => ({ ...row, floor: rows.length - 1 - index, mean: row.cycles.estimate }));
  const bins = placed.flatMap(({ cycles, colour, floor }) =>
    binsOf(cycles).map((bin) => ({ ...bin, colour, floor, top: floor + 0.62 * bin.share })),
  );
  const highest = Math.max(1, ...bins.map(({ to }) => to));
  const lowest = Math.min(...bins.map(({ from }) => from));
  const isLog = lowest >= 1 && highest > 30 * lowest;
  const unit = unitNames[rows[0].cycles.unit];
  return chart('Distribution of times', {
    width: 680,
    height: 44 + Math.max(90, rowHeight * rows.length),
    marginLeft: 56,
    marginTop: 8,
    x: {
      ...axis,
      grid: true,
      ...(isLog ? logAxis(unit, [lowest, highest]) : { domain: [0, highest], nice: true, label: unit }),
    },
    y: { axis: null, domain: [0, rows.length] },
    color: { type: 'identity' },
    marks: [
      ruleY(placed, { y: 'floor', strokeOpacity: 0.35 }),
      rect(bins, { x1: 'from', x2: 'to', y1: 'floor', y2: 'top', fill: 'colour', fillOpacity: 0.85, inset: -0.15 }),
      ruleX(placed, { x: 'mean', y1: 'floor', y2: ({ floor }) => floor + 0.7, stroke: colours.ink }),
      text(placed, { x: 'mean', y: ({ floor }) => floor + 0.82, text: ({ mean }) => figure(mean), fill: colours.ink }),
      text(placed, {
        y: ({ floor }) => floor + 0.2,
        text: 'label',
        frameAnchor: 'left',
        textAnchor: 'end',
        dx: -8,
        fontWeight: 600,
      }),
    ],
  });
}

function statesTable(rows: Row[]): Content {
  const stated = rows.flatMap(({ label, measured: { states } }) => (states ? [{ label, states }] : []));
  const cell = (cycles: Cycles): Content =>
    html`<span title="95% interval: ${span(cycles)}${cycles.nanoseconds && `; ${time(cycles.nanoseconds.estimate)}`}">${figure(cycles.estimate)}</span>`;
  const lines = stated.map(({ label, states }) => [
    label,
    cell(states.warm),
    cell(states.untrained),
    cell(states.cold),
  ]);
  return lines.length > 0 && table([unitNames[rows[0].cycles.unit], 'warm', 'untrained', 'cold caches'], lines, 'lrrr');
}

/** `opposite` is a search of the same routine for the other goal. */
export function distributionsPanel(routine: RoutineResult, opposite?: RoutineResult): Content {
  const all = rowsOf(routine, opposite);
  const rows = all.slice(0, mostRows);
  // These samples are of one placement, and would contradict the average that the verdict rests on.
  if (rows.length === 0 || routine.change?.timing) return undefined;
  const { state } = rows[0].cycles;
  const own = rows.filter(({ measured }) => measured !== opposite?.best);
  const samples = own.reduce((sum, { cycles }) => sum + cycles.samples, 0);
  const other = opposite?.best?.cycles;
  const caption = [
    state
      ? `${grouped(samples)} ${(own[0] ?? rows[0]).cycles.state} samples, without interrupts. A line marks each mean.`
      : 'Cycles on the target.',
    other &&
      ` The ${opposite?.goal} case is from another run${other.state ? `, ${other.state}; a machine's speed drifts between runs` : ''}.`,
    all.length > rows.length && ` These are the first ${rows.length} of ${all.length} cases.`,
  ];
  return panel('Time of one call', html`<div class="beside">${ridges(rows)}${statesTable(rows)}</div>`, {
    caption,
    wide: true,
  });
}
