import { mkdirSync, readdirSync, readFileSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { entryPath, readEntry, updateEntry } from '../../src/result/store.js';
import { workspace } from '../support/workspace.js';

const fixtures = join(import.meta.dirname, '../fixtures/store-format-1');
const fixture = readFileSync(join(fixtures, 'sum.json'), 'utf8');
const empty = { revision: null, inputs: [], history: [] };

test('a store of format 1 opens, and is written back byte for byte', async () => {
  const entry = await readEntry(fixtures, 'sum');
  expect(entry?.inputs[0]).toEqual({
    metric: 'time',
    steps: 7,
    input: { a: [3, 2, 1], n: 3, seed: '18446744073709551615' },
  });
  const store = workspace();
  await updateEntry(store, 'sum', () => entry);
  expect(readFileSync(join(store, 'sum.json'), 'utf8')).toBe(fixture);
});

test('a checkout with CRLF and a byte-order mark reads the same', async () => {
  const store = workspace({ 'sum.json': `\ufeff${fixture.replaceAll('\n', '\r\n')}` });
  expect(await readEntry(store, 'sum')).toEqual(await readEntry(fixtures, 'sum'));
});

test.each([
  ['cut short', fixture.slice(0, 200), /not valid JSON.*Restore it from git/s],
  ['empty', '', /not valid JSON/],
  ['null', 'null', /is damaged/],
  ['in conflict', fixture.replace('  "revision"', '<<<<<<< HEAD\n  "revision"'), /sum.json:4: not valid JSON/],
  ['newer', fixture.replace('"format": 1', '"format": 2'), /has format 2.*Upgrade/],
  ['with an option for a revision', fixture.replace(/"0123\w+"/, '"--output=x"'), /damaged at revision/],
  ["another routine's", fixture.replace('"sum"', '"other"'), /belongs to the routine other/],
])('a file that is %s is refused and left untouched', async (_, text, message) => {
  const store = workspace({ 'sum.json': text });
  await expect(readEntry(store, 'sum')).rejects.toThrow(message);
  await expect(updateEntry(store, 'sum', () => empty)).rejects.toThrow(message);
  expect(readdirSync(store)).toEqual(['sum.json']);
  expect(readFileSync(join(store, 'sum.json'), 'utf8')).toBe(text);
});

test('updates at the same time lose nothing', async () => {
  const store = workspace();
  const add = (n) =>
    updateEntry(store, 'f', (present) => ({
      ...empty,
      inputs: [...(present?.inputs ?? []), { metric: 'time', input: { n } }],
    }));
  await Promise.all([0, 1, 2, 3, 4, 5].map(add));
  expect((await readEntry(store, 'f'))?.inputs.map(({ input }) => input.n).sort()).toEqual([0, 1, 2, 3, 4, 5]);
});

test("a killed run's lock and scratch file are cleared by the next update", async () => {
  const store = workspace({ 'sum.json': fixture, 'sum.json.1234.tmp': '{' });
  mkdirSync(join(store, 'sum.json.lock'));
  utimesSync(join(store, 'sum.json.lock'), 0, 0);
  await updateEntry(store, 'sum', (present) => present);
  expect(readdirSync(store)).toEqual(['sum.json']);
});

test('every name has a file of its own, inside the store', () => {
  const name = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('a::b', 'a/b', 'a_b', '..', 'x'.repeat(300)));
  fc.assert(
    fc.property(name, name, (a, b) => {
      expect(dirname(entryPath('/store', a))).toBe('/store');
      expect(entryPath('/store', a).length).toBeLessThan(200);
      expect(entryPath('/store', a) === entryPath('/store', b)).toBe(a === b);
    }),
    { seed: 1 },
  );
});
