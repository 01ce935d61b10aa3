import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { LongpoleError, search, statusOf } from '../src/index.js';
import { packageRoot } from '../src/support/paths.js';
import { start } from './support/command.js';
import { workspace } from './support/workspace.js';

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
