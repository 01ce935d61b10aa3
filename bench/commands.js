// Seconds that each command takes from an empty build cache, through the command line and the library, on a small
// routine, a 5,000-line source, a 64 KB input and 100 routines. Searches get 0.2 s, so the rest is overhead.
// Run `npm run build` first. Arguments choose among small, long, wide and many.
import { spawnSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { bounds, compare, cover, falsify, inspect, measure, regress, search } from '../dist/index.js';
import { scratch } from './scratch.js';

const commandPath = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));
const runs = (bytes, name = 'f') => `int ${name}(const unsigned char v[${bytes}]) {
  int longest = 0, run = 0;
#pragma loopbound min 0 max ${bytes}
  for (int i = 1; i < ${bytes}; i++) {
    run = v[i] > v[i - 1] ? run + 1 : 0;
    if (run > longest) longest = run;
  }
  return longest;
}
`;
const stage = (i) => `static unsigned stage${i}(unsigned x) {
  if (x % ${i + 3} == 1)
    x += ${i};
  else
    x ^= x >> ${(i % 13) + 1};
#pragma loopbound min 0 max 3
  for (unsigned k = x & 3; k; k--)
    x = x * 33 + k;
  return ${i > 0 ? `x & 64 ? stage${i - 1}(x) : x` : 'x'};
}
`;
const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const project = (source, names = ['f']) => ({
  'f.c': source,
  'old/f.c': source.replace('longest = 0', 'longest = 1').replace('x * 33', 'x * 35'),
  'longpole.yaml': JSON.stringify({ routines: Object.fromEntries(names.map((name) => [name, { sources: ['f.c'] }])) }),
});
const cases = {
  small: project(runs(32)),
  long: project(`${times(500, stage).join('')}unsigned f(unsigned x) { return stage499(x); }\n`),
  wide: project(runs(65_536)),
  many: project(
    times(100, (i) => runs(16 + i, `f${i}`)).join(''),
    times(100, (i) => `f${i}`),
  ),
};

const library = { bounds, compare, cover, falsify, inspect, measure, regress, search };
const budget = '0.2s';
const requests = {
  inspect: {},
  search: { budget, metric: 'steps' },
  measure: { cases: ['found.json'] },
  bounds: { budget },
  regress: { budget, against: 'old', metric: 'steps' },
  falsify: { budget },
  cover: { budget },
  compare: { budget: '0.05s', runs: 2, strategies: 'auto,random' },
};

function byCommand(name, request, cwd) {
  const flags = Object.entries(request).flatMap(([key, value]) => [
    key === 'cases' ? '--case' : `--${key}`,
    `${value}`,
  ]);
  const { status, stdout, stderr } = spawnSync(process.execPath, [commandPath, name, ...flags, '--json'], {
    cwd,
    maxBuffer: Infinity,
  });
  if (status === 2) throw new Error(`${name}: ${stdout}${stderr}`);
  if (name === 'search') writeFileSync(join(cwd, 'found.json'), stdout);
}

const rows = {};
for (const size of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(cases)) {
  const cwd = scratch(cases[size]);
  const secondsOf = async (run) => {
    rmSync(join(cwd, '.longpole'), { recursive: true, force: true });
    const started = performance.now();
    await run();
    return ((performance.now() - started) / 1000).toFixed(1);
  };
  for (const [name, request] of Object.entries(requests)) {
    // A hundred routines are a hundred times the small case, which the first two commands are enough to show.
    if (size === 'many' && name === 'measure') break;
    const command = await secondsOf(() => byCommand(name, request, cwd));
    const inLibrary =
      size === 'many' && name === 'search' ? '-' : await secondsOf(() => library[name]({ ...request, cwd }));
    rows[name] = { ...rows[name], [size]: `${command} / ${inLibrary}` };
    console.error(size, name, rows[name][size]);
  }
}
console.table(rows);
