import { readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cached, fingerprint } from '../../src/support/cache.js';
import { pruneCache } from '../../src/support/prune.js';
import { workspace } from './workspace.js';

test('the cache loses old and surplus entries, and keeps what was used and what is not its own', async () => {
  const root = workspace({ 'deep/notes/mine.txt': '' });
  const entry = (days) => cached(join(root, 'deep'), fingerprint(days), async () => days);
  const age = (folder, days) => utimesSync(folder, 0, Date.now() / 1000 - days * 86_400);
  const ages = [0.5, 2, 3, 40, 50];
  for (const days of ages) age((await entry(days)).folder, days);
  age(join(root, 'deep/notes'), 99);
  await entry(50);
  const left = () => ages.filter((days) => readdirSync(join(root, 'deep')).includes(fingerprint(days)));

  await pruneCache(root);
  expect(left()).toEqual([0.5, 2, 3, 50]);
  await pruneCache(root, 1);
  expect(left()).toEqual([0.5, 50]);
  expect(readdirSync(join(root, 'deep'))).toHaveLength(3);
});
