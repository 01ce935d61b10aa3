import { racedScorer } from '../../objectives/time.js';
import type { Objective } from '../../search/objective.js';
import { callEach, type FunctionBench } from './bench.js';

/** Noise only adds time, so one call that takes less than this share of the slowest input's is surely behind it. */
const hopelessShare = 1 / 3;

/** One call of each input keeps out those that fault or have no hope, and the rest race the incumbent. */
export function timeObjective(
  bench: FunctionBench,
  signal: AbortSignal,
  onCall: (record: Uint8Array, ticks: number) => void,
): Objective {
  const { sampler, routine, space } = bench;
  const score = racedScorer(sampler, routine.goal, () => 0, signal);
  let slowest = 0;
  return {
    noisy: true,
    featureCount: 0,
    async evaluate(batch, allowance) {
      const { records, costs } = batch;
      const ticks = await callEach(bench, records, signal);
      const count = ticks.length;
      const least = slowest * hopelessShare;
      let work = 0;
      for (const [index, each] of ticks.entries()) {
        costs[index] = each >= least ? 0 : Infinity;
        work += each || 0;
        if (each >= 0) onCall(records.subarray(index * space.stride, (index + 1) * space.stride), each);
      }
      const more = await score({ ...batch, count }, { ...allowance, executions: allowance.executions - count });
      for (const [index, each] of ticks.entries()) {
        if (each < least) costs[index] = Math.min(0, sampler.overhead - each);
        // Only the worst case's costs are negative.
        slowest = Math.max(slowest, -costs[index]);
      }
      // A tick is about a step.
      return { completed: count, executions: count + more, work: work * (1 + more / Math.max(1, count)) };
    },
  };
}
