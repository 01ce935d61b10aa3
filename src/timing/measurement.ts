import type { Cycles } from '../result/schema.js';
import { describeClock } from './clock.js';
import { type Goal, rankingState, type State, states } from './goal.js';
import { nothing, type Sampler, type Specimen } from './sampler.js';
import { rank, rounded, summarise, type Visit } from './summary.js';

export interface Timing {
  states: Record<State, Cycles>;
  /** From 1, nearest the goal first. Specimens whose times cannot be told apart share a rank. */
  rank: number;
}

export interface MeasureOptions {
  goal: Goal;
  seconds: number;
  /** Go on for up to this long while specimens that share a rank may yet differ. */
  mostSeconds?: number;
  signal?: AbortSignal;
}

type Visits = Record<State, Visit[]>;

/** The state that ranks gets this share of the time, and the other two split the rest. */
const rankingShare = 0.7;
/** A tie is settled once the specimens are known to differ by less than these ticks, or this share. */
const settled = { ticks: 1.5, share: 0.002 };
/** Checking whether the predictor can be untrained briefly pays only for a few specimens and many samples. */
const economy = { mostSpecimens: 6, leastSeconds: 0.5 };

/** Samples in one fresh process for the given seconds in each state, and returns how long one round took. */
async function visit(
  sampler: Sampler,
  specimens: Specimen[],
  visits: Visits[],
  seconds: Partial<Record<State, number>>,
  signal?: AbortSignal,
): Promise<number> {
  const all = [...specimens, nothing];
  await sampler.runner.restart();
  // A new process takes page faults on its first call.
  const started = performance.now();
  await sampler.sample(all, 'untrained', 1, signal);
  const roundSeconds = (performance.now() - started) / 1000;
  const leastRounds = Math.max(1, Math.min(8, Math.floor(0.01 / roundSeconds)));
  for (const state of states) {
    if (seconds[state] === undefined) continue;
    const samples = await sampler.sampleFor(all, state, seconds[state], leastRounds, signal);
    const overheads = samples[specimens.length];
    if (!signal?.aborted)
      for (const [index, own] of visits.entries()) own[state].push({ samples: samples[index], overheads });
  }
  return roundSeconds;
}

export function cyclesOf(sampler: Sampler, visits: Visit[], state: State): Cycles | undefined {
  const summary = summarise(visits, sampler.grain);
  if (!summary) return undefined;
  const [estimate, low, high] = [summary.estimate, summary.low, summary.high].map((ticks) =>
    rounded((ticks / sampler.runner.ticksPerSecond) * 1e9),
  );
  return { unit: describeClock(sampler).unit, state, ...summary, nanoseconds: { estimate, low, high } };
}

/**
 * Times specimens side by side in each state, in several fresh processes. A specimen has no timing when it would not
 * finish, or the measurement was interrupted too soon.
 */
export async function measureTimes(
  sampler: Sampler,
  specimens: Specimen[],
  options: MeasureOptions,
): Promise<(Timing | undefined)[]> {
  const { goal, seconds, mostSeconds = seconds, signal } = options;
  const ranking = rankingState(goal);
  const deadline = performance.now() + mostSeconds * 1000;
  const economical =
    ranking === 'untrained' && specimens.length <= economy.mostSpecimens && seconds >= economy.leastSeconds;
  if (economical) await sampler.economise(specimens, signal);
  else sampler.untrainFully();

  const visits = specimens.map((): Visits => ({ warm: [], untrained: [], cold: [] }));
  let processes = 10;
  const other = (seconds * (1 - rankingShare)) / 2 / processes;
  const inRanking = { [ranking]: (seconds * rankingShare) / processes };
  for (let process = 0; process < processes && !signal?.aborted; process++) {
    const roundSeconds = await visit(
      sampler,
      specimens,
      visits,
      { warm: other, untrained: other, cold: other, ...inRanking },
      signal,
    );
    if (process === 0 && roundSeconds > 0.1) processes = 4;
  }

  const rankNow = () =>
    rank(
      visits.map((own) => own[ranking]),
      goal,
      sampler.grain,
    );
  const enough = Math.max(settled.ticks, settled.share * sampler.slowestSeconds * sampler.runner.ticksPerSecond);
  // Each look is a chance of a false difference, so the samples double between looks.
  for (
    ;
    performance.now() < deadline && mostSeconds > seconds && !signal?.aborted && rankNow().doubt > enough;
    processes *= 2
  ) {
    for (let more = 0; more < processes && performance.now() < deadline; more++)
      await visit(sampler, specimens, visits, inRanking, signal);
  }

  const { ranks } = rankNow();
  return visits.map((own, index) => {
    const [warm, untrained, cold] = states.map((state) => cyclesOf(sampler, own[state], state));
    return warm && untrained && cold && { states: { warm, untrained, cold }, rank: ranks[index] };
  });
}
