import { isDeepStrictEqual } from 'node:util';
import type { Accepted } from '../../result/change.js';
import type { Finding } from '../../result/schema.js';
import { type Entry, entryPath, type StoredInput, updateEntry } from '../../result/store.js';
import { Elites } from '../../search/elites.js';
import { Preprocessed } from '../../subject/code/preprocessed.js';
import type { Subject } from '../../subject/subject.js';
import { LongpoleError } from '../../support/errors.js';
import { shortPath } from '../../support/files.js';
import type { Guidance } from '../exploration.js';
import { knownFaultNote } from './faults.js';
import type { Gated } from './gate.js';
import { shareOfBudget } from './gather.js';
import { findCommit, repositoryOf, uncommitted } from './git.js';
import { distinct } from './inputs.js';
import { isPriced, measuredFully, type Priced, type Version, worstOf } from './version.js';

export interface Fitting {
  stored: StoredInput;
  record: Uint8Array;
}

/** The commit that holds the routine's sources and headers as they are now; null outside git. */
export async function committedRevision({ sources }: Subject): Promise<string | null> {
  const root = await repositoryOf(sources[0].cwd, sources[0].path);
  if (!root) return null;
  const files = (await Promise.all(sources.map((source) => Preprocessed.of(source)))).flatMap((code) => code.files());
  const changed = (await uncommitted(root, [...new Set(files)])).map(shortPath);
  const head = await findCommit(root, 'HEAD');
  if (head && changed.length === 0) return head;
  const cause =
    changed.length > 0 ? `there are uncommitted changes in ${changed.join(', ')}` : 'this repository has none yet';
  throw new LongpoleError('usage', `--update records a commit for later runs to build, and ${cause}. Commit first.`);
}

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

  const worst = inputs.length > 0 ? await worstOf(version, inputs) : undefined;
  const foundAfter = candidates.find(({ record }) => record === worst?.record)?.foundAfter ?? {
    evaluations: 0,
    seconds: 0,
  };
  const faults = await version.findings(true);
  const notes = [
    ...faults.slice(0, knownCount).map((fault) => knownFaultNote(fault, 'is in the store')),
    ...version.notes(),
  ];
  const best = worst ? { ...(await measuredFully(version, worst)), foundAfter } : null;
  return { answer: { evaluations, seconds, best, findings: faults.slice(knownCount), notes }, inputs };
}

function countsOf({ measured: { steps, cycles, stackBytes, heapBytes } }: Priced) {
  return { steps, cycles: cycles?.estimate, stackBytes, heapBytes };
}

/** The worst input, then the dearest that are unlike each other. Among equals the earlier stay, so the file rarely changes. */
function variedOf(inputs: Priced[], worst: Priced, stride: number): Priced[] {
  const elites = new Elites(stride);
  for (const { record, cost } of inputs) elites.offer(record, 0, -cost);
  const others = elites.members.flatMap(
    (elite) => inputs.find(({ record }) => Buffer.compare(record, elite.record) === 0) ?? [],
  );
  return [...new Set([worst, ...others])];
}

export interface Acceptance {
  store: string;
  revision: string | null;
  /** As it was when the run began. */
  entry: Entry | undefined;
  fitting: Fitting[];
}

/** Writes what was found to the store. What other metrics, other targets and a concurrent run put there stays. */
export async function accept(
  version: Version,
  { answer, inputs }: Gated,
  { store, revision, entry, fitting }: Acceptance,
): Promise<Accepted> {
  const { routine, subject, space } = version;
  const tag = { metric: routine.metric, target: routine.description.mcu };
  const worst = inputs.find(({ measured }) => isDeepStrictEqual(measured.input, answer.best?.input)) ?? inputs[0];
  const faultRow = ({ kind, input }: Finding): StoredInput[] =>
    input === undefined ? [] : [{ ...tag, fault: kind, input }];
  const rows: StoredInput[] = [
    ...variedOf(inputs, worst, space.stride).map((priced) => ({
      ...tag,
      ...countsOf(priced),
      input: priced.measured.input,
    })),
    ...(await version.findings(false)).flatMap(faultRow),
  ];
  const isSuperseded = (row: StoredInput): boolean => {
    if (row.target !== tag.target) return false;
    const isRead = entry?.inputs.some((other) => isDeepStrictEqual(other, row));
    const fits = fitting.some(({ stored }) => isDeepStrictEqual(stored, row));
    if (row.metric !== tag.metric) return Boolean(isRead) && !fits;
    return isRead || rows.some(({ input }) => isDeepStrictEqual(input, row.input));
  };
  const step = { date: new Date().toISOString().slice(0, 10), revision, ...tag, ...countsOf(worst) };
  const isRepeat = (earlier: object): boolean =>
    JSON.stringify({ ...earlier, date: step.date }) === JSON.stringify(step);

  version.context.signal.throwIfAborted();
  const written = await updateEntry(store, subject.name, (present) => {
    const { inputs: kept = [], history = [] } = present ?? {};
    const last = history.findLast(({ metric, target }) => metric === tag.metric && target === tag.target);
    const all = [...rows, ...kept.filter((row) => !isSuperseded(row))];
    return {
      revision,
      inputs: all.sort((a, b) => `${a.target ?? ''} ${a.metric}`.localeCompare(`${b.target ?? ''} ${b.metric}`, 'en')),
      history: last && isRepeat(last) ? history : [...history, step],
    };
  });
  return { file: shortPath(entryPath(store, subject.name)), revision, inputs: written.inputs.length };
}
