// An example rig for insertion_sort.c. It turns longpole's lines into requests to firmware.c, and its answers into
// lines. docs/targets.md describes the protocol.
import { createInterface } from 'node:readline';
import { exchange, hertz } from './board.mjs';

async function run({ a, n }) {
  // An int has 16 bits on the board.
  if (n > 255 || a.some((value) => value < -32768 || value > 32767)) return 'skip';
  const request = Buffer.alloc(1 + 2 * n, n);
  for (let i = 0; i < n; i++) request.writeInt16LE(a[i], 1 + 2 * i);
  const cycles = (await exchange(request, 2)).readUInt16LE();
  return cycles > 0 ? `cycles=${cycles}` : 'hang the 16-bit timer overflowed';
}

for await (const line of createInterface({ input: process.stdin })) {
  const [, command, number, rest] = /^(\w+) (\d+) (.*)$/.exec(line);
  if (command === 'run') console.log(`${number} ${await run(JSON.parse(rest))}`);
  else if (number === '1' && rest === 'insertion_sort') console.log(`ready hz=${hertz}`);
  else console.log(`error this rig speaks version 1 and runs insertion_sort, not "${line}"`);
}
