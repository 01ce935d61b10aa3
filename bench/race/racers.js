import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { inputOf, run, score } from './routine.js';

const command = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

/**
 * Each racer runs on one CPU until `optimum` or `seconds`, and gives its input and ticks, when it got them (`foundAfter`, in
 * seconds from its first evaluation) and its evaluations a second.
 */
const pinned = (cpu, program, args, options) =>
  run('taskset', ['-c', String(cpu), program, ...args], { maxBuffer: 2 ** 28, ...options });

export async function libFuzzer({ routine, fuzzer, folder }, { cpu, seed, seconds, optimum }) {
  const corpus = mkdtempSync(join(folder, 'corpus-'));
  writeFileSync(join(corpus, 'zeros'), Buffer.alloc(routine.bytes));
  const flags = ['-len_control=0', '-reduce_inputs=0', '-verbosity=0', `-max_len=${routine.bytes}`, `-seed=${seed}`];
  const env = { ...process.env, ...(optimum && { OPTIMUM: String(optimum) }) };
  const { stdout } = await pinned(cpu, fuzzer, [...flags, `-max_total_time=${Math.ceil(seconds)}`, corpus], {
    env,
    cwd: folder,
  });
  const lines = stdout
    .trim()
    .split('\n')
    .map((line) => line.split(' '))
    .map(([ticks, time, evaluations, hex]) => ({ ticks: +ticks, time: +time, evaluations: +evaluations, hex }));
  // libFuzzer checks its time limit in whole seconds, and so runs over it.
  const { ticks, hex } = lines.findLast(({ time }) => time <= seconds) ?? lines[0];
  const last = lines.at(-1);
  return {
    ticks,
    input: inputOf(routine, Buffer.from(hex, 'hex')),
    foundAfter: lines.find((line) => line.ticks === ticks).time,
    rate: last.evaluations / last.time,
  };
}

async function searchFor({ routine, scorer, folder }, { cpu, seed, seconds }) {
  const options = [
    '--metric',
    'steps',
    '--seed',
    String(seed),
    '--budget',
    `${seconds}s`,
    '--out',
    join(folder, `out-${cpu}`),
    '--json',
  ];
  const { stdout } = await pinned(cpu, process.execPath, [
    command,
    'search',
    routine.file,
    '--fn',
    routine.name,
    ...options,
  ]);
  const [{ best, evaluations, seconds: elapsed }] = JSON.parse(stdout).routines;
  return {
    ticks: await score(routine, scorer, best.input),
    input: best.input,
    foundAfter: best.foundAfter.seconds,
    rate: evaluations / elapsed,
  };
}

/**
 * longpole is never told about ticks, so it cannot stop at the optimum. One seed always takes the same course, so it is
 * given longer and longer budgets until the input it reports is good enough.
 */
export async function longpole(entry, race) {
  for (const seconds of [0.2, 1, 4].filter((budget) => race.optimum && budget < race.seconds)) {
    const result = await searchFor(entry, { ...race, seconds });
    if (result.ticks >= race.optimum) return result;
  }
  return searchFor(entry, race);
}
