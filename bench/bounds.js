// How soon `bounds` breaks a bound that only a searched input breaks, and whether it ever breaks a true one.
//   node bench/bounds.js [--seeds 10] [--true-seeds 50]

import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { median } from 'simple-statistics';
import { bounds } from '../dist/index.js';
import { scratch } from './scratch.js';

const { values } = parseArgs({
  options: { seeds: { type: 'string', default: '10' }, 'true-seeds': { type: 'string', default: '50' } },
});
const out = scratch();
const targetSeconds = 5;

/** Each routine's results over the seeds, by its name. */
async function overSeeds(file, seeds, options) {
  const config = fileURLToPath(new URL(`../subjects/bounds/${file}`, import.meta.url));
  const runs = new Map();
  for (let seed = 1; seed <= Number(seeds); seed++) {
    for (const routine of (await bounds({ config, out, seed, ...options })).routines) {
      if (routine.error) throw new Error(routine.error.message);
      runs.set(routine.name, [...(runs.get(routine.name) ?? []), routine]);
    }
  }
  return runs;
}

const breakOf = (routine) => routine.bounds.find(({ status }) => status === 'broken');
const share = (runs, test) => `${runs.filter(test).length}/${runs.length}`;

const searched = await overSeeds('mistaken.yaml', values.seeds, { budget: targetSeconds });
const drawn = await overSeeds('mistaken.yaml', values.seeds, { evals: 100_000, strategy: 'random' });
console.log(`Mistaken bounds, with a budget of ${targetSeconds} s:`);
console.table(
  [...searched].map(([routine, runs]) => {
    const seconds = runs.map((run) => breakOf(run)?.brokenAfter.seconds ?? Infinity);
    return {
      routine,
      broken: share(runs, breakOf),
      'median s': Number(median(seconds).toFixed(3)),
      'slowest s': Number(Math.max(...seconds).toFixed(3)),
      'by 100,000 random inputs': share(drawn.get(routine), breakOf),
    };
  }),
);

const sound = await overSeeds('longpole.yaml', values['true-seeds'], { evals: 30_000 });
console.log('True bounds, with 30,000 evaluations:');
console.table(
  [...sound].map(([routine, runs]) => ({
    routine,
    'called broken': share(runs, breakOf),
    'all reached exactly': share(runs, (run) => run.bounds.every(({ status }) => status === 'tight')),
  })),
);
process.exitCode = [...sound.values()].flat().some(breakOf) || ![...searched.values()].flat().every(breakOf) ? 1 : 0;
