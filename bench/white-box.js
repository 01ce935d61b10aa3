// What white-box fitness gains over black-box fitness, on the same seeds and the same number of evaluations.
//   node bench/white-box.js [--metric steps|time] [--goal worst|best] [--evals 3000] [--seeds 10] [--strategy auto]
// A ratio above 1 means that white-box fitness found the dearer input. Times are measured side by side afterwards.

import { readdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { geometricMean } from 'simple-statistics';
import { measure, search } from '../dist/index.js';
import { scratch } from './scratch.js';

const text = (fallback) => ({ type: 'string', default: fallback });
const { values } = parseArgs({
  options: {
    metric: text('steps'),
    goal: text('worst'),
    evals: text('3000'),
    seeds: text('10'),
    strategy: text('auto'),
    routines: text(''),
  },
});
const { seeds, routines, ...settings } = values;
const out = scratch();
const folder = fileURLToPath(new URL('race/routines', import.meta.url));
const names = routines ? routines.split(',') : readdirSync(folder).map((file) => basename(file, '.c'));

/** The costs of two results' inputs, and whether they can be told apart. */
async function compared(routine, bests) {
  if (settings.metric === 'steps')
    return { costs: bests.map(({ steps }) => steps), differ: bests[0].steps !== bests[1].steps };
  const cases = bests.map((_, index) => join(out, `${index}.json`));
  for (const [index, file] of cases.entries()) writeFileSync(file, JSON.stringify(bests[index].input));
  const [{ cases: measured }] = (await measure({ ...routine, goal: settings.goal, cases })).routines;
  const [black, white = black] = measured;
  return { costs: [black, white].map(({ cycles }) => cycles.estimate), differ: black.rank !== white.rank };
}

const rows = [];
for (const fn of names) {
  const routine = { sources: [join(folder, `${fn}.c`)], fn, out };
  const row = { routine: fn, ratio: 1, dearer: 0, same: 0, cheaper: 0 };
  const ratios = [];
  for (let seed = 1; seed <= Number(seeds); seed++) {
    const best = async (whiteBox) =>
      (await search({ ...routine, ...settings, seed, 'white-box': whiteBox })).routines[0].best;
    const { costs, differ } = await compared(routine, [await best(false), await best(true)]);
    ratios.push(Math.max(1, costs[1]) / Math.max(1, costs[0]));
    row[differ ? (costs[1] > costs[0] ? 'dearer' : 'cheaper') : 'same']++;
  }
  rows.push({ ...row, ratio: Number(geometricMean(ratios).toFixed(3)) });
}
console.table(rows);
console.log(`Geometric mean of the ratios: ${geometricMean(rows.map(({ ratio }) => ratio)).toFixed(3)}`);
