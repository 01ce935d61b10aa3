// Resident memory of the command and its runners over a long search. Run `npm run build` first. An argument gives the
// minutes.
import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { scratch } from './scratch.js';

const minutes = Number(process.argv[2] ?? 10);
const [command, source] = ['../dist/cli/main.js', 'race/routines/quicksort.c'].map((path) =>
  fileURLToPath(new URL(path, import.meta.url)),
);
const args = ['search', source, '--fn', 'quicksort', '--metric', 'steps', '--budget', `${minutes * 60 + 2}s`];
const { pid } = spawn(process.execPath, [command, ...args], { cwd: scratch(), stdio: 'ignore' });

const megabytesOf = (id) => /VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${id}/status`, 'utf8'))[1] / 1024;
for (let tenth = 1; tenth <= 10; tenth++) {
  await setTimeout(minutes * 6000);
  const runners = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').trim().split(' ');
  const total = [pid, ...runners].reduce((sum, id) => sum + megabytesOf(id), 0);
  console.log(`${((tenth * minutes) / 10).toFixed(1)} min: ${total.toFixed(0)} MB`);
}
