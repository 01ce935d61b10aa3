import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll } from 'vitest';
import { describeInputs } from '../../src/subject/describe.js';
import { readSubject } from '../../src/subject/read.js';

const root = mkdtempSync(join(tmpdir(), 'longpole-subject-'));
afterAll(() => rmSync(root, { recursive: true, force: true }));

/** Writes files into a new folder. One string is the file `f.c`. */
export function folderWith(files) {
  const folder = mkdtempSync(join(root, 'project-'));
  for (const [name, text] of Object.entries(typeof files === 'string' ? { 'f.c': files } : files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

/** Reads the function `f`. `inputs` maps places to domains; every C or C++ file is a source unless `sources` says. */
export function read(files, { inputs = {}, sources = undefined, cwd = folderWith(files), ...rest } = {}) {
  const names = typeof files === 'string' ? ['f.c'] : Object.keys(files).filter((name) => /\.(c|cpp)$/.test(name));
  const description = {
    name: 'f',
    fn: 'f',
    cwd,
    cflags: [],
    sources: (sources ?? names).map((name) => join(cwd, name)),
    inputs: Array.isArray(inputs) ? inputs : Object.entries(inputs).map(([place, domain]) => ({ place, domain })),
    ...rest,
  };
  return readSubject(description, join(cwd, '.longpole'));
}

export function described(subject) {
  return Object.fromEntries(describeInputs(subject).map(({ place, domain }) => [place, domain]));
}
