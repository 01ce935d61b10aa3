import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { compare, LongpoleError, measure, render, search, statusOf } from '../../src/index.js';
import { packageRoot } from '../../src/support/paths.js';
import { start } from '../support/command.js';
import { workspace } from '../support/workspace.js';

const files = { 'a.c': 'int f(unsigned long n) { volatile int t = 0; for (n %= 100; n; n--) t++; return t; }' };

test('importing it prints nothing, writes nothing and handles no signal', async () => {
  const cwd = workspace();
  const program = `await import(process.argv[1]); process.exitCode = process.listenerCount('SIGINT');`;
  const args = ['--input-type=module', '-e', program, join(packageRoot, 'dist/index.js')];
  expect(await start(process.execPath, args, { cwd }).ended).toEqual({ status: 0, stdout: '', stderr: '' });
  expect(readdirSync(cwd)).toEqual([]);
});

test('a search reports progress, and returns what it found when aborted', async () => {
  const controller = new AbortController();
  const result = await search({
    ...{ cwd: workspace(files), sources: ['a.c'], fn: 'f', metric: 'steps', strategy: 'random', budget: '1h' },
    signal: controller.signal,
    onProgress: (event) => event.kind === 'searching' && event.evaluations > 5000 && controller.abort(),
  });
  expect(BigInt(result.routines[0].best?.input.n) % 100n).toBe(99n);
  expect(statusOf(result)).toBe(130);
});

test('a mistake is a LongpoleError', () =>
  expect(search({ cwd: workspace(files), sources: ['a.c'], fn: 'g' })).rejects.toBeInstanceOf(LongpoleError));

const routine = () => ({ cwd: workspace({ ...files, 'case.json': '{"n": 3}' }), sources: ['a.c'], fn: 'f' });

test('cases may be given inline, beside files, and keep their order', async () => {
  const [{ cases }] = (await measure({ ...routine(), cases: [{ n: 50 }, 'case.json', { n: 0 }] })).routines;
  expect(cases.map(({ input }) => input.n)).toEqual([50, 3, 0]);
  expect(cases[0].steps).toBeGreaterThan(cases[1].steps);
  await expect(measure({ ...routine(), cases: [{ n: 1 }, { m: 1 }] })).rejects.toThrow(/^Case 2: /);
});

test('starts may be given inline, as inputs or raw bytes', async () => {
  const request = {
    cwd: workspace({ 'a.c': 'int f(const unsigned char b[2]) { return b[0] + b[1]; }' }),
    sources: ['a.c'],
    fn: 'f',
  };
  const first = async (start) =>
    (await search({ ...request, metric: 'steps', evals: 1, starts: [start] })).routines[0].best.input;
  expect(await first({ b: [12, 99] })).toEqual({ b: [12, 99] });
  expect(await first(Uint8Array.of(5, 6))).toEqual({ b: [5, 6] });
});

test("a program's own objective prices what was observed", async () => {
  const source = `volatile int sink;
void slow(void) __attribute__((noinline));
void slow(void) { sink++; }
void f(unsigned char a[8]) {
  for (int i = 0; i < 8; i++)
    if (a[i] == 7) slow();
}`;
  const request = { cwd: workspace({ 'a.c': source }), sources: ['a.c'], fn: 'f', evals: 20_000, seed: 1 };
  const cost = ({ visits, input }) => (input.a[0] === 7 ? undefined : 2.5 * visits(3) - 100);
  const result = await search({ ...request, objective: { name: 'energy', cost } });
  expect(result.routines[0].best.cost).toBe(2.5 * 7 - 100);
  expect(result.routines[0].history.at(-1).cost).toBe(2.5 * 7 - 100);
  expect(await render(result)).toContain('Input with the highest energy');
  await expect(search({ ...request, objective: { name: 'x', cost: ({ visits }) => visits(1) } })).rejects.toThrow(
    /No block starts at .*a.c:1/,
  );
});

test("a program's own strategy searches, and is compared with a built-in one", async () => {
  const counting = {
    name: 'counting',
    start() {
      let n = 0;
      return { ask: () => (n < 43 ? [{ n: n++ }] : []), tell() {} };
    },
  };
  const [found] = (await search({ ...routine(), metric: 'steps', strategy: counting })).routines;
  expect(found).toMatchObject({ strategy: 'counting', evaluations: 43, best: { input: { n: 42 } } });
  const [{ comparison }] = (await compare({ ...routine(), strategies: [counting, 'random'], runs: 2, evals: 500 }))
    .routines;
  expect(comparison.strategies.find(({ strategy }) => strategy === 'counting').bestCost).toBe(found.best.steps);
});
