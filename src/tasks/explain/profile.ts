import { basename } from 'node:path';
import type { Explanation } from '../../result/explanation.js';
import { Status } from '../../target/addon.js';
import { readingsOf } from '../../timing/readings.js';
import type { Specimen } from '../../timing/sampler.js';
import type { Workbench } from '../workbench.js';
import type { CodeMap } from './code-map.js';

/** How often each block ran in one call. */
export type Profile = Map<number, number>;

export async function profileOf(
  { host, context }: Workbench,
  { record, call }: Specimen,
): Promise<Profile | undefined> {
  const { counted, screen } = host;
  const options = { focus: call, stepLimit: screen.triage.limit.suspicious, signal: context.signal };
  return (await counted.runOne(record, options)) === Status.Ok ? readingsOf(counted.slots) : undefined;
}

/** Adds up both profiles under the key of each block's line, the dearest first. */
function totals<Key>(map: CodeMap, keyOf: (line: number) => Key, own: Profile, usual: Profile | undefined) {
  const sums = new Map<Key, { steps: number; typical?: number }>();
  for (const [name, profile] of [['steps', own] as const, ['typical', usual] as const]) {
    for (const [block, count] of profile ?? []) {
      const line = map.lineOfBlock[block];
      if (line === undefined) continue;
      const sum = sums.get(keyOf(line)) ?? { steps: 0, ...(usual && { typical: 0 }) };
      sum[name] = (sum[name] ?? 0) + count;
      sums.set(keyOf(line), sum);
    }
  }
  return [...sums].sort(([, a], [, b]) => b.steps - a.steps);
}

export function stepsBySource(map: CodeMap, own: Profile, usual?: Profile): Pick<Explanation, 'lines' | 'functions'> {
  const functionOf = (line: number): string => map.lines[line].function ?? `(${basename(map.lines[line].file)})`;
  return {
    lines: totals(map, (line) => line, own, usual).map(([line, sums]) => ({ ...map.lines[line], ...sums })),
    functions: totals(map, functionOf, own, usual).map(([name, sums]) => ({ name, ...sums })),
  };
}
