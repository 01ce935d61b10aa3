import { isDeepStrictEqual } from 'node:util';
import type { Explanation } from '../../result/explanation.js';
import type { Column } from '../../space/columns.js';
import { shrink } from '../../space/shrink.js';
import type { Space } from '../../space/space.js';
import { differs, marginOf, pairedDifference } from '../../stats/estimate.js';
import { Status } from '../../target/addon.js';
import { rankingState, signOf } from '../../timing/goal.js';
import { readingsOf } from '../../timing/readings.js';
import { type Case, examine } from '../cases.js';
import type { Workbench } from '../workbench.js';
import { costOf, Trials } from './trials.js';

const seconds = { shrinking: 0.1, stage: 0.05 };
/** Shrinking copies the record several times for each value. */
const mostToShrink = 2 ** 20;
const stages = 3;
const leastRounds = 8;
/** One-sided, this is 95%. */
const level = 0.1;
/** A simpler input must be shown to lose less than this share of the time, or these ticks. */
const negligible = { share: 0.02, ticks: 3 };

/** Replaces each value by its rank, which keeps every comparison between them. Undefined if that is no simpler. */
function ranked({ scalar, sequence, at, structural }: Column, record: Uint8Array): Uint8Array | undefined {
  const count = sequence.count(record, 0);
  if (count < 2 || structural || scalar.choices) return undefined;
  const values = Float64Array.from({ length: count }, (_, i) => scalar.get(record, at + i * sequence.step));
  const levels = [...new Set(values.slice().sort())];
  const first = Math.max(0, scalar.low);
  if (levels.every((value) => Math.abs(value) < first + levels.length)) return undefined;
  const ranks = new Map(levels.map((value, rank) => [value, first + rank]));
  const changed = record.slice();
  for (const [i, value] of values.entries()) scalar.set(changed, at + i * sequence.step, ranks.get(value) ?? first);
  return changed;
}

/** Zeroes the longest stretches first, which is all that the few tries on a long input allow. */
async function cleared(
  space: Space,
  start: Uint8Array,
  isAlike: (record: Uint8Array) => Promise<boolean>,
  tries: number,
): Promise<Uint8Array> {
  let record = start;
  const open = space.columns.map((column) => ({ column, from: 0, to: column.sequence.count(record, 0) }));
  for (const [index, { column, from, to }] of open.entries()) {
    if (index >= tries) break;
    const { scalar, sequence, at } = column;
    const changed = record.slice();
    for (let i = from; i < to; i++) scalar.set(changed, at + i * sequence.step, 0);
    space.repair(changed, 0);
    const middle = (from + to) >> 1;
    if (await isAlike(changed)) record = changed;
    else if (to - from > 1) open.push({ column, from, to: middle }, { column, from: middle, to });
  }
  return record;
}

async function simplestAlike(bench: Workbench, winner: Case): Promise<Uint8Array> {
  const { space, routine, host } = bench;
  const isTimed = routine.metric === 'time';
  // A run that is limited by evaluations alone must repeat, so there the clock has no say.
  const trials = new Trials(bench, winner, isTimed || routine.budget ? seconds.shrinking : Infinity);
  const counts = () => readingsOf(host.screen.slots);
  if (trials.room() < 2 || !(await trials.run([winner.record]))) return winner.record;
  const path = counts();
  const isAlike = async (record: Uint8Array): Promise<boolean> => {
    const [outcome] = (await trials.run([record])) ?? [];
    if (outcome?.status !== Status.Ok || outcome.steps !== winner.steps) return false;
    // Other blocks may add up to the same steps, but they are other work.
    return isDeepStrictEqual(counts(), path) && (isTimed || outcome.cost === costOf(bench, winner));
  };

  let record: Uint8Array = Uint8Array.from(winner.record);
  for (const column of space.columns) {
    const changed = trials.room() > 0 && ranked(column, record);
    if (!changed) continue;
    space.repair(changed, 0);
    if (await isAlike(changed)) record = changed;
  }
  const isLong = space.valueCount * space.stride > mostToShrink;
  return (isLong ? cleared : shrink)(space, record, isAlike, trials.room());
}

/** Counts cannot see mispredicted branches or the latency of a division, which depend on the very values. */
async function keepsItsTime(bench: Workbench, winner: Case, simpler: Case): Promise<boolean> {
  const { routine, context } = bench;
  const sampler = await bench.sampler();
  const state = rankingState(routine.goal);
  let [before, after]: number[][] = [[], []];
  for (let stage = 0; stage < stages && !context.signal.aborted; stage++) {
    const fresh = await sampler.sampleFor([winner, simpler], state, seconds.stage, leastRounds, context.signal);
    [before, after] = [before.concat(fresh[0]), after.concat(fresh[1])];
    const difference = pairedDifference(after, before, sampler.grain);
    const loss = signOf(routine.goal) * difference.mean;
    if (loss > 0 && differs(difference, level)) return false;
    const allowed = Math.max(negligible.ticks, negligible.share * (sampler.meanOf(before) - sampler.overhead));
    if (loss + marginOf(difference, level) < allowed) return true;
  }
  return false;
}

async function isQuickToTime(bench: Workbench, winner: Case): Promise<boolean> {
  const sampler = await bench.sampler();
  const started = performance.now();
  await sampler.sample([winner], rankingState(bench.routine.goal), 1, bench.context.signal);
  return 2 * leastRounds * (performance.now() - started) < stages * seconds.stage * 1000;
}

/** The winner with what does not matter made plain, so that its pattern shows. It costs exactly what the winner does. */
export async function simplify(
  bench: Workbench,
  winner: Case,
): Promise<{ winner: Case } & Pick<Explanation, 'simplification'>> {
  const isTimed = bench.routine.metric === 'time';
  if (isTimed && !(await isQuickToTime(bench, winner))) return { winner };
  const record = await simplestAlike(bench, winner);
  if (Buffer.compare(record, winner.record) === 0) return { winner };
  const simpler = await examine(bench, record);
  if (typeof simpler !== 'object' || simpler.steps !== winner.steps || costOf(bench, simpler) !== costOf(bench, winner))
    return { winner };
  if (isTimed && !(await keepsItsTime(bench, winner, simpler))) return { winner, simplification: 'refused' };
  return { winner: simpler, simplification: 'applied' };
}
