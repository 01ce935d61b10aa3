// Whether a default search ever reports an input that is measurably faster than the one with the most steps. Run
// `npm run build` first. Arguments name race routines.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { measure, search } from '../dist/index.js';
import { scratch } from './scratch.js';

const cwd = scratch();
const all = [
  'sort_bytes',
  'sort_words',
  'quicksort',
  'hash_insert',
  'gcd',
  'substring',
  'packet',
  'tree_insert',
  'wildcard',
];
const rows = {};
for (const fn of process.argv.length > 2 ? process.argv.slice(2) : all) {
  const routine = { cwd, fn, sources: [fileURLToPath(new URL(`race/routines/${fn}.c`, import.meta.url))] };
  const inputs = [];
  for (const metric of ['time', 'steps'])
    inputs.push((await search({ ...routine, metric, seed: 1 })).routines[0].best.input);
  writeFileSync(join(cwd, 'cases.json'), JSON.stringify(inputs));
  const [byTime, bySteps] = (await measure({ ...routine, cases: ['cases.json'] })).routines[0].cases;
  rows[fn] = {
    'steps, as a share of the most': (byTime.steps / bySteps.steps).toFixed(2),
    'time, as a share of theirs': (byTime.cycles.estimate / bySteps.cycles.estimate).toFixed(2),
    'measurably faster': byTime.rank > bySteps.rank,
  };
}
console.table(rows);
