import { type PlotOptions, plot } from '@observablehq/plot';
import { parseHTML } from 'linkedom';
import { Markup } from './markup.js';

const { document } = parseHTML('<html></html>');

export const colours = {
  worst: 'var(--worst)',
  typical: 'var(--typical)',
  best: 'var(--best)',
  ink: 'var(--ink)',
  bad: 'var(--bad)',
};

/** As 12k and 1.5M. */
function shortFigure(value: number): string {
  const power = Math.max(0, Math.min(4, Math.floor(Math.log10(Math.abs(value) || 1) / 3)));
  return `${Number((value / 1000 ** power).toPrecision(4))}${' kMGT'[power].trim()}`;
}

export const axis = { tickSize: 0, tickPadding: 6, ticks: 5, tickFormat: shortFigure, labelArrow: 'none' } as const;

/** Static SVG in the page's colours. `description` is for screen readers, and must not hold users' text. */
export function chart(description: string, options: PlotOptions): Markup {
  const svg = plot({
    document,
    className: 'chart',
    ariaLabel: description,
    width: 510,
    height: 200,
    marginLeft: 46,
    marginTop: 26,
    marginBottom: 36,
    ...options,
  });
  // Plot repeats its own style, with a white background, in every chart.
  svg.querySelector('style')?.remove();
  svg.setAttribute('role', 'img');
  return new Markup(svg.outerHTML);
}

/** In effect a log scale. On a true one, d3 hides the labels of ticks that it finds too close to a power of ten. */
export const logScale = { type: 'symlog', constant: 1e-6 } as const;

/** A log axis for these values, ruled at powers of ten, and at 2 and 5 between them when there are few. */
export function logAxis(label: string, values: number[]) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const [first, last] = [Math.floor(Math.log10(low)), Math.ceil(Math.log10(high))];
  const multiples = high > 300 * low ? [1] : [1, 2, 5];
  const powers = Array.from({ length: last - first + 1 }, (_, index) => 10 ** (first + index));
  const all = powers.flatMap((power) => multiples.map((multiple) => multiple * power));
  const domain = [
    all.findLast((tick) => tick <= low) ?? low,
    all.find((tick) => tick >= high && tick > low) ?? 10 * high,
  ];
  const ticks = all.filter((tick) => tick >= domain[0] && tick <= domain[1]);
  return { ...axis, ...logScale, domain, ticks, label: `${label} (log scale)` } as const;
}
