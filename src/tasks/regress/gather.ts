import { relativeObjective } from '../../objectives/relative.js';
import type { Moment } from '../../search/gateway.js';
import type { Budget } from '../../search/run.js';
import type { Both } from '../../timing/paired-verdict.js';
import { after, outset, shareOf } from '../budgets.js';
import type { Guidance } from '../exploration.js';
import { climb } from '../explore.js';
import { asIs, distinct, translator } from './inputs.js';
import { isPriced, type Priced, type Replay, type Version } from './version.js';

/** One input on both versions. A version whose signature does not admit it has no replay. */
export interface Trial extends Partial<Both<Replay>> {
  source: 'store' | 'search' | 'gap';
  foundAfter: Moment;
}

export interface Gathered extends Moment {
  trials: Trial[];
  /** In new's layout: inputs that fault on new and run cleanly on old. */
  broken: Uint8Array[];
}

/** Of the budget: for each version's worst case, and for the gap between them. */
const shares = { each: 0.35, gap: 0.3 };
const mostBroken = 4;
const mostOfGap = 3;

export function cleanOn(side: 'old' | 'new', trials: Trial[]): Priced[] {
  return trials.flatMap((trial) => (isPriced(trial[side]) ? [trial[side]] : []));
}

export const shareOfBudget = ({ routine: { budget, evals } }: Version, share: number): Budget =>
  shareOf({ seconds: budget, evaluations: evals }, share);

/**
 * Replays the stored inputs, searches each version with equal effort, and searches for the widest gap between them.
 * Whatever one version's search finds is replayed on the other. After an interrupt, this is what there was by then.
 */
export async function gather(
  versions: Both<Version>,
  stored: Uint8Array[],
  guidance: Guidance,
  identical: boolean,
): Promise<Gathered> {
  const { old, new: newer } = versions;
  const translate = translator(newer.space, old.space);
  const toOld = translate ?? asIs;
  const toNew = translator(old.space, newer.space) ?? asIs;
  const trials: Trial[] = [];
  const broken: Uint8Array[] = [];
  const seen = new Set<string>();
  let spent = outset;

  const attempt = async (
    records: Partial<Both<Uint8Array>>,
    source: Trial['source'],
    foundAfter = outset,
  ): Promise<void> => {
    const key = [records.old, records.new].map((record) => record && Buffer.from(record).toString('latin1')).join();
    if (seen.has(key)) return;
    seen.add(key);
    const trial = {
      source,
      foundAfter,
      old: records.old && (await old.replay(records.old)),
      new: records.new && (await newer.replay(records.new)),
    };
    if (records.new && trial.new === 'faulted' && isPriced(trial.old)) broken.push(records.new);
    trials.push(trial);
  };
  const clean = (side: 'old' | 'new'): Uint8Array[] => cleanOn(side, trials).map(({ record }) => record);

  const given = guidance.starts ?? [];
  const { signal } = newer.context;

  const searchEach = async (): Promise<void> => {
    const starts = {
      old: [...clean('old'), ...given.flatMap((record) => toOld(record) ?? [])],
      new: [...clean('new'), ...given],
    };
    for (const side of identical ? (['new'] as const) : (['old', 'new'] as const)) {
      const [start, budget] = [spent, shareOfBudget(newer, identical ? 1 : shares.each)];
      const exploration = await versions[side].explore({ ...guidance, starts: starts[side] }, budget);
      spent = after(start, exploration);
      signal.throwIfAborted();
      for (const { record, foundAfter } of exploration.candidates) {
        const records = side === 'old' ? { old: record, new: toNew(record) } : { old: toOld(record), new: record };
        await attempt(records, 'search', after(start, foundAfter));
      }
    }
  };

  const searchGap = async (): Promise<void> => {
    const older = { objective: old.objective(), stride: old.space.stride, translate };
    const objective = relativeObjective(newer.objective(), newer.space.stride, older, (record) => {
      if (broken.length < mostBroken) broken.push(record);
    });
    const [start, starts] = [spent, distinct([...clean('new'), ...given])];
    const options = { ...guidance, starts, budget: shareOfBudget(newer, shares.gap) };
    const outcome = await climb(newer, objective, `${newer.unit} apart`, options, start);
    spent = after(start, outcome);
    for (const { record } of outcome.elites.slice(0, mostOfGap))
      await attempt({ old: toOld(record), new: record }, 'gap', after(start, outcome.best?.foundAfter ?? outset));
  };

  try {
    for (const record of stored) await attempt({ old: toOld(record), new: record }, 'store');
    await searchEach();
    if (!identical) await searchGap();
  } catch (error) {
    if (!signal.aborted) throw error;
  }
  return { ...spent, trials, broken: distinct(broken).slice(0, mostBroken) };
}
