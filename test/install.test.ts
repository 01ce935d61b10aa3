import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageRoot } from '../src/support/paths.js';
import { commandPath, start } from './support/command.js';
import { workspace } from './support/workspace.js';

const project = {
  'package.json': '{ "type": "module" }',
  'count.c': 'int count(unsigned char n) { volatile int total = 0; while (n--) total++; return total; }',
};
const search = ['search', 'count.c', '--fn', 'count', '--metric', 'steps', '--evals', '2000', '--json'];
const slow = { timeout: 600_000 };

/** Without the settings that `npm test` hands down, as a user's shell would be. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_local_prefix)/.test(name)),
);

async function run(cwd, program, args, more = {}) {
  const ended = await start(program, args, { cwd, env: { ...env, ...more } }).ended;
  expect(ended.status, ended.stderr).toBe(0);
  return ended;
}

const install = (cwd, ...args) => run(cwd, 'npm', ['install', '--prefer-offline', '--no-audit', '--no-fund', ...args]);

/** The working tree's sources, with nothing built. */
function freshCopy() {
  const copy = workspace();
  const built = ['.git', '.longpole', 'node_modules', 'dist', 'build'];
  for (const name of readdirSync(packageRoot).filter((each) => !built.includes(each))) {
    cpSync(join(packageRoot, name), join(copy, name), { recursive: true });
  }
  return copy;
}

test('the tarball works without install scripts, and never writes into itself', slow, async () => {
  const copy = freshCopy();
  symlinkSync(join(packageRoot, 'node_modules'), join(copy, 'node_modules'));
  const tarball = join(copy, (await run(copy, 'npm', ['pack', '--silent'])).stdout.trim());
  const cwd = join(
    workspace(Object.fromEntries(Object.entries(project).map(([name, text]) => [`my app/${name}`, text]))),
    'my app',
  );
  await install(cwd, '--ignore-scripts', tarball);

  const installed = join(cwd, 'node_modules/longpole');
  const before = readdirSync(installed, { recursive: true });
  const firstUse = { LONGPOLE_CACHE: join(cwd, 'user cache'), CC: 'arm-none-eabi-gcc', CXX: 'arm-none-eabi-g++' };
  const firstRuns = [1, 2].map(() => run(cwd, 'node_modules/.bin/longpole', [...search, '--cc', 'gcc'], firstUse));
  for (const { stdout } of await Promise.all(firstRuns))
    expect(JSON.parse(stdout).routines[0].best.input).toEqual({ n: 255 });
  expect(readdirSync(firstUse.LONGPOLE_CACHE)).toHaveLength(1);
  expect(readdirSync(installed, { recursive: true })).toEqual(before);

  const program = `import { inspect } from 'longpole';
    console.log((await inspect({ sources: 'count.c', fn: 'count', require: 'n > 1' })).routines[0].name);`;
  expect((await run(cwd, process.execPath, ['--input-type=module', '-e', program])).stdout).toBe('count\n');
  const { exports } = JSON.parse(readFileSync(join(installed, 'package.json'), 'utf8'));
  expect([exports['.'].types, exports['./schema.json']].filter((file) => !existsSync(join(installed, file)))).toEqual(
    [],
  );
});

test('a git URL installs a working command', slow, async () => {
  const copy = freshCopy();
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@localhost', ...args], { cwd: copy });
  git('init', '--quiet');
  git('add', '.');
  git('commit', '--quiet', '--no-gpg-sign', '--message', 'Test');
  const cwd = workspace(project);
  await install(cwd, `git+file://${copy}`);
  const { stdout } = await run(cwd, 'node_modules/.bin/longpole', search);
  expect(JSON.parse(stdout).routines[0].best.input).toEqual({ n: 255 });
});

test.each([
  [[], 'cmake'],
  [['cmake'], 'g++'],
  [['cmake', 'g++'], 'make'],
])('with only %j on the path, one line says to install %s', async (present, missing) => {
  const cwd = workspace(project);
  mkdirSync(join(cwd, 'bin'));
  for (const name of present) symlinkSync(process.execPath, join(cwd, 'bin', name));
  const options = { cwd, env: { PATH: join(cwd, 'bin'), LONGPOLE_CACHE: join(cwd, 'cache') } };
  const { status, stderr } = await start(process.execPath, [commandPath, ...search], options).ended;
  expect([status, stderr]).toEqual([
    2,
    `longpole: ${missing} was not found: install it (on Debian or Ubuntu: apt install ${missing}).\n`,
  ]);
});
