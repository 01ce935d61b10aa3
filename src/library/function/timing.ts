import { sum } from 'simple-statistics';
import type { MeasuredCase } from '../../result/schema.js';
import { cyclesOf } from '../../timing/measurement.js';
import { nothing, type Specimen } from '../../timing/sampler.js';
import { rank, type Visit } from '../../timing/summary.js';
import { savedOf } from '../values.js';
import type { FunctionBench } from './bench.js';

const settling = {
  /** V8 optimises a function after some thousands of calls or turns of a loop, on another thread. */
  leastCalls: 3000,
  enoughSeconds: 0.15,
  mostSeconds: 1.5,
  windowSeconds: 0.015,
  /** A window is calm when it is no quicker than this share of the quickest before it. */
  calmShare: 0.95,
  calmWindows: 3,
  quickShare: 0.05,
};

/** Calls the function until it has stopped getting quicker, and returns each specimen's last ticks. */
async function settleTogether(
  { sampler }: FunctionBench,
  specimens: Specimen[],
  signal: AbortSignal,
  executions = Infinity,
): Promise<number[]> {
  const [started, first] = [performance.now(), sampler.executions];
  const perRound = specimens.length * sampler.costOf('warm');
  let means: number[] = [];
  for (let [calm, quickest, rounds] = [0, Infinity, 1]; !signal.aborted; ) {
    const [calls, seconds] = [sampler.executions - first, (performance.now() - started) / 1000];
    const hasRunEnough = calls >= settling.leastCalls || seconds >= settling.enoughSeconds;
    if ((hasRunEnough && calm >= settling.calmWindows) || seconds > settling.mostSeconds) return means;
    rounds = Math.min(rounds, Math.floor((executions - calls) / perRound));
    if (rounds < 1) return means;
    const before = performance.now();
    const samples = await sampler.sample(specimens, 'warm', rounds, signal);
    const spent = (performance.now() - before) / 1000;
    means = samples.map((own) => sampler.meanOf(own));
    const ticks = sum(means);
    calm = ticks >= quickest * settling.calmShare ? calm + 1 : 0;
    quickest = Math.min(quickest, ticks);
    // Calls this long are compiled while they run.
    if (spent / (rounds * perRound) > settling.windowSeconds) return means;
    rounds = Math.max(1, Math.min(rounds * 8, Math.round((rounds * settling.windowSeconds) / spent)));
  }
  return means;
}

/** Waits for the JIT. A quick input gets few calls beside a slow one, so those that are far quicker go again alone. */
export async function settle(
  bench: FunctionBench,
  specimens: Specimen[],
  signal: AbortSignal,
  executions = Infinity,
): Promise<void> {
  const before = bench.sampler.executions;
  const means = await settleTogether(bench, specimens, signal, executions);
  const slowest = Math.max(...means);
  const quick = specimens.filter((_, index) => means[index] < slowest * settling.quickShare);
  if (quick.length > 0) await settle(bench, quick, signal, executions - (bench.sampler.executions - before));
}

const mostWorkers = 5;
const leastWorkers = 2;

/** Times inputs side by side. No two runs of the JIT give quite the same code, so the interval spans fresh workers. */
export async function timeInputs(
  bench: FunctionBench,
  records: Uint8Array[],
  seconds: number,
  signal: AbortSignal,
): Promise<MeasuredCase[]> {
  const { runner, sampler, space, routine } = bench;
  const specimens = records.map((record) => ({ record, call: 0 }));
  const visits = records.map((): Visit[] => []);
  const deadline = performance.now() + 4000 * seconds;
  for (let worker = 0; worker < mostWorkers && records.length > 0; worker++) {
    if (signal.aborted || (worker >= leastWorkers && performance.now() > deadline)) break;
    await runner.restart();
    await runner.run(0, 0, { signal });
    await settle(bench, specimens, signal);
    const samples = await sampler.sampleFor([...specimens, nothing], 'warm', seconds / mostWorkers, 1, signal);
    if (signal.aborted) break;
    for (const [index, own] of visits.entries())
      own.push({ samples: samples[index], overheads: samples[records.length] });
  }
  const cycles = visits.map((own) => cyclesOf(sampler, own, 'warm'));
  const ranks =
    cycles.length > 0 && cycles.every(Boolean) ? rank(visits, routine.goal, sampler.grain).ranks : undefined;
  return records.map((record, index) => ({
    input: savedOf(space.shape, record),
    ...(cycles[index] && { cycles: cycles[index] }),
    ...(ranks && { rank: ranks[index] }),
  }));
}
