import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageRoot } from '../../src/support/paths.js';
import { start } from '../support/command.js';
import { workspace } from '../support/workspace.js';

const program = `
import { input, measure, type OwnStrategy, optimise, type RunEvent, search, searchFunction, statusOf } from 'longpole';

const events = new Set<RunEvent['kind']>();
const routine = { sources: ['a.c'], fn: 'f', inputs: { n: '0..9' } };
const found = await search({ ...routine, metric: 'steps', onProgress: ({ kind }) => void events.add(kind) });
const again = await measure({ ...routine, cases: [{ n: 9 }] });

const strategy: OwnStrategy<{ word: string }> = { name: 'mine', start: ({ draw }) => ({ ask: () => [draw()], tell() {} }) };
const longest = await optimise({ inputs: { word: input.text(4) }, cost: ({ word }) => word.length, strategy, evals: 50 });
const timed = await searchFunction({ inputs: { mode: input.oneOf('a', 'b') }, fn: ({ mode }) => mode.repeat(9), evals: 100 });
const mode: 'a' | 'b' | undefined = timed.routines[0].best?.input.mode;

console.log(JSON.stringify({
  status: statusOf(found) + statusOf(timed),
  built: events.has('building'),
  same: found.routines[0].best?.steps === again.routines[0].cases?.[0].steps,
  length: longest.routines[0].best?.input.word.length,
  mode: mode?.length,
}));

export function mistakes() {
  // @ts-expect-error
  search({ metric: 'speed' });
  // @ts-expect-error
  optimise({ inputs: { n: input.int(0, 9) }, cost: ({ n }) => n.length });
  // @ts-expect-error
  searchFunction({ inputs: { n: input.int(0, 9) }, fn: 'f', starts: [{ n: '1' }] });
}
`;

test('a strict TypeScript program checks against the built package, runs, and ends by itself', async () => {
  const compilerOptions = { strict: true, module: 'nodenext', target: 'es2022', types: ['node'] };
  const cwd = workspace({
    'a.c': 'int f(int n) { volatile int t = 0; while (n--) t++; return t; }',
    'main.mts': program,
    'tsconfig.json': JSON.stringify({ compilerOptions, files: ['main.mts'] }),
  });
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(packageRoot, join(cwd, 'node_modules/longpole'));
  symlinkSync(join(packageRoot, 'node_modules/@types'), join(cwd, 'node_modules/@types'));
  expect(await start(join(packageRoot, 'node_modules/.bin/tsc'), [], { cwd }).ended).toMatchObject({
    status: 0,
    stdout: '',
  });
  const { stdout, ...rest } = await start(process.execPath, ['main.mjs'], { cwd }).ended;
  expect(rest).toEqual({ status: 0, stderr: '' });
  expect(JSON.parse(stdout)).toEqual({ status: 0, built: true, same: true, length: 4, mode: 1 });
});
