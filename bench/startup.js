// How long the command takes to show its help, and to reach its first evaluation. Run `npm run build` first.

import { spawnSync } from 'node:child_process';
import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { median } from 'simple-statistics';
import { scratch } from './scratch.js';

const runs = 9;
const command = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));
const source = readFileSync(new URL('../subjects/insertion_sort.c', import.meta.url), 'utf8');
const cwd = scratch();

// The first evaluation makes this folder, so its time stamp is taken from outside longpole, to within a kernel tick.
const marker = join(cwd, 'evaluated');
const setup = `extern int mkdir(const char *, unsigned); mkdir(${JSON.stringify(marker)}, 0700);`;
const routine = { sources: ['sort.c'], fn: 'insertion_sort', setup };
writeFileSync(join(cwd, 'longpole.yaml'), JSON.stringify({ routines: { sort: routine } }));
const byFlags = ['sort.c', '--fn', routine.fn, '--setup', setup];

/** Returns when the command started. */
function run(args) {
  const started = Date.now();
  const { status, stderr } = spawnSync(process.execPath, [command, ...args], { cwd, encoding: 'utf8' });
  if (status !== 0) throw new Error(stderr);
  return started;
}

function untilFirstEvaluation(args) {
  rmSync(marker, { recursive: true, force: true });
  const started = run(['search', ...args, '--evals', '100']);
  return statSync(marker).mtimeMs - started;
}

function afterAnEdit(edit) {
  writeFileSync(join(cwd, 'sort.c'), `${source}\nint edit = ${edit};\n`);
  return untilFirstEvaluation(byFlags);
}

const cases = [
  ['--help', 150, () => -run(['search', '--help']) + Date.now()],
  ['first evaluation, changed file', 1500, afterAnEdit],
  ['first evaluation, cached', 400, () => untilFirstEvaluation(byFlags)],
  ['first evaluation, cached, from longpole.yaml', 400, () => untilFirstEvaluation([])],
];

const rows = cases.map(([name, target, take]) => {
  // One more than is kept: the first warms the file cache.
  const times = Array.from({ length: runs + 1 }, (_, index) => Math.round(take(index))).slice(1);
  return [name, { 'median ms': median(times), 'slowest ms': Math.max(...times), 'target ms': target }];
});
console.table(Object.fromEntries(rows));
