// Evaluations a second through the command when the routine is awkward, and on two jobs. Run `npm run build` first.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { median } from 'simple-statistics';
import { scratch } from './scratch.js';

const rounds = Number(process.argv[2] ?? 3);
const fileOf = (path) => fileURLToPath(new URL(path, import.meta.url));

const arena = (bytes) => `static unsigned char arena[${bytes}];
  int f(unsigned a, unsigned b) { for (int i = 0; i < 4; i++) arena[i * (${bytes} / 4) + (a & 63)] += b; return arena[b & 63]; }`;
// The hash keeps the share of faults fixed, wherever the search goes.
const faulty = (statement, oneIn) => `int f(unsigned long a, unsigned long b) {
  unsigned long h = (a * 0x9E3779B97F4A7C15 ^ b) * 0xD6E8FEB86659FD93;
  if ((h >> 40) % ${oneIn} == 1) ${statement}
  int n = 0; for (a &= 255; a; a >>= 1) n += a & 1; return n; }`;
const summing = (bytes) =>
  `int f(const unsigned char v[${bytes}]) { int n = 0; for (int i = 0; i < ${bytes}; i++) n += v[i] > 99; return n; }`;

const cwd = scratch({
  'small.c': arena(256),
  'arena.c': arena(4 << 20),
  'crash.c': faulty('*(volatile int *)0 = 1;', 2),
  'hang.c': faulty('for (volatile int forever = 1; forever;) {}', 10),
  '64k.c': summing(65_536),
  '640k.c': summing(655_360),
});

const sorting = [fileOf('race/routines/sort_bytes.c'), '--fn', 'sort_bytes'];
const cases = {
  'a 256-byte arena': ['small.c', '--fn', 'f'],
  'a 4 MB arena, four pages touched': ['arena.c', '--fn', 'f'],
  'crashes on half its inputs': ['crash.c', '--fn', 'f'],
  'hangs on a tenth of them': ['hang.c', '--fn', 'f', '--budget', '5s'],
  'a 64 KB input': ['64k.c', '--fn', 'f'],
  'a 640 KB input': ['640k.c', '--fn', 'f'],
  'sort_bytes, one job': sorting,
  'sort_bytes, two jobs': [...sorting, '--jobs', '2'],
};

const reportMemory =
  'data:text/javascript,process.on("exit", () => console.error("rss", process.resourceUsage().maxRSS))';

function run(args) {
  const command = [
    '--import',
    reportMemory,
    fileOf('../dist/cli/main.js'),
    'search',
    '--metric',
    'steps',
    '--budget',
    '2s',
    '--json',
  ];
  const { stdout, stderr } = spawnSync(process.execPath, [...command, ...args], {
    cwd,
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  const [{ evaluations, seconds, findings }] = JSON.parse(stdout).routines;
  const faults = findings.reduce((sum, { occurrences }) => sum + occurrences, 0);
  return {
    rate: evaluations / seconds,
    faultShare: faults / evaluations,
    megabytes: /rss (\d+)\s*$/.exec(stderr)[1] / 1024,
  };
}

const results = Object.values(cases).map(() => []);
for (let round = 0; round < rounds; round++) {
  for (const [index, args] of Object.values(cases).entries()) results[index].push(run(args));
}
const rowOf = (list) => {
  const [rate, faultShare, megabytes] = ['rate', 'faultShare', 'megabytes'].map((key) =>
    median(list.map((each) => each[key])),
  );
  return {
    'evaluations a second': Math.round(rate).toLocaleString('en'),
    'µs each': (1e6 / rate).toFixed(2),
    faulted: `${Math.round(faultShare * 100)}%`,
    'peak MB': Math.round(megabytes),
  };
};
console.table(Object.fromEntries(Object.keys(cases).map((name, index) => [name, rowOf(results[index])])));
