// Whether a default search finds what counts cannot see: slow operands, and branches that are hard to predict. Its
// input is timed beside the one with the most steps, and beside a reference that was built from knowledge of the routine.
// Run `npm run build` first.
//   node bench/beyond-counts.js [--seeds 3] [--routines escape,alarms]
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { extent } from 'simple-statistics';
import { measure, search } from '../dist/index.js';
import { Random } from '../dist/space/random.js';
import { scratch } from './scratch.js';

const random = new Random(1);
/** `length` values, made of units drawn at random. */
const mix = (length, ...units) =>
  Array.from({ length }, () => random.pick(units))
    .flat()
    .slice(0, length);

const references = {
  'routines/divisions': { x: new Array(32).fill(String(2n ** 64n - 1n)), y: new Array(32).fill(1) },
  'branchy/alarms': { readings: mix(300, -1, 0, 3850, 4000) },
  'branchy/code_points': { text: mix(512, 65, [0xc2, 0x80], [0xe1, 0x80, 0x80], [0xf1, 0x80, 0x80, 0x80]) },
  'branchy/escape': { in: mix(400, ...Buffer.from('<"\na')) },
  'branchy/interpret': { code: mix(480, [0x10, 1, 0x21], 0x35, [0x48, 1, 1], 0x7e) },
  'branchy/unstuff': { in: mix(600, 1, 2, 3) },
};

const { values: options } = parseArgs({
  options: { seeds: { type: 'string', default: '3' }, routines: { type: 'string' } },
});
const out = scratch();
const rows = {};
for (const [path, reference] of Object.entries(references)) {
  const fn = path.split('/')[1];
  if (options.routines && !options.routines.split(',').includes(fn)) continue;
  const routine = { sources: [fileURLToPath(new URL(`race/${path}.c`, import.meta.url))], fn, out };
  const winnerOf = async (request) => (await search({ ...routine, ...request })).routines[0].best.input;
  const cases = [reference, await winnerOf({ metric: 'steps', budget: '1s', seed: 1 })];
  for (let seed = 1; seed <= Number(options.seeds); seed++) cases.push(await winnerOf({ seed }));
  const [measured] = (await measure({ ...routine, cases })).routines;
  const [ofReference, ofMostSteps, ...found] = measured.cases.map(({ cycles }) => cycles.estimate);
  const rangeOver = (ticks) =>
    extent(found)
      .map((each) => (each / ticks).toFixed(2))
      .join(' to ');
  rows[fn] = { 'times the reference': rangeOver(ofReference), 'times the most steps': rangeOver(ofMostSteps) };
}
console.table(rows);
