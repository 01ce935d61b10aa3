import { outset } from '../budgets.js';
import type { Guidance } from '../exploration.js';
import { faultNote } from './faults.js';
import type { Gated } from './gate.js';
import { shareOfBudget } from './gather.js';
import { distinct, type Fitting } from './inputs.js';
import { isPriced, measuredFully, type Priced, type Version, worstOf } from './version.js';

/** Searches one version alone. A fault is a finding unless the store already has one of its kind that recurs. */
export async function survey(version: Version, fitting: Fitting[], guidance: Guidance): Promise<Gated> {
  const inputs: Priced[] = [];
  const replay = async (records: Uint8Array[]): Promise<void> => {
    for (const record of distinct(records)) {
      if (inputs.some((known) => Buffer.compare(known.record, record) === 0)) continue;
      const priced = await version.replay(record);
      if (isPriced(priced)) inputs.push(priced);
    }
  };
  await replay(fitting.filter(({ stored }) => stored.fault).map(({ record }) => record));
  const knownCount = (await version.findings(false)).length;
  await replay(fitting.filter(({ stored }) => !stored.fault).map(({ record }) => record));
  const starts = [...inputs.map(({ record }) => record), ...(guidance.starts ?? [])];
  const { candidates, evaluations, seconds } = await version.explore(
    { ...guidance, starts },
    shareOfBudget(version, 1),
  );
  version.context.signal.throwIfAborted();
  version.context.onProgress({ kind: 'measuring' });
  await replay(candidates.map(({ record }) => record));

  const worst = await worstOf(version, inputs);
  const foundAfter = candidates.find(({ record }) => record === worst?.record)?.foundAfter ?? outset;
  const faults = await version.findings(true);
  const notes = [
    ...faults.slice(0, knownCount).map((fault) => faultNote('Not new', fault, 'is in the store')),
    ...version.notes(),
  ];
  const best = worst ? { ...(await measuredFully(version, worst)), foundAfter } : null;
  return { answer: { evaluations, seconds, best, findings: faults.slice(knownCount), notes }, inputs };
}
