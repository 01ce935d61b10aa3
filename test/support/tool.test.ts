import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tryTool } from '../../src/support/tool.js';
import { workspace } from './workspace.js';

const atOnce = Math.max(4, availableParallelism());
const many = (script, cwd) => Array.from({ length: 3 * atOnce }, () => tryTool('sh', ['-c', script], { cwd }));

test('programs take turns', async () => {
  const cwd = workspace();
  await Promise.all(many('echo 1 >> log; sleep 0.1; echo -1 >> log', cwd));
  let running = 0;
  const counts = readFileSync(join(cwd, 'log'), 'utf8')
    .split('\n')
    .map((change) => (running += Number(change)));
  expect(Math.max(...counts)).toBeLessThanOrEqual(atOnce);
});

test('an interrupt starts none of those that wait', async () => {
  const ends = await Promise.allSettled(many('kill -INT $$', workspace()));
  expect(ends.filter(({ status }) => status === 'fulfilled')).toHaveLength(atOnce);
});
