// Trials of the whole command, searches and builds included.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { regress } from '../../dist/index.js';
import { readEntry } from '../../dist/result/store.js';
import { here } from './gates.js';

const MAGICS = ['0x7F454C46', '0xC0FFEE42'];
const KILLS = 10;

/** Accepts the plain routine, and returns a function that opens a slow path in it and gives the verdict. */
export async function prepareMagic({ folder, cpu }, budget) {
  const source = readFileSync(here('routines/dispatch.c'), 'utf8');
  const [old, cwd] = ['old', 'new'].map((name) => join(folder, name));
  for (const each of [old, cwd]) {
    mkdirSync(each);
    copyFileSync(here('routines/dispatch.c'), join(each, 'dispatch.c'));
  }
  const request = { cwd, sources: ['dispatch.c'], fn: 'dispatch', cpu, budget };
  await regress({ ...request, update: true });
  return async (run) => {
    writeFileSync(join(cwd, 'dispatch.c'), `#define MAGIC ${MAGICS[run % MAGICS.length]}u\n${source}`);
    const [{ verdict, ratio }] = (await regress({ ...request, against: old, seed: run })).routines;
    return { verdict, ratio: ratio.estimate };
  };
}

/** Kills updates of a large project at random moments, and then follows the memory of a comparison of all of it. */
export async function project({ folder }, count) {
  const cwd = join(folder, 'project');
  const store = join(cwd, 'longpole-store');
  const names = Array.from({ length: count }, (_, index) => `routine${index}`);
  const routines = Object.fromEntries(names.map((name) => [name, {}]));
  // They share their builds, so that the trial is over in a minute or two. Each still has its own runners and store file.
  const defaults = { sources: ['dispatch.c'], fn: 'dispatch', evals: 300, 'timing-budget': '100ms' };
  for (const [name, define] of [
    ['project', `#define MAGIC ${MAGICS[0]}u\n`],
    ['project-before', ''],
  ]) {
    mkdirSync(join(folder, name));
    writeFileSync(join(folder, name, 'dispatch.c'), define + readFileSync(here('routines/dispatch.c'), 'utf8'));
  }
  writeFileSync(join(cwd, 'longpole.yaml'), JSON.stringify({ defaults, routines }));

  let entries = [];
  for (let kill = 0; kill < KILLS; kill++) {
    const args = [
      here('../../dist/cli/main.js'),
      'regress',
      '--update',
      '--metric',
      'steps',
      '--shard',
      `${kill + 1}/${KILLS}`,
    ];
    const child = spawn(process.execPath, args, { cwd, stdio: ['ignore', 'pipe', 'ignore'] });
    const ended = once(child, 'close');
    await Promise.race([once(child.stdout, 'data'), ended]);
    await sleep(Math.random() * 200);
    child.kill('SIGKILL');
    await ended;
    // It throws on a damaged file.
    entries = (await Promise.all(names.map((name) => readEntry(store, name)))).filter(Boolean);
  }
  const strays = existsSync(store) ? readdirSync(store).length - entries.length : 0;
  console.log(`After ${KILLS} kills: ${entries.length} store files, all whole, and ${strays} scratch files or locks.`);

  const megabytes = [];
  const onRoutine = () => void megabytes.push(Math.round(process.memoryUsage.rss() / 1e6));
  const result = await regress({ cwd, against: '../project-before', onRoutine });
  const errors = result.routines.filter(({ error }) => error).length;
  const quarters = [1, 2, 3, 4].map((quarter) =>
    Math.max(...megabytes.slice(((quarter - 1) * count) / 4, (quarter * count) / 4)),
  );
  console.log(
    `${count} routines, ${errors} errors. Highest resident MB in each quarter of the run: ${quarters.join(', ')}.`,
  );
}
