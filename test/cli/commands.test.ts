import { chmodSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { split } from 'shlex';
import { expect, onTestFinished, test, vi } from 'vitest';
import { commandPath, longpole, longpoleJson, start } from '../support/command.js';
import { workspace } from '../support/workspace.js';

const files = {
  "it's here/count.c": `#include <stdio.h>
int count(unsigned char n) { volatile int total = 0; while (n--) total++; return total; }
int chatty(unsigned char n) { puts("{ noise"); fputs("noise", stderr); fflush(stdout); return count(n); }
int divide(unsigned char n) {
  return count(n) / (n - 7);
}
int sum(const int *a, int n) { int total = 0; for (int i = 0; i < n; i++) total ^= count(a[i] >> 9); return total; }
`,
  'broken.c': 'int broken(int n) { return n + ; }',
};
const source = "it's here/count.c";
const quickly = ['--metric', 'steps', '--evals', '2000', '--seed', '1'];

test('a search prints its answer, saves it, and gives a replay command that works', async () => {
  const cwd = workspace(files);
  const { status, stdout, stderr } = await longpole(
    cwd,
    'search',
    source,
    '--fn',
    'count',
    '--input',
    'n=0..99',
    ...quickly,
  );
  expect([status, stdout]).toEqual([
    0,
    expect.stringMatching(/count\.c:2\n.*n = 99\n.*untrained .*Highest observed.*Clock: /s),
  ]);
  const saved = (await longpoleJson(cwd, 'report')).json;
  const [, ...replay] = split(/^Replay: (.*)$/m.exec(stderr)?.[1] ?? '');
  const [replayed] = (await longpoleJson(cwd, ...replay)).json.routines[0].cases;
  expect(replayed).toMatchObject({ input: { n: 99 }, steps: saved.routines[0].best.steps });
});

test('--json is one document whatever the routine prints', async () => {
  const { status, json } = await longpoleJson(workspace(files), 'search', source, '--fn', 'chatty', ...quickly);
  expect(status).toBe(0);
  expect(json).toMatchObject({ format: 1, command: 'search', seed: 1, routines: [{ best: { input: { n: 255 } } }] });
  expect(Object.keys(json.environment)).toEqual(expect.arrayContaining(['cpu', 'clock', 'compiler', 'flags']));
});

test("a build error is shown in the compiler's words", async () => {
  const { status, stdout, stderr } = await longpole(workspace(files), 'search', 'broken.c', '--fn', 'broken');
  expect([status, stdout, stderr]).toEqual([
    2,
    '',
    expect.stringMatching(/broken\.c:1:\d+: error: expected expression/),
  ]);
});

test('a routine that fails loses no other, and a finding outranks the failure', async () => {
  const config = `defaults: { sources: "${source}" }\nroutines:\n  broken: { sources: broken.c }\n  count:\n  divide:\n`;
  const cwd = workspace({ ...files, 'longpole.yaml': config });
  const { status, json } = await longpoleJson(cwd, 'search', ...quickly);
  expect(status).toBe(1);
  expect(json.routines).toMatchObject([
    { name: 'broken', error: { code: 'build' } },
    { name: 'count', best: { input: { n: 255 } }, findings: [] },
    {
      name: 'divide',
      best: { input: { n: 255 } },
      findings: [{ kind: 'crash', input: { n: 7 }, location: { line: 5 } }],
    },
  ]);
  expect((await longpole(cwd, 'search', '--only', 'broken', '--only', 'count', ...quickly)).status).toBe(2);
});

test('what inspect prints is a config that states every guess', async () => {
  const cwd = workspace(files);
  const { stdout } = await longpole(
    cwd,
    'inspect',
    source,
    '--fn',
    'sum',
    '--cflags',
    "-DNAME='a b'",
    '--require',
    '!(n & 1)',
  );
  expect(stdout).toContain('# Guessed');
  writeFileSync(join(cwd, 'longpole.yaml'), stdout);
  const again = await longpole(cwd, 'inspect');
  expect(again.stdout).toBe(stdout.replace(/^ *#.*\n|, a guessed length/gm, ''));
});

test('doctor names the clock', async () => {
  const { status, stdout } = await longpole(workspace(), 'doctor');
  expect([status, stdout]).toEqual([0, expect.stringMatching(/Clock .*Step .*Overhead .*Noise /s)]);
});

/** The live processes whose environment holds `mark`. */
function marked(mark: string): string[] {
  return readdirSync('/proc').filter((id) => {
    try {
      return /^\d+$/.test(id) && readFileSync(`/proc/${id}/environ`, 'latin1').includes(mark);
    } catch {
      return false;
    }
  });
}

async function startLongSearch(...more: string[]) {
  const cwd = workspace(files);
  const args = [
    commandPath,
    'search',
    source,
    '--fn',
    'sum',
    '--strategy',
    'random',
    '--budget',
    '1h',
    '--json',
    ...more,
  ];
  const run = start(process.execPath, args, { cwd, detached: true, env: { ...process.env, TEST_MARK: cwd } });
  await vi.waitFor(() => expect(run.output.stderr).toContain('best so far'), { timeout: 90_000 });
  expect(marked(cwd).length).toBeGreaterThan(1);
  return { ...run, cwd, id: run.child.pid as number };
}

test.each([
  ['Ctrl-C, which reaches the whole group,', (id) => process.kill(-id, 'SIGINT')],
  ['SIGTERM', (id) => process.kill(id, 'SIGTERM')],
])('%s prints and saves what was found, and leaves no process', async (_, interrupt) => {
  const { cwd, id, ended } = await startLongSearch();
  interrupt(id);
  const { status, stdout } = await ended;
  expect(status).toBe(130);
  const result = JSON.parse(stdout);
  expect(result).toMatchObject({
    interrupted: true,
    routines: [{ best: { steps: expect.any(Number) }, findings: [] }],
  });
  expect((await longpoleJson(cwd, 'report')).json).toEqual(result);
  await vi.waitFor(() => expect(marked(cwd)).toEqual([]), { timeout: 10_000 });
});

test('even SIGKILL leaves no process', async () => {
  const { cwd, id } = await startLongSearch();
  process.kill(id, 'SIGKILL');
  await vi.waitFor(() => expect(marked(cwd)).toEqual([]), { timeout: 10_000 });
});

test('a second interrupt does not wait for a stuck compiler', async () => {
  const cwd = workspace({ ...files, 'stuck-cc': '#!/bin/sh\ntouch started\nexec sleep 600\n' });
  chmodSync(join(cwd, 'stuck-cc'), 0o755);
  const args = [commandPath, 'search', source, '--fn', 'count', '--cc', './stuck-cc'];
  const { child, ended } = start(process.execPath, args, { cwd, detached: true });
  onTestFinished(() => void process.kill(-(child.pid as number), 'SIGKILL'));
  await vi.waitFor(() => expect(readdirSync(cwd)).toContain('started'), { timeout: 90_000 });
  const presses = setInterval(() => child.kill('SIGINT'), 300);
  expect((await ended.finally(() => clearInterval(presses))).status).toBe(130);
});
