// How surely and how soon `model` reports the transport's missed deadline, which takes a history of nine events.
// Each run is the whole command with an empty build cache. The mended implementation must give no finding.
// Usage: npm run build && node bench/model-deadline.js [seeds] [options of the command; default: --budget 3s]

import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { max, median } from 'simple-statistics';
import { packageRoot } from '../dist/support/paths.js';
import { scratch } from './scratch.js';

const [seeds = 10, ...given] = process.argv.slice(2);
const options = given.length > 0 ? given : ['--budget', '3s'];
const command = [
  join(packageRoot, 'dist/cli/main.js'),
  'model',
  join(packageRoot, 'subjects/transport/transport.yaml'),
];

function run(seed, more) {
  const out = scratch();
  const started = performance.now();
  const args = [...command, ...options, ...more, '--seed', `${seed}`, '--out', out, '--json'];
  const { stdout, status } = spawnSync(process.execPath, args, { encoding: 'utf8' });
  const seconds = (performance.now() - started) / 1000;
  const { error, routines } = JSON.parse(stdout);
  if (error) throw new Error(error.message);
  return { seconds, status, miss: routines[0].findings.find(({ kind }) => kind === 'deadline') };
}

const variants = { 'as shipped': [], mended: ['--cflags=-DAUDIT_WHEN_IDLE'] };
const rows = Object.entries(variants).map(([implementation, more]) => {
  const runs = Array.from({ length: Number(seeds) }, (_, index) => run(index + 1, more));
  const misses = runs.filter(({ miss }) => miss);
  const seconds = runs.map((each) => Number(each.seconds.toFixed(1)));
  return {
    implementation,
    misses: `${misses.length}/${runs.length}`,
    'within 10 s': misses.filter((each) => each.seconds <= 10).length,
    undecided: runs.filter(({ status }) => status === 3).length,
    events: [...new Set(misses.map(({ miss }) => miss.input.length))].sort((a, b) => a - b).join(' '),
    'median s': median(seconds),
    'slowest s': max(seconds),
  };
});
console.table(rows);
