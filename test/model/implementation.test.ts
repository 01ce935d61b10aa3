import { join } from 'node:path';
import { expect, test } from 'vitest';
import { model, statusOf } from '../../src/index.js';
import { packageRoot } from '../../src/support/paths.js';
import { longpole, longpoleJson } from '../support/command.js';
import { workspace } from '../support/workspace.js';
import { key, lock, run } from './models.js';

const source = `static enum { SHUT, OPEN, JAMMED } state;
static int wrong;
static int try_code(int code) {
  if (code == 271828) { state = OPEN; wrong = 0; return 0; }
  if (wrong == 2) { state = JAMMED; return -1; }
  return ++wrong;
}
static void shut(void) { state = SHUT; }
`;
const bound = (deadline = 'none', file = 'lock.c') => `${lock}    deadline: ${deadline}
implementation:
  sources: [${file}]
  declarations: static int answer;
  inputs: { key: answer = try_code(code), close: shut(); answer = -1 }
  observe: if (answer == 0) emit_click(); else if (answer > 0) emit_refused(answer);
  states: { shut: state == SHUT, open: state == OPEN, jammed: state == JAMMED }
`;

test.each(['lock.c', 'lock.cpp'])('a right implementation in %s has no findings', async (file) => {
  const { findings, notes, model, result } = await run(
    { 'lock.yaml': bound('1s', file), [file]: source },
    { evals: 3000 },
  );
  expect([findings, notes, statusOf(result)]).toEqual([[], undefined, 0]);
  expect(model.transitions[3].deadline).toMatchObject({ status: 'met', declared: 1e9 });
});

test.each([
  ['wrong = 0; ', '', 'refuse should give refused(1), and the implementation gives refused(2)', 4],
  ['return -1', 'return 0', 'jam should give nothing, and the implementation gives click', 3],
  ['state = JAMMED', 'state = OPEN', 'jam should end in jammed, and the implementation is in open', 3],
  ['return ++', 'if (code == 4242) state = OPEN; return ++', 'refuse should leave the state as it is', 1],
])('the fault "%s" to "%s" is found', async (right, wrong, message, events) => {
  const { findings } = await run({ 'lock.yaml': bound(), 'lock.c': source.replace(right, wrong) });
  expect(findings).toMatchObject([{ kind: 'counterexample', message: expect.stringContaining(message) }]);
  expect(findings[0].input).toHaveLength(events);
});

test('a crash is placed in the implementation, with the events that cause it', async () => {
  const crashing = source.replace('state = SHUT;', '*(volatile int *)8 = 0;');
  const { findings } = await run({ 'lock.yaml': bound(), 'lock.c': crashing });
  expect(findings).toMatchObject([{ kind: 'crash', location: { line: 8 }, input: [key(271828), { input: 'close' }] }]);
});

test('says what it had no way to check', async () => {
  const { notes = [] } = await run({ 'lock.yaml': bound().replace(/ {2}observe:.*/s, ''), 'lock.c': source });
  expect(notes.join()).toMatch(/Outputs were not checked.*not checked.*: shut, open, jammed/);
});

test('a deadline that varies is judged where it is shortest', async () => {
  const text = bound('{ opened == 3: 10ns * opened, else: 1s }')
    .replace('wrong: 0', 'wrong: 0\n  opened: 0')
    .replace('wrong = 0;', 'wrong = 0; opened++;');
  const slow = source.replace('state = SHUT;', 'for (volatile int i = 0; i < 20000; i++) {} state = SHUT;');
  const { findings } = await run({ 'lock.yaml': text, 'lock.c': slow }, { evals: 5000 });
  expect(findings).toMatchObject([{ kind: 'deadline', declared: 30 }]);
  expect(findings[0].message).toMatch(/^relock takes [\d.]+ [µm]s on .* [µm]s over its deadline of 30.0 ns\.$/);
  expect(findings[0].input).toHaveLength(6);
});

/** Closing takes `nanoseconds`, a C expression in `luck`. That comes from the clock, which no run restores. */
async function closingIn(nanoseconds: string, deadline: string) {
  const stall = `struct timespec a, b; clock_gettime(CLOCK_MONOTONIC, &a);
    unsigned luck = (unsigned)a.tv_nsec * 2654435761u >> 16;
    do clock_gettime(CLOCK_MONOTONIC, &b); while ((b.tv_sec - a.tv_sec) * 1e9 + b.tv_nsec - a.tv_nsec < (${nanoseconds}));`;
  const files = {
    'lock.yaml': bound(deadline),
    'lock.c': `#include <time.h>\n${source.replace('state = SHUT;', `${stall} state = SHUT;`)}`,
    'case.json': JSON.stringify([key(271828), { input: 'close' }]),
  };
  return run(files, { cases: ['case.json'] });
}

test('a stall now and then, as from an interrupt, is no miss', async () => {
  expect((await closingIn('luck % 10 ? 0 : 400000', '100us')).findings).toEqual([]);
});

test('a deadline within the spread is undecided', async () => {
  const { findings, model, result } = await closingIn('luck % 400 * 1000', '320us');
  expect([findings, model.transitions[3].deadline?.status, statusOf(result)]).toEqual([[], 'undecided', 3]);
});

test('given sequences are checked against the model, and idle events are named', async () => {
  const replay = (events: unknown) =>
    run({ 'lock.yaml': bound(), 'lock.c': source, 'case.json': JSON.stringify(events) }, { cases: ['case.json'] });
  const { notes, evaluations } = await replay([{ input: 'close' }, key(3)]);
  expect([notes, evaluations]).toEqual([[expect.stringMatching(/passed over: 1\.$/)], 1]);
  await expect(replay([{ input: 'kye' }])).rejects.toThrow(/case.json: event 1 needs .* Did you mean key\?/);
  await expect(replay([{ input: 'key', cod: 1 }])).rejects.toThrow(/event 1: cod .* Did you mean code\?/);
});

const transport = join(packageRoot, 'subjects/transport/transport.yaml');

test('the transport misses its deadline after a history of nine events, and the result replays', async () => {
  const cwd = workspace();
  const { status, json, stderr } = await longpoleJson(cwd, 'model', transport, '--seed', '1', '--evals', '60000');
  const [{ findings }] = json.routines;
  expect(status).toBe(1);
  expect(findings).toMatchObject([{ kind: 'deadline', message: expect.stringMatching(/^acknowledge /) }]);
  expect(findings[0].observed).toBeGreaterThan(findings[0].declared);
  expect(findings[0].input.length).toBeGreaterThanOrEqual(9);

  const saved = /Saved: (.*)/.exec(stderr)?.[1] ?? '';
  const again = await longpole(cwd, 'model', transport, '--case', saved);
  expect([again.status, again.stdout]).toEqual([1, expect.stringMatching(/acknowledge .*% +missed/)]);
  expect((await longpole(cwd, 'report', saved)).stdout).toContain('Reached 4 of 4 states and 14 of 14 transitions');
});

test('the mended transport has no findings', async () => {
  const result = await model({
    file: transport,
    cwd: workspace(),
    cflags: '-DAUDIT_WHEN_IDLE',
    seed: 1,
    evals: 30_000,
  });
  expect(result.routines[0].findings).toEqual([]);
});

test('Ctrl-C keeps a fault that was found', async () => {
  const stop = new AbortController();
  const onProgress = (event: { kind: string }) => void (event.kind === 'measuring' && stop.abort());
  const files = { 'lock.yaml': bound(), 'lock.c': source.replace('return -1', 'return 0') };
  const { findings, result } = await run(files, { signal: stop.signal, onProgress });
  expect(statusOf(result)).toBe(130);
  expect(findings[0].message).toContain('jam should give nothing');
});
