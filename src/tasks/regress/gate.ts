import type { Change } from '../../result/change.js';
import type { Finding, RoutineResult } from '../../result/schema.js';
import { shortPath } from '../../support/files.js';
import type { Both } from '../../timing/paired-verdict.js';
import type { Guidance } from '../exploration.js';
import { knownFaultNote, sortFaults } from './faults.js';
import { gather, type Trial } from './gather.js';
import { areIdentical } from './grid.js';
import { grownLines } from './lines.js';
import type { Tree } from './tree.js';
import { isPriced, isTimed, measuredFully, type Priced, type Version, worstOf } from './version.js';
import { exceeds, type Rival, ratioOf, type Weighing, weighExactly, weighTimes } from './weigh.js';

export interface GateOptions {
  tree: Tree;
  stored: Uint8Array[];
  guidance: Guidance;
  /** In the whole project, whatever the shard. */
  routines: number;
}

export interface Gated {
  answer: Omit<RoutineResult, 'name'>;
  /** Every input that ran cleanly on new. */
  inputs: Priced[];
}

type Pair = Trial & Both<Priced>;

const isPair = (trial: Trial): trial is Pair => isPriced(trial.old) && isPriced(trial.new);
const dearest = <T>(items: T[], cost: (item: T) => number): T | undefined =>
  items.toSorted((a, b) => cost(b) - cost(a))[0];

/** An input that old faults on is left out: handling it at all is a repair, however long that takes. */
function rivalsOf(trials: Trial[]): Rival[] {
  const priced = (replay: Trial['old']): Priced | undefined => (isPriced(replay) ? replay : undefined);
  return trials
    .filter(({ old }) => old !== 'faulted')
    .map((trial) => ({ old: priced(trial.old), new: priced(trial.new) }))
    .filter((rival) => rival.old ?? rival.new)
    .sort((a, b) => Math.max(b.old?.cost ?? 0, b.new?.cost ?? 0) - Math.max(a.old?.cost ?? 0, a.new?.cost ?? 0));
}

function sightings(
  trials: Trial[],
  { unit, routine: { threshold } }: Version,
): Pick<Change, 'widestGap' | 'discovery'> {
  const pairs = trials.filter(isPair);
  const gap = dearest(
    pairs.filter((pair) => exceeds(pair.new.cost, pair.old.cost, threshold)),
    (pair) => pair.new.cost - pair.old.cost,
  );
  const stored = dearest(
    pairs.filter(({ source }) => source === 'store'),
    ({ old }) => old.cost,
  );
  const found = dearest(pairs, (pair) => Math.min(pair.old.cost, pair.new.cost));
  const isDiscovery = stored && found && exceeds(Math.min(found.old.cost, found.new.cost), stored.old.cost, threshold);
  return {
    ...(gap && { widestGap: { input: gap.new.measured.input, old: gap.old.cost, new: gap.new.cost, unit } }),
    ...(isDiscovery && {
      discovery: { input: found.new.measured.input, cost: found.old.cost, storedCost: stored.old.cost, unit },
    }),
  };
}

function regressionOf({ worst, inputs }: Weighing, { subject }: Version, lines: Change['lines']): Finding {
  const ratio = ratioOf(worst);
  const growth = ratio >= 2 ? `is ${ratio.toFixed(1)} times what it was` : `grew by ${((ratio - 1) * 100).toFixed(1)}%`;
  const { file, line } = lines?.[0] ?? subject.location;
  return {
    kind: 'regression',
    message: `The worst case ${worst.old > 0 ? growth : 'grew'}, from ${Math.round(worst.old)} to ${Math.round(worst.new)} ${worst.unit}.`,
    location: { file: shortPath(file), line },
    input: inputs.new.measured.input,
  };
}

/** Compares the worst cases of two versions. */
export async function gate(versions: Both<Version>, { tree, stored, guidance, routines }: GateOptions): Promise<Gated> {
  const { old, new: newer } = versions;
  const hosts = old.bench && newer.bench && { old: old.bench.host, new: newer.bench.host };
  const identical = isTimed(newer) && hosts !== undefined && (await areIdentical(hosts));
  const { trials, broken, evaluations, seconds } = await gather(versions, stored, guidance, identical);
  newer.context.onProgress({ kind: 'measuring' });

  const rivals = rivalsOf(trials);
  const inputs = trials.flatMap((trial) => (isPriced(trial.new) ? [trial.new] : []));
  let weighing: Weighing | undefined;
  if (!identical && rivals.some((rival) => rival.old) && rivals.some((rival) => rival.new)) {
    weighing =
      isTimed(old) && isTimed(newer)
        ? await weighTimes(rivals, { old: old.bench, new: newer.bench }, routines)
        : weighExactly(rivals, newer);
  }
  const worst = weighing?.inputs.new ?? (inputs.length > 0 ? await worstOf(newer, inputs) : undefined);
  const witness = trials.find((trial) => isPriced(trial.new) && trial.new.record === worst?.record);
  const { fresh, known } = await sortFaults(versions, broken);
  const notes = [...known.map((fault) => knownFaultNote(fault, 'is in the old version too')), ...newer.notes()];

  const repaired = dearest(
    trials.flatMap(({ old, new: own }) => (old === 'faulted' && isPriced(own) ? own.cost : [])),
    Number,
  );
  if (repaired !== undefined && weighing && repaired > weighing.inputs.new.cost) {
    notes.push(
      `Inputs that the old version faults on are not compared. They now cost up to ${repaired} ${newer.unit}.`,
    );
  }

  const { threshold = newer.routine.threshold, timing } = weighing ?? {};
  const change: Change = {
    against: tree.label,
    threshold,
    worst: weighing?.worst,
    timing,
    ...sightings(trials, newer),
  };
  const findings = [...fresh];
  if (weighing?.verdict === 'regressed') {
    const replayed = witness && isPair(witness) ? witness.old : undefined;
    if (!replayed)
      notes.push("The old version does not take this input, so it is compared with the old version's own worst.");
    const compared = { old: replayed ?? weighing.inputs.old, new: weighing.inputs.new };
    if (hosts && newer.unit === 'steps') change.lines = await grownLines(hosts, compared, tree);
    findings.unshift(regressionOf(weighing, newer, change.lines));
  }
  const isSame = identical && worst !== undefined;
  if (!weighing && !isSame) notes.push('There was no input that the two versions could be compared on.');
  const verdict = fresh.length > 0 ? 'regressed' : isSame ? 'unchanged' : (weighing?.verdict ?? 'undecided');
  const best = worst && witness ? { ...(await measuredFully(newer, worst)), foundAfter: witness.foundAfter } : null;
  const answer: Gated['answer'] = {
    evaluations,
    seconds,
    verdict,
    ratio: isSame ? { estimate: 1, low: 1, high: 1 } : weighing?.ratio,
    change: { ...change, ...(identical && { identical }) },
    best,
    findings,
    notes,
    ...(verdict === 'undecided' && { undecided: true }),
  };
  return { answer, inputs };
}
