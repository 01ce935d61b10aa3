// How finely `measure` ranks, beside benchmark.js on the same C: two inputs one multiplication apart, and one input
// entered twice. Run `npm run build` first. An argument gives the number of runs.
import { execFileSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import Benchmark from 'benchmark';
import { median } from 'simple-statistics';
import { measure } from '../dist/index.js';
import { scratch } from './scratch.js';

const runs = Number(process.argv[2] ?? 100);
const lengths = [20, 21, 20];
const require = createRequire(import.meta.url);

const cwd = scratch({
  'chain.c': 'unsigned long chain(unsigned n, unsigned long x) { while (n--) x *= x; return x; }',
  'cases.json': JSON.stringify(lengths.map((n) => ({ n, x: 3 }))),
  'addon.c': `#include <node_api.h>
    unsigned long chain(unsigned, unsigned long);
    static napi_value call(napi_env env, napi_callback_info info) {
      size_t count = 1; napi_value argument; unsigned n;
      napi_get_cb_info(env, info, &count, &argument, 0, 0);
      napi_get_value_uint32(env, argument, &n);
      napi_create_uint32(env, chain(n, 3), &argument);
      return argument;
    }
    NAPI_MODULE_INIT() { napi_create_function(env, "chain", NAPI_AUTO_LENGTH, call, 0, &exports); return exports; }`,
});
const headers = require('node-api-headers').include_dir;
execFileSync('gcc', ['-O2', '-shared', '-fPIC', `-I${headers}`, 'addon.c', 'chain.c', '-o', 'chain.node'], { cwd });
globalThis.chain = require(join(cwd, 'chain.node'));

async function byLongpole() {
  const [{ cases }] = (await measure({ cwd, sources: ['chain.c'], fn: 'chain', cases: ['cases.json'] })).routines;
  const [short, long, again] = cases;
  const gap = long.cycles.estimate - short.cycles.estimate;
  return { gap, ordered: gap > 0, toldApart: long.rank < short.rank, falseDifference: short.rank !== again.rank };
}

function byBenchmarkJs() {
  const [short, long, again] = lengths.map((n) =>
    new Benchmark({ fn: `chain(${n})`, maxTime: 0.3, minTime: 0.01 }).run(),
  );
  const ordered = long.stats.mean > short.stats.mean;
  return { ordered, toldApart: long.compare(short) < 0, falseDifference: short.compare(again) !== 0 };
}

const tools = { longpole: byLongpole, 'benchmark.js': byBenchmarkJs };
const results = { longpole: [], 'benchmark.js': [] };
for (let run = 0; run < runs; run++) {
  for (const [name, tool] of Object.entries(tools)) {
    const started = performance.now();
    results[name].push({ ...(await tool()), seconds: (performance.now() - started) / 1000 });
  }
}

const count = (list, key) => `${list.filter((result) => result[key]).length} of ${runs}`;
const rowOf = (list) => ({
  'in the right order': count(list, 'ordered'),
  'and called different': count(list, 'toldApart'),
  'same input called different': count(list, 'falseDifference'),
  'seconds a run': median(list.map(({ seconds }) => seconds)).toFixed(1),
});
console.table(Object.fromEntries(Object.entries(results).map(([name, list]) => [name, rowOf(list)])));
console.log(`One multiplication: ${median(results.longpole.map(({ gap }) => gap)).toFixed(2)} ticks.`);
