import type { Allowance, Batch, Objective } from '../search/objective.js';
import { Status } from '../target/addon.js';
import type { Screen } from '../target/screen.js';

/**
 * Writes the cost of each input that finished on the counted build, which is each whose cost is still 0, and returns
 * how many more executions that took. The screen's slots hold what was observed.
 */
export type Scorer = (batch: Batch, allowance: Allowance) => number | Promise<number>;

/**
 * An objective on the host. Inputs go through the counted build, which gives the feedback and keeps out those that
 * fault or break the precondition; `score` prices the rest. It needs `runsEach` executions for one input, at least.
 */
export function screenedObjective(screen: Screen, score: Scorer, { noisy = false, runsEach = 1 } = {}): Objective {
  const { status, distance, starts, features, values } = screen.slots;
  const feedback = { starts, features, values };
  return {
    noisy,
    featureCount: screen.featureCount,
    comparisons: (record) => screen.comparisons(record),
    async evaluate(batch, allowance) {
      const { records, costs, distances } = batch;
      const count = Math.min(batch.count, Math.floor(allowance.executions / runsEach));
      const { completed, work } = await screen.run(records, count, allowance.expired);
      let executed = completed;
      for (let i = 0; i < completed; i++) {
        if (status[i] === Status.Rejected) executed--;
        costs[i] = status[i] === Status.Ok ? 0 : Infinity;
        distances[i] = status[i] === Status.Rejected ? distance[i] : 0;
      }
      const left = { executions: allowance.executions - executed, expired: allowance.expired };
      const more = await score({ records, count: completed, costs, distances }, left);
      return { completed, executions: executed + more, work: work * (1 + more / Math.max(1, completed)), feedback };
    },
  };
}
