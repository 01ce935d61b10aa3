import { expect, test } from 'vitest';
import { statusOf } from '../../src/index.js';
import { key, lock, run } from './models.js';

test('finds the parameters that fire each transition and drive each path', async () => {
  const { model, findings, result } = await run({ 'lock.yaml': lock }, { length: 4 });
  expect([findings, statusOf(result)]).toEqual([[], 0]);
  expect(model.transitions.map(({ input }) => input)).toEqual([
    [key(271828)],
    [key(0)],
    [key(0), key(0), key(0)],
    [key(271828), { input: 'close' }],
  ]);
  const [opening] = model.paths;
  expect(opening).toMatchObject({ transitions: ['unlock', 'relock', 'unlock', 'relock'], status: 'driven' });
  expect(opening.input).toEqual([key(271828), { input: 'close' }, key(271828), { input: 'close' }]);
  // By its ranks alone, the best way to jam is without the wrong codes that it needs.
  expect(model.paths.find(({ through }) => through.includes('jam'))).toMatchObject({ status: 'not-found' });
});

test('a long path starts from the parameters that fired each of its transitions', async () => {
  const { model } = await run({ 'lock.yaml': lock.replace('wrong < 2', 'wrong < 99') }, { length: 30, evals: 3000 });
  expect(model.paths.find(({ through }) => through.includes('unlock'))).toMatchObject({ status: 'driven' });
});

test('one seed and one count of evaluations give one answer', async () => {
  const [first, second] = [await run({ 'lock.yaml': lock }), await run({ 'lock.yaml': lock })];
  expect(second.model).toEqual(first.model);
  expect(first.evaluations).toBeLessThanOrEqual(20_000);
});

test('a path is called infeasible when every value was tried', async () => {
  const { model } = await run({ 'lock.yaml': lock.replace('any', '1|271828') }, { length: 4 });
  expect(model.paths.find(({ through }) => through.includes('jam'))).toMatchObject({ status: 'infeasible' });
});

test('a state with no way in is a finding, and one behind a guard is only not found', async () => {
  const cutOff = await run({ 'lock.yaml': lock.replace('jammed]', 'jammed, lost]') });
  expect(cutOff.model.states[3]).toEqual({ name: 'lost', status: 'unreachable' });
  expect(cutOff.findings).toMatchObject([{ kind: 'unreachable', location: { line: 1 } }]);

  const guarded = await run({ 'lock.yaml': lock.replace('wrong == 2', 'wrong == 3') });
  expect(guarded.model.states[2]).toEqual({ name: 'jammed', status: 'not-found' });
  expect([guarded.findings, statusOf(guarded.result)]).toEqual([[], 3]);
});

test('guards that overlap on one value, after a history, are found with that sequence', async () => {
  const { findings } = await run({ 'lock.yaml': lock.replace(/271828(?=\s+domain-guard: wrong == 2)/, '5') });
  expect(findings).toMatchObject([{ kind: 'overlap', location: { line: 25 }, input: [key(0), key(0), key(271828)] }]);
  expect(findings[0].message).toContain('unlock and jam');
});

test("guards have C's meaning, over types, arrays, enumerators and headers", async () => {
  const text = `declarations: '#include "kinds.h"'
states: [a, b, c]
variables: { uint8_t sum: 250, "int seen[2]": "{0}", level: 0.5 }
inputs:
  add: { uint8_t n: any, enum kind kind: any, float gain: 0..4, uint64_t big: any }
transitions:
  wrap:
    from: a
    to: b
    input: add
    input-guard: (uint8_t)(sum + n) == 1 && kind == HIGH && gain * level > 1.5 && big == UINT64_MAX
    do: seen[1] = n
  drift: { from: b, to: c, domain-guard: "seen[1] == 7" }
`;
  const { model } = await run({ 'lock.yaml': text, 'kinds.h': 'enum kind { LOW, HIGH = 9 };\n' });
  const [add, nil] = model.transitions[1].input ?? [];
  expect(add).toMatchObject({ input: 'add', n: 7, kind: 'HIGH', big: '18446744073709551615' });
  expect(add.gain).toBeGreaterThan(3);
  expect(nil).toEqual({ input: 'nil' });
});

test('names need not be ASCII, and such a variable still takes the type of its value', async () => {
  const text = `states: [a, b]
variables: { größe: 0.5 }
inputs: { add: { höhe: 0..9 } }
outputs: { grün: [x] }
transitions: { go: { from: a, to: b, input: add, input-guard: größe * höhe == 3, output: grün(höhe) } }
`;
  expect((await run({ 'lock.yaml': text })).model.transitions[0].input).toEqual([{ input: 'add', höhe: 6 }]);
});

test('a fault in an operation is placed in the model', async () => {
  const operation = '|\n      int seen[2] = {0};\n      wrong += 1 + seen[code];';
  const { findings } = await run({ 'lock.yaml': lock.replace('wrong++;', operation) });
  expect(findings).toMatchObject([{ kind: 'overrun', location: { line: 25 }, input: [{ input: 'key' }] }]);
});

test.each([
  ['wrong < 2', 'wrnog < 2', ':22: transitions.refuse.domain-guard: wrnog is not declared. Did you mean wrong?'],
  ['wrong++', 'wrogn++', ':23: transitions.refuse.do: wrogn is not declared. Did you mean wrong?'],
  ['code != 271828', 'cod != 1', ':21: transitions.refuse.input-guard: cod is not declared. Did you mean code?'],
  ['input: close', 'input: close\n    do: wrong = code', ':35: transitions.relock.do: code is not declared. It is'],
  ['wrong++', 'emit_clik()', ':23: transitions.refuse.do: emit_clik is not defined. Did you mean emit_click?'],
  ['wrong < 2', 'small(wrong)', ':22: transitions.refuse.domain-guard: small is not defined.'],
  ['wrong < 2', '次数 < 2', ':22: transitions.refuse.domain-guard: 次数 is not declared.'],
  ['code: any', 'code: 9..1', ':5: inputs.key.code: the range 9..1 is empty.'],
  ['code: any', 'uint9_t code: any', ":5: inputs.key.uint9_t code: unknown type name 'uint9_t'"],
])('a mistake in its C, %s as %s, names its key', async (right, wrong, message) => {
  await expect(run({ 'lock.yaml': lock.replace(right, wrong) })).rejects.toThrow(`lock.yaml${message}`);
});
