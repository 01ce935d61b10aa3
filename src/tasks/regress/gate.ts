import type { Change } from '../../result/change.js';
import type { Finding, RoutineResult } from '../../result/schema.js';
import { shortPath } from '../../support/files.js';
import { amount, figure } from '../../support/units.js';
import type { Both } from '../../timing/paired-verdict.js';
import type { Guidance } from '../exploration.js';
import { faultNote, sortFaults } from './faults.js';
import { cleanOn, type Gathered, gather, type Trial } from './gather.js';
import { grownLines } from './lines.js';
import { discoveryOf, driftOf, isPair, type Remembered, widestGapOf } from './sightings.js';
import type { Tree } from './tree.js';
import { dearestOf, isPriced, isTimed, measuredFully, type Priced, type Version, worstOf } from './version.js';
import { type Rival, ratioOf, type Weighing, weighExactly, weighTimes } from './weigh.js';

export interface GateOptions {
  tree: Tree;
  /** Today's files that the old version is built from too. */
  shared: string[];
  /** The metric is time, and both versions have the same machine code. */
  identical: boolean;
  stored: Uint8Array[];
  remembered: Remembered[];
  guidance: Guidance;
  /** In the whole project, whatever the shard. */
  routines: number;
}

export interface Gated {
  answer: Omit<RoutineResult, 'name'>;
  /** Every input that ran cleanly on new. */
  inputs: Priced[];
}

const trialOf = (trials: Trial[], priced: Priced | undefined): Trial | undefined =>
  trials.find((trial) => isPriced(trial.new) && trial.new.record === priced?.record);

/** An input that old faults on is left out: handling it at all is a repair, however long that takes. */
function rivalsOf(trials: Trial[]): Rival[] {
  const priced = (replay: Trial['old']): Priced | undefined => (isPriced(replay) ? replay : undefined);
  return trials
    .filter(({ old }) => old !== 'faulted')
    .map((trial) => ({ old: priced(trial.old), new: priced(trial.new) }))
    .filter((rival) => rival.old ?? rival.new)
    .sort((a, b) => Math.max(b.old?.cost ?? 0, b.new?.cost ?? 0) - Math.max(a.old?.cost ?? 0, a.new?.cost ?? 0));
}

async function weigh(
  { old, new: newer }: Both<Version>,
  trials: Trial[],
  routines: number,
): Promise<Weighing | undefined> {
  const rivals = rivalsOf(trials);
  if (!rivals.some((rival) => rival.old) || !rivals.some((rival) => rival.new)) return undefined;
  return isTimed(old) && isTimed(newer)
    ? weighTimes(rivals, { old: old.bench, new: newer.bench }, routines)
    : weighExactly(rivals, newer);
}

function regressionOf({ worst, inputs }: Weighing, { subject }: Version, lines: Change['lines']): Finding {
  const ratio = ratioOf(worst);
  const growth = ratio >= 2 ? `is ${ratio.toFixed(1)} times what it was` : `grew by ${((ratio - 1) * 100).toFixed(1)}%`;
  const { file, line } = lines?.[0] ?? subject.location;
  return {
    kind: 'regression',
    message: `The worst case ${worst.old > 0 ? growth : 'grew'}, from ${figure(worst.old)} to ${amount(worst.new, worst.unit)}.`,
    location: { file: shortPath(file), line },
    input: inputs.new.measured.input,
  };
}

function repairNotes(trials: Trial[], weighing: Weighing, unit: string): string[] {
  const repaired = dearestOf(
    cleanOn(
      'new',
      trials.filter(({ old }) => old === 'faulted'),
    ),
  );
  return repaired && repaired.cost > weighing.inputs.new.cost
    ? [`Inputs that the old version faults on are not compared. They now cost up to ${amount(repaired.cost, unit)}.`]
    : [];
}

function driftNote({ old, new: now, unit }: NonNullable<Change['drift']>): string {
  return (
    `The stored inputs took up to ${amount(old, unit)} when they were accepted, and the same commit now takes ${figure(now)}. ` +
    'A file that is not compared, or the description, has changed since. Accept that with `longpole regress --update`, ' +
    'or give --against a folder that holds the whole old build.'
  );
}

function changeOf({ routine }: Version, { tree, shared, identical }: GateOptions): Change {
  return {
    against: tree.label,
    threshold: routine.threshold,
    ...(shared.length > 0 && { shared }),
    ...(identical && { identical }),
  };
}

async function decide(versions: Both<Version>, gathered: Gathered, options: GateOptions): Promise<Gated['answer']> {
  const { trials, broken, evaluations, seconds } = gathered;
  const { tree, identical, remembered, routines } = options;
  const { new: newer } = versions;
  const { unit, routine } = newer;
  const weighing = identical ? undefined : await weigh(versions, trials, routines);
  const worst = weighing?.inputs.new ?? (await worstOf(newer, cleanOn('new', trials)));
  const witness = trialOf(trials, worst);
  const { fresh: findings, known } = await sortFaults(versions, broken);
  const notes = [
    ...known.map((fault) => faultNote('Not new', fault, 'is in the old version too')),
    ...newer.notes(),
    ...(weighing ? repairNotes(trials, weighing, unit) : []),
  ];

  const pairs = trials.filter(isPair);
  const isSlower = weighing?.verdict === 'regressed';
  const gap = widestGapOf(pairs, routine.threshold);
  const slowPath = gap?.isSlowPath && !isSlower;
  const change: Change = {
    ...changeOf(newer, options),
    ...(weighing && { threshold: weighing.threshold, worst: weighing.worst, timing: weighing.timing }),
    widestGap: gap && {
      input: gap.pair.new.measured.input,
      old: gap.pair.old.cost,
      new: gap.pair.new.cost,
      unit,
      ...(slowPath && { slowPath }),
    },
    discovery: discoveryOf(pairs, newer),
    drift: driftOf(pairs, remembered, newer),
    lines: slowPath ? await grownLines(versions, gap.pair, tree) : undefined,
  };
  if (isSlower) {
    const replayed = witness && isPair(witness) ? witness.old : undefined;
    if (!replayed)
      notes.push("The old version does not take this input, so it is compared with the old version's own worst.");
    change.lines = await grownLines(versions, { ...weighing.inputs, ...(replayed && { old: replayed }) }, tree);
    findings.unshift(regressionOf(weighing, newer, change.lines));
  }
  const isSame = identical && worst !== undefined;
  if (!weighing && !isSame) notes.push('There was no input that the two versions could be compared on.');
  if (change.drift) notes.push(driftNote(change.drift));
  const weighed = isSame ? 'unchanged' : weighing?.verdict;
  const verdict = findings.length > 0 ? 'regressed' : weighed && !change.drift ? weighed : 'undecided';
  return {
    evaluations,
    seconds,
    verdict,
    ratio: isSame ? { estimate: 1, low: 1, high: 1 } : weighing?.ratio,
    change,
    best: worst && witness ? { ...(await measuredFully(newer, worst)), foundAfter: witness.foundAfter } : null,
    findings,
    notes,
    ...(verdict === 'undecided' && { undecided: true }),
  };
}

/** Half a comparison decides nothing, but what it met on new is still worth showing. */
async function cutShort(newer: Version, gathered: Gathered, options: GateOptions): Promise<Gated['answer']> {
  const { trials, evaluations, seconds } = gathered;
  const worst = dearestOf(cleanOn('new', trials));
  const witness = trialOf(trials, worst);
  const faults = await newer.findings(false);
  return {
    evaluations,
    seconds,
    verdict: 'undecided',
    change: changeOf(newer, options),
    best: worst && witness && { ...worst.measured, foundAfter: witness.foundAfter },
    findings: [],
    notes: faults.map((fault) => faultNote('Perhaps new', fault, 'was not compared with the old version')),
    undecided: true,
    interrupted: true,
  };
}

/** Compares the worst cases of two versions. */
export async function gate(versions: Both<Version>, options: GateOptions): Promise<Gated> {
  const { signal, onProgress } = versions.new.context;
  const gathered = await gather(versions, options.stored, options.guidance, options.identical);
  const inputs = cleanOn('new', gathered.trials);
  try {
    signal.throwIfAborted();
    onProgress({ kind: 'measuring' });
    return { answer: await decide(versions, gathered, options), inputs };
  } catch (error) {
    if (!signal.aborted) throw error;
    return { answer: await cutShort(versions.new, gathered, options), inputs };
  }
}
