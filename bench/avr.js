// Measures the simulated chip through the command: its speed on each example routine, and how soon the search reaches
// the true maximum of an insertion sort. Usage: node bench/avr.js [speed|maximum]. It exits with 1 if a target is missed.

import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { scratch } from './scratch.js';

const root = fileURLToPath(new URL('..', import.meta.url));
const out = scratch();
const leastCyclesPerSecond = 50e6;
const seeds = 20;

function longpole(...args) {
  const command = [join(root, 'dist/cli/main.js'), ...args, '--target', 'atmega128', '--out', out, '--json'];
  const { stdout } = spawnSync(process.execPath, command, { cwd: join(root, 'subjects'), maxBuffer: 2 ** 28 });
  return JSON.parse(stdout).routines;
}

const sort = (length) => ['insertion_sort.c', '--fn', 'insertion_sort', '--input', `n=0..${length}`];

/** The target is for the sort. A routine of a few hundred cycles spends most of its time in the search's own work. */
function speed() {
  const options = ['--budget', '4s', '--seed', '1'];
  const routines = [...longpole('search', ...sort(64), ...options), ...longpole('search', ...options)];
  const rows = routines
    .filter(({ best }) => best)
    .map(({ name, best, evaluations, simulatedCycles, seconds }) => ({
      routine: name,
      'worst cycles': best.cycles.estimate,
      'evaluations/s': Math.round(evaluations / seconds),
      'million cycles/s': Math.round(simulatedCycles / seconds / 1e6),
    }));
  console.table(rows);
  return rows[0]['million cycles/s'] * 1e6 >= leastCyclesPerSecond;
}

/** Every shift costs more than the comparison that would have ended the loop, so a descending array is the worst. */
function maximum() {
  const rows = [16, 64].map((n) => {
    const file = join(out, 'descending.json');
    writeFileSync(file, JSON.stringify({ a: Array.from({ length: n }, (_, i) => -i), n }));
    const [{ cases }] = longpole('measure', ...sort(n), '--case', file);
    const found = Array.from(
      { length: seeds },
      (_, seed) => longpole('search', ...sort(n), '--evals', '2000', '--seed', String(seed))[0].best,
    );
    const exact = found.filter(({ cycles }) => cycles.estimate === cases[0].cycles.estimate);
    const slowest = Math.max(...exact.map(({ foundAfter }) => foundAfter.evaluations));
    return { n, maximum: cases[0].cycles.estimate, seeds, reached: exact.length, 'most evaluations': slowest };
  });
  console.table(rows);
  return rows.every(({ reached }) => reached === seeds);
}

const parts = Object.entries({ speed, maximum }).filter(([name]) => name === (process.argv[2] ?? name));
process.exitCode = parts.map(([, run]) => run()).includes(false) ? 1 : 0;
