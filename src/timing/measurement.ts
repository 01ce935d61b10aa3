import { extent } from 'simple-statistics';
import type { Cycles } from '../result/schema.js';
import { differs, estimateOf, marginOf, pairedDifference } from '../stats/estimate.js';
import { type Grain, withoutInterrupts } from '../stats/filter.js';
import { type State, states } from '../target/addon.js';
import { describeClock } from './clock.js';
import { type Goal, rankingState, signOf } from './goal.js';
import { nothing, type Sampler, type Specimen, taken } from './sampler.js';

export interface Timing {
  states: Record<State, Cycles>;
  /** From 1, nearest the goal first. Specimens whose times cannot be told apart share a rank. */
  rank: number;
}

/** What one process saw of one specimen, and of the empty call that took turns with it. */
export interface Visit {
  samples: number[];
  overheads: number[];
}

const intervalLevel = 0.05;
const rankLevel = 0.001;
/** The state that ranks gets this share of the time, and the other two split the rest. */
const rankingShare = 0.7;

const rounded = (value: number): number => Math.round(value * 100) / 100;

/** Each process counts once in the interval, since its samples share a memory layout and a moment. */
export function summarise(visits: Visit[], grain: Grain): Omit<Cycles, 'unit'> | undefined {
  const means: number[] = [];
  const extremes: number[] = [];
  let [samples, interruptsDropped] = [0, 0];
  for (const visit of visits) {
    const all = taken(visit.samples);
    const kept = withoutInterrupts(all, grain);
    if (kept.length === 0) continue;
    const overhead = estimateOf(withoutInterrupts(taken(visit.overheads), grain)).mean;
    means.push(estimateOf(kept).mean - overhead);
    extremes.push(...extent(kept).map((ticks) => Math.max(0, ticks - overhead)));
    samples += kept.length;
    interruptsDropped += all.length - kept.length;
  }
  if (means.length < 2) return undefined;
  const estimate = estimateOf(means);
  const margin = marginOf(estimate, intervalLevel);
  const [low, middle, high] = [-margin, 0, margin].map((offset) => rounded(Math.max(0, estimate.mean + offset)));
  const [lowestObserved, highestObserved] = [Math.floor(Math.min(...extremes)), Math.ceil(Math.max(...extremes))];
  return { estimate: middle, low, high, lowestObserved, highestObserved, interruptsDropped, samples };
}

/** `visits` is by specimen, then by process. Each is compared with the first of the rank above it. */
export function ranksOf(visits: Visit[][], goal: Goal, grain: Grain): number[] {
  const gap = (a: number, b: number) =>
    estimateOf(
      visits[a].map((visit, process) => pairedDifference(visit.samples, visits[b][process].samples, grain).mean),
    );
  const costs = visits.map((_, index) => signOf(goal) * gap(index, 0).mean);
  const order = [...visits.keys()].sort((a, b) => costs[a] - costs[b]);
  const ranks = visits.map(() => 1);
  let head = order[0];
  for (const [position, index] of order.entries()) {
    if (differs(gap(index, head), rankLevel / (visits.length - 1))) {
      head = index;
      ranks[index] = position + 1;
    } else {
      ranks[index] = ranks[head];
    }
  }
  return ranks;
}

/**
 * Times specimens side by side in each state, in several fresh processes, for about `seconds`. A specimen has no
 * timing when it would not finish, or the measurement was interrupted too soon.
 */
export async function measureTimes(
  sampler: Sampler,
  specimens: Specimen[],
  goal: Goal,
  seconds: number,
  signal?: AbortSignal,
): Promise<(Timing | undefined)[]> {
  const ranking = rankingState(goal);
  const all = [...specimens, nothing];
  const visits = specimens.map((): Record<State, Visit[]> => ({ warm: [], untrained: [], cold: [] }));
  for (let process = 0, processes = 10; process < processes && !signal?.aborted; process++) {
    await sampler.runner.restart();
    // A new process takes page faults on its first call.
    const started = performance.now();
    await sampler.sample(all, 'untrained', 1, signal);
    const roundSeconds = (performance.now() - started) / 1000;
    if (process === 0 && roundSeconds > 0.05) processes = 4;
    // One sample cannot be filtered, and a few can.
    const leastRounds = Math.max(1, Math.min(8, Math.floor(0.01 / roundSeconds)));
    for (const state of states) {
      const share = state === ranking ? rankingShare : (1 - rankingShare) / 2;
      const samples = await sampler.sampleFor(all, state, (seconds * share) / processes, leastRounds, signal);
      const overheads = samples[specimens.length];
      if (!signal?.aborted)
        for (const [index, own] of visits.entries()) own[state].push({ samples: samples[index], overheads });
    }
  }

  const { unit } = describeClock(sampler);
  const nanoseconds = (ticks: number): number => rounded((ticks / sampler.runner.ticksPerSecond) * 1e9);
  const cyclesOf = (own: Visit[], state: State): Cycles | undefined => {
    const summary = summarise(own, sampler.grain);
    if (!summary) return undefined;
    const { estimate, low, high } = summary;
    return {
      unit,
      state,
      ...summary,
      nanoseconds: { estimate: nanoseconds(estimate), low: nanoseconds(low), high: nanoseconds(high) },
    };
  };
  const ranks = ranksOf(
    visits.map((own) => own[ranking]),
    goal,
    sampler.grain,
  );
  return visits.map((own, index) => {
    const [warm, untrained, cold] = states.map((state) => cyclesOf(own[state], state));
    return warm && untrained && cold && { states: { warm, untrained, cold }, rank: ranks[index] };
  });
}
