import { printableLines } from '../printable.js';

/** Text that is already HTML. Any plain string is users' text, and is escaped on its way in. */
export class Markup {
  constructor(readonly source: string) {}
}

export type Content = Markup | string | number | false | null | undefined | readonly Content[];

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (Array.isArray(content)) return content.map(sourceOf).join('');
  if (!content && content !== 0) return '';
  return printableLines(String(content))
    .join('\n')
    .replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function html(parts: TemplateStringsArray, ...contents: Content[]): Markup {
  return new Markup(parts.map((part, index) => part + sourceOf(contents[index])).join(''));
}

export type Tone = 'good' | 'bad' | 'doubt' | 'plain';

export const badge = (text: string, tone: Tone): Markup => html`<span class="badge ${tone}">${text}</span>`;

/** A `wide` panel has a row to itself. */
export function panel(
  title: string,
  body: Content,
  { caption, wide }: { caption?: Content; wide?: boolean } = {},
): Markup {
  return html`<figure class="panel${wide && ' wide'}"><h3>${title}</h3>${body}${caption && html`<figcaption>${caption}</figcaption>`}</figure>\n`;
}

/** `alignment` has an `l` or an `r` for each column. A column with nothing in it is left out. */
export function table(heading: string[], rows: Content[][], alignment: string): Markup {
  const columns = [...heading.keys()].filter((column) => rows.some((row) => sourceOf(row[column]) !== ''));
  const titles = columns.map((column) => html`<th class="${alignment[column]}">${heading[column]}</th>`);
  const lines = rows.map(
    (row) => html`<tr>${columns.map((column) => html`<td class="${alignment[column]}">${row[column]}</td>`)}</tr>\n`,
  );
  return html`<div class="scroll"><table><thead><tr>${titles}</tr></thead><tbody>${lines}</tbody></table></div>`;
}

/** A bar filled to `share`, with a mark at `limit`. Both are from 0 to 1. */
export function meter(share: number, tone: Tone | 'worst' = 'worst', limit?: number): Markup {
  const percent = (value: number): string => (100 * Math.min(1, Math.max(0, value || 0))).toFixed(1);
  const mark = limit !== undefined && html`<b style="left:${percent(limit)}%"></b>`;
  return html`<span class="meter ${tone}"><i style="width:${percent(share)}%"></i>${mark}</span>`;
}

export const code = (text: Content): Markup => html`<code>${text}</code>`;

/** Small print under a cell's text. */
export const aside = (text: string): Content => text && html`<small class="aside">${text}</small>`;
