// How surely and how soon solve, falsify and cover reach their goals, beside random search.
// Usage: npm run build && node bench/goals.js [seeds] [falsify] [solve] [puzzles] [paths] [isbn]

import { join } from 'node:path';
import { max, mean, median } from 'simple-statistics';
import { compare } from '../dist/index.js';
import { packageRoot } from '../dist/support/paths.js';
import { scratch } from './scratch.js';

const [runs = 50, ...picked] = process.argv.slice(2);
const out = scratch();
const config = join(packageRoot, 'subjects/goals/longpole.yaml');

const systems = [
  'x > 7 && y == 2 * x && z == x * y',
  'x > 1000 && y == x + 12345 && z == y - 3 * x',
  'x + y == 1000 && x - y == 200',
  'x + y + z == 600 && y == x + 100 && z == y + 100',
  'x > 300 && y == x * x && z == y - 90000 && z % 7 == 0',
  'h > 0 && m == 60 * h + 45 && s == 60 * m + 30 && s > 80000',
  'a > 50 && b == a * a && c == b + a && d == c * 3',
  'n > 100000 && n % 97 == 13 && q == n / 97 && r == n - 97 * q',
  '3 * x + 2 * y == 2026 && 5 * x - y == 1002 && z == x - y',
  'w > 20 && h == 3 * w + 1 && area == w * h && rim == 2 * (w + h)',
  'a < -500 && b == -a && c == a * b && d == c + b && e == d - a',
];
// Here the gap says little about where a solution lies, and the search is unreliable.
const puzzles = ['x > 1 && y > x && x * y == 10403', 'x > 0 && y > x && z > y && x * x + y * y == z * z'];

/** One row for each strategy. Figures are of the runs that succeeded, until they did. */
async function rows(name, request) {
  const { routines } = await compare({ out, runs, seed: 1, strategies: 'auto,random', budget: '60s', ...request });
  return routines[0].comparison.strategies.map(({ strategy, runs: all }) => {
    const won = all.filter(({ success }) => success);
    const of = (figure, key, scale = 1) =>
      won.length > 0 ? Math.round(figure(won.map((run) => run[key] * scale))) : '';
    return {
      name,
      strategy,
      reached: `${won.length}/${all.length}`,
      median: of(median, 'evaluations'),
      mean: of(mean, 'evaluations'),
      most: of(max, 'evaluations'),
      'median ms': of(median, 'seconds', 1000),
      'most ms': of(max, 'seconds', 1000),
    };
  });
}

const example = (name, more) => ({ config, only: [name], ...more });
const paths = { quadratic: [4, 4600], sort3: [7, 1000], triangle: [5, 3700], gcd: [8, 5000] };
const sections = {
  falsify: ['middle', 'bubble_sort'].flatMap((name) => [
    [name, example(name, { task: 'falsify', evals: 2000 })],
    [`${name}, corrected`, example(name, { task: 'falsify', evals: 2000, cflags: '-DCORRECTED' })],
  ]),
  solve: systems.map((condition) => [condition, { condition, evals: 100_000 }]),
  puzzles: puzzles.map((condition) => [condition, { condition, evals: 100_000 }]),
  paths: Object.entries(paths).map(([name, [reach, evals]]) => [name, example(name, { task: 'cover', reach, evals })]),
  isbn: [['isbn_check', example('isbn_check', { task: 'cover', reach: 32, evals: 200_000 })]],
};

for (const [title, section] of Object.entries(sections)) {
  if (picked.length > 0 && !picked.includes(title)) continue;
  const table = [];
  for (const [name, request] of section) table.push(...(await rows(name, request)));
  console.log(`${title}: evaluations until the goal`);
  console.table(table);
}
