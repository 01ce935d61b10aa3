// Seconds that each command takes from an empty build cache, through the command line and the library, on a small
// routine, a 5,000-line source, a 64 KB input and 100 routines. Searches get 50 ms, so the rest is overhead.
// Run `npm run build` first.
//   node bench/commands.js [--cases small,long,wide,many] [--commands search,bounds] [--fronts command,library]
import { spawnSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { scratch } from './scratch.js';

const library = await import('../dist/index.js');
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
const ring = (states) => ({
  states: times(states, (i) => `s${i}`),
  variables: { sum: 0 },
  inputs: { step: { by: '0..9' } },
  transitions: Object.fromEntries(
    times(states, (i) => [
      `t${i}`,
      { from: `s${i}`, to: `s${(i + 1) % states}`, input: 'step', 'input-guard': `by != ${i % 10}`, do: 'sum += by;' },
    ]),
  ),
});
const project = (source, names = ['f']) => ({
  'f.c': source,
  'old/f.c': source.replaceAll('longest = 0', 'longest = 1').replaceAll('x * 33', 'x * 35'),
  'longpole.yaml': JSON.stringify({ routines: Object.fromEntries(names.map((name) => [name, { sources: ['f.c'] }])) }),
});
const sumOf = (count) => ({ condition: `a[0] + a[${count - 1}] == 300`, inputs: [`uint8_t a[${count}]=any`] });

const budget = '50ms';
/** Each row's command and request. `measure` and `report` read what the row before them found. */
const onRoutines = {
  inspect: ['inspect', {}],
  'search, steps': ['search', { budget, metric: 'steps' }],
  search: ['search', { budget }],
  measure: ['measure', { cases: ['found.json'] }],
  report: ['report', { file: 'found.json', format: 'html', output: 'page.html' }],
  bounds: ['bounds', { budget }],
  'regress, steps': ['regress', { budget, against: 'old', metric: 'steps' }],
  regress: ['regress', { budget, against: 'old', 'timing-budget': '200ms' }],
  falsify: ['falsify', { budget }],
  cover: ['cover', { budget }],
  compare: ['compare', { budget: '10ms', metric: 'steps', runs: 2, strategies: 'auto,random' }],
};
const rowsNamed = (...names) => Object.fromEntries(names.map((name) => [name, onRoutines[name]]));
const model = ['model', { file: 'model.yaml', budget }];
const cases = {
  small: {
    files: { ...project(runs(32)), 'model.yaml': JSON.stringify(ring(4)) },
    rows: { ...onRoutines, solve: ['solve', sumOf(32)], model, doctor: ['doctor', {}] },
  },
  long: {
    files: project(`${times(500, stage).join('')}unsigned f(unsigned x) { return stage499(x); }\n`),
    rows: onRoutines,
  },
  wide: { files: project(runs(65_536)), rows: { ...onRoutines, solve: ['solve', sumOf(65_536)] } },
  many: {
    files: {
      ...project(
        times(100, (i) => runs(16 + i, `f${i}`)).join(''),
        times(100, (i) => `f${i}`),
      ),
      'model.yaml': JSON.stringify(ring(100)),
    },
    // The other rows would take an hour, and only repeat the small case a hundred times after these same builds.
    rows: { ...rowsNamed('inspect', 'search, steps', 'report', 'regress, steps'), model },
  },
};

const singular = { cases: 'case', inputs: 'input' };
const fronts = {
  command(name, { file, condition, ...request }, cwd) {
    const flags = Object.entries(request).flatMap(([key, value]) => [`--${singular[key] ?? key}`, `${value}`]);
    const args = [commandPath, name, ...[file ?? condition ?? []].flat(), ...flags, '--json'];
    const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd, maxBuffer: Infinity });
    if (status === 2) throw new Error(`${name}: ${stdout}${stderr}`);
    return JSON.parse(stdout);
  },
  async library(name, request, cwd) {
    if (name !== 'report') return library[name]({ ...request, cwd });
    await library.render(await library.readResult(join(cwd, request.file)), request.format);
  },
};

const { values: options } = parseArgs({
  options: { cases: { type: 'string' }, commands: { type: 'string' }, fronts: { type: 'string' } },
});
const isChosen = (option, name) => options[option]?.split(',').includes(name) ?? true;

const table = {};
for (const [size, { files, rows }] of Object.entries(cases).filter(([size]) => isChosen('cases', size))) {
  const cwd = scratch(files);
  for (const [row, [name, request]] of Object.entries(rows).filter(([, [name]]) => isChosen('commands', name))) {
    const seconds = [];
    for (const [, run] of Object.entries(fronts).filter(([front]) => isChosen('fronts', front))) {
      rmSync(join(cwd, '.longpole'), { recursive: true, force: true });
      const started = performance.now();
      const result = await run(name, request, cwd);
      seconds.push(((performance.now() - started) / 1000).toFixed(1));
      if (name === 'search') writeFileSync(join(cwd, 'found.json'), await library.render(result, 'json'));
    }
    table[row] = { ...table[row], [size]: seconds.join(' / ') };
    console.error(size, row, table[row][size]);
  }
}
console.table(table);
