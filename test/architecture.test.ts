import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { packageRoot } from '../src/support/paths.js';

const read = (path) => readFileSync(join(packageRoot, path), 'utf8');

test('each folder imports only those above it in the architecture page', () => {
  const order = Array.from(read('docs/architecture.md').matchAll(/^\| `src\/(\w+)/gm), (match) => match[1]);
  const levelOf = (path) => order.indexOf(path.split('/')[0].replace(/\.[jt]s$/, ''));
  const files = readdirSync(join(packageRoot, 'src'), { recursive: true }).filter((file) => file.endsWith('.ts'));
  expect(files.filter((file) => levelOf(file) < 0)).toEqual([]);

  const upward = files.flatMap((file) =>
    Array.from(read(join('src', file)).matchAll(/(?:from |import\()'(\.[^']+)'/g), (match) =>
      join(dirname(file), match[1]),
    )
      .filter((imported) => levelOf(imported) > levelOf(file))
      .map((imported) => `${file} imports ${imported}`),
  );
  expect(upward).toEqual([]);
});
