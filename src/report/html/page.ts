import type { Result, RoutineResult } from '../../result/schema.js';
import { counted } from '../../support/units.js';
import { outcomeOf } from '../outcome.js';
import { changeText } from '../regress-text.js';
import { placeOf } from '../routine-text.js';
import { closingText, text } from '../text.js';
import { amountOf, amountText } from './amounts.js';
import { type Content, code, html, meter, panel, table } from './markup.js';
import { outcomeBadge, routineSection } from './routine.js';
import { style } from './style.js';
import { ratioOf, ratioText } from './tiles.js';

const plain = { colour: false, columns: 110 };

/** Should any text escape its escaping, it still can neither run nor fetch. */
const policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

function oppositeOf(routine: RoutineResult, all: RoutineResult[]): RoutineResult | undefined {
  const unit = routine.best?.cycles?.unit;
  const isSame = ({ name, location, best }: RoutineResult): boolean =>
    name === routine.name && location?.file === routine.location?.file && best?.cycles?.unit === unit;
  return unit && all.findLast((other) => other.goal !== routine.goal && isSame(other));
}

/** Those that need attention come first. */
function overview(routines: RoutineResult[]): Content {
  const widest = Math.max(2, ...routines.map((routine) => ratioOf(routine) ?? 0));
  const isClean = (routine: RoutineResult): number => Number(outcomeOf(routine) === 'passed');
  const rows = [...routines.entries()]
    .sort(([, a], [, b]) => isClean(a) - isClean(b))
    .map(([index, routine]) => {
      const [best, usual, ratio] = [
        amountOf(routine.best, routine),
        amountOf(routine.typical, routine),
        ratioOf(routine),
      ];
      return [
        html`<a href="#routine-${index + 1}">${code(routine.name)}</a>`,
        html`<span class="soft">${placeOf(routine.location)}</span>`,
        outcomeBadge(routine),
        changeText(routine),
        best && [routine.goal === 'best' && html`<span class="soft">best </span>`, amountText(best)],
        usual && amountText(usual),
        ratio !== undefined && ratioText(ratio),
        ratio !== undefined && meter(Math.log(ratio) / Math.log(widest)),
      ];
    });
  const heading = ['', '', '', 'change', 'worst found', 'typical', 'ratio', 'log scale'];
  return html`<section>${panel(counted(routines.length, 'routine'), table(heading, rows, 'lllrrrrl'), { wide: true })}</section>\n`;
}

/** One page with no script, and nothing to fetch. */
export async function page(result: Result): Promise<string> {
  const { command, routines, environment } = result;
  const isText = command === 'doctor' || command === 'inspect';
  const subject =
    routines.length === 1
      ? routines[0].name
      : routines.length > 0
        ? counted(routines.length, 'routine')
        : 'this machine';
  const body = isText
    ? html`<section class="panel"><pre>${await text(result, plain)}</pre></section>`
    : [
        routines.length > 1 && overview(routines),
        routines.map((routine, index) => routineSection(routine, index, oppositeOf(routine, routines))),
      ];
  const footer = `${closingText(result, plain)}A search finds inputs, so a worst case here is the highest observed, not a proved bound.`;
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>${subject} · longpole ${command}</title>
<style>${style}</style>
</head>
<body>
<header><h1><b>longpole</b> ${command}</h1><small class="soft">${environment.cpu} · longpole ${environment.longpole}</small></header>
<main>
${body}</main>
${!isText && html`<footer>${footer}</footer>`}
</body>
</html>
`.source;
}
