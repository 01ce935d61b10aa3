// Whether a default search finds what counts cannot see: its input, timed beside the largest dividends over the
// smallest divisors. Run `npm run build` first. An argument gives the number of seeds.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { measure, search } from '../../dist/index.js';
import { scratch } from '../scratch.js';

const out = scratch();
const routine = { sources: [fileURLToPath(new URL('routines/divisions.c', import.meta.url))], fn: 'divisions', out };
const reference = { x: new Array(32).fill(String(2n ** 64n - 1n)), y: new Array(32).fill(1) };

for (let seed = 1; seed <= Number(process.argv[2] ?? 5); seed++) {
  const [{ best }] = (await search({ ...routine, seed })).routines;
  const cases = Object.entries({ found: best.input, reference }).map(([name, input]) => {
    writeFileSync(join(out, `${name}.json`), JSON.stringify(input));
    return join(out, `${name}.json`);
  });
  const [measured] = (await measure({ ...routine, cases })).routines;
  const ticks = (name) => measured.cases.find(({ origin }) => origin.includes(`${name}.json`)).cycles.estimate;
  console.log(`seed ${seed}: ${((100 * ticks('found')) / ticks('reference')).toFixed(1)}% of the reference's time`);
}
