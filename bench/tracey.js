// Table 6.3 of Tracey's report: in how many of 50 seeds 450 evaluations reach the worst-case and the best-case path.
// Run `npm run build` first.
import { fileURLToPath } from 'node:url';
import Table from 'cli-table3';
import { compare, search } from '../dist/index.js';

const RUNS = 50;
const EVALUATIONS = 450;

/** `exhaustible` has every path of `inputs`, in few enough inputs to try them all. */
const programs = [
  { file: 'tracey/conditional_blocks.c', size: '1,407', inputs: ['temperature=-100..100'] },
  { file: 'tracey/simple_loop.c', size: '10,000', inputs: ['times=1..10000'] },
  { file: 'tracey/iterative_root.c', size: '10,000', inputs: ['n=1..10000'] },
  { file: 'tracey/binary_root.c', size: '10,000', inputs: ['n=1..10000'] },
  { file: 'insertion_sort.c', size: '9.77e16', inputs: ['n=5', 'a[5]=1..2500'], exhaustible: ['n=5', 'a[5]=1..5'] },
];

async function resultOf(command, request) {
  const [routine] = (await command({ metric: 'steps', seed: 1, ...request })).routines;
  if (routine.error) throw new Error(routine.error.message);
  return routine;
}

const table = new Table({
  head: ['Program', 'Inputs', 'Goal', 'Steps', 'auto', 'mean evaluations', 'random', 'mean evaluations'],
  style: { head: [], border: [], compact: true },
});
for (const { file, size, inputs, exhaustible = inputs } of programs) {
  const fn = /(\w+)\.c$/.exec(file)[1];
  const sources = [fileURLToPath(new URL(`../subjects/${file}`, import.meta.url))];
  for (const goal of ['worst', 'best']) {
    const truth = await resultOf(search, { sources, fn, goal, inputs: exhaustible, evals: 20_000 });
    if (!truth.exact) throw new Error(`${fn} was not enumerated`);
    const strategies = ['auto', 'random'];
    const request = { sources, fn, goal, inputs, strategies, runs: RUNS, evals: EVALUATIONS, reach: truth.best.steps };
    const { comparison } = await resultOf(compare, request);
    const cells = strategies.flatMap((name) => {
      const { runs, indicators } = comparison.strategies.find(({ strategy }) => strategy === name);
      return [`${runs.filter(({ success }) => success).length}/${RUNS}`, indicators.evaluations.toFixed(0)];
    });
    table.push([fn, size, goal, truth.best.steps, ...cells]);
  }
}
console.log(`${table}\nA run that fails counts as ${EVALUATIONS} evaluations.`);
