import Benchmark from 'benchmark';
import { expect, test } from 'vitest';
import { input, measureFunction, render, searchFunction, statusOf } from '../../src/index.js';
import { workspace } from '../support/workspace.js';

const isName = (name) => /^([a-z0-9]+[._-]?)+$/.test(name);

/** benchmark.js's quickest cycle, in seconds for one call: a busy machine only adds time. */
function peerSeconds(name) {
  const { stats } = new Benchmark(() => isName(name), { maxTime: 0.1, minTime: 0.01, minSamples: 5 }).run();
  return Math.min(...stats.sample);
}

test("it finds a backtracking expression's slow string, and benchmark.js agrees with the ranking", async () => {
  const subject = {
    cwd: workspace({ 'names.mjs': `export const isName = ${isName};` }),
    ...{ module: 'names.mjs', fn: 'isName', inputs: { name: input.text(18) } },
  };
  const result = await searchFunction({ ...subject, evals: 20_000, budget: '8s', seed: 1 });
  const [{ best, typical, findings }] = result.routines;
  expect(findings).toEqual([]);
  expect(best.input.name).toMatch(/^[a-z0-9]{13}/);
  expect(isName(best.input.name)).toBe(false);
  expect(best.cycles.low).toBeGreaterThan(20 * typical.cycles.estimate);
  expect(await render(result)).toContain('Slowest input found');

  const names = [typical.input.name, best.input.name, 'abcdefgh!'];
  const [{ cases }] = (await measureFunction({ ...subject, cases: names.map((name) => ({ name })) })).routines;
  const seconds = names.map(peerSeconds);
  const order = (figures) => [0, 1, 2].sort((a, b) => figures[b] - figures[a]);
  expect(order(cases.map(({ cycles }) => cycles.estimate))).toEqual(order(seconds));
  expect(order(seconds)).toEqual([1, 2, 0]);
  const ratio = cases[1].cycles.nanoseconds.estimate / 1e9 / seconds[1];
  expect(ratio).toBeGreaterThan(0.1);
  expect(ratio).toBeLessThan(10);
});

test('a throw in TypeScript is one finding, at its line, on the simplest input', async () => {
  const source = `enum Limit { Most = 3 }
export function total(items: number[], scale: number): number {
  if (items.length > Limit.Most) throw new RangeError(\`\${items.length} is too many\`);
  return items.reduce((sum, item) => sum + item * scale, 0);
}`;
  const inputs = { items: input.array(input.int(0, 99), { max: 9 }), scale: input.float(0, 1) };
  const result = await searchFunction({
    cwd: workspace({ 'total.ts': source }),
    module: 'total.ts',
    fn: 'total',
    inputs,
    evals: 500,
  });
  expect(result.routines[0].findings).toMatchObject([
    {
      kind: 'crash',
      message: 'It threw RangeError: 4 is too many',
      location: { line: 3 },
      input: { items: [0, 0, 0, 0], scale: 0 },
    },
  ]);
  expect(result.routines[0].best.input.items.length).toBeLessThan(4);
  expect(statusOf(result)).toBe(1);
});

test('a hang, an exit and a throw are findings, and the other cases are still timed', async () => {
  const [{ cases, findings }] = (
    await measureFunction({
      cwd: workspace(),
      inputs: { how: input.oneOf('well', 'throw', 'hang', 'exit') },
      fn({ how }) {
        while (how === 'hang');
        if (how === 'exit') process.exit(3);
        if (how === 'throw') throw 'up';
      },
      cases: [{ how: 'throw' }, { how: 'hang' }, { how: 'exit' }, { how: 'well' }],
      'call-timeout': '500ms',
    })
  ).routines;
  expect(findings.map(({ kind, input }) => `${kind} ${input.how}`)).toEqual(['crash throw', 'hang hang', 'exit exit']);
  expect(cases.map(({ cycles }) => cycles !== undefined)).toEqual([false, false, false, true]);
});

const stuck = { inputs: { n: input.int(0, 9) }, fn: () => /^(a+)+$/.test(`${'a'.repeat(80)}!`), budget: '1h' };

test('a hang inside a regular expression ends the search', async () => {
  const [{ findings, best }] = (await searchFunction({ ...stuck, cwd: workspace(), 'call-timeout': '100ms' })).routines;
  expect(findings).toMatchObject([{ kind: 'hang' }]);
  expect(best).toBeNull();
});

test('aborting stops a call that is under way', async () => {
  const result = await searchFunction({
    ...stuck,
    cwd: workspace(),
    'call-timeout': '1h',
    signal: AbortSignal.timeout(1500),
  });
  expect(statusOf(result)).toBe(130);
  expect(result.routines[0].findings).toEqual([]);
});

test('each call gets its own copy of the input', async () => {
  const fn = ({ list }) => {
    if (list.pop() !== 2) throw new Error('changed');
  };
  const result = await measureFunction({
    cwd: workspace(),
    inputs: { list: input.array(input.int(0, 9), 2) },
    fn,
    cases: [{ list: [1, 2] }],
  });
  expect(statusOf(result)).toBe(0);
});

test.each([
  [{ fn: ({ n }) => isName(n) }, /isName is not defined. Only the text of fn/],
  [{ fn: async () => {} }, /returned a promise/],
  [{ module: 'a.cjs', fn: 'prase' }, /exports no function prase. Did you mean parse/],
  [{ module: 'gone.mjs', fn: 'f' }, /Cannot load .*gone.mjs/],
])('a mistake is refused, not reported as a finding: %#', (request, message) => {
  const cwd = workspace({ 'a.cjs': 'module.exports = { parse() {} };' });
  return expect(searchFunction({ cwd, inputs: { n: input.int(0, 9) }, ...request })).rejects.toThrow(message);
});
