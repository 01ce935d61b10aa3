import type { Batch, Objective } from '../search/objective.js';

export interface Older {
  objective: Objective;
  stride: number;
  /** The same input in old's layout, or undefined when old cannot take it. Absent when the layouts are one. */
  translate?(record: Uint8Array): Uint8Array | undefined;
}

/** Old's layout may be far larger than the one that the batch was sized for. */
const mostBytes = 4 << 20;

/**
 * How much more new costs than old, on two exact objectives for the worst case. Of equal gaps the dearer input wins, so
 * that a fixed toll is carried up to the worst case. `onBroken` is shown each input that faults on new alone.
 */
export function relativeObjective(
  newer: Objective,
  stride: number,
  older: Older,
  onBroken: (record: Uint8Array) => void,
): Objective {
  const chunk = Math.max(1, Math.floor(mostBytes / older.stride));

  const batchForOld = (records: Uint8Array, first: number, end: number): Batch & { indices: number[] } => {
    const { translate } = older;
    let indices = Array.from({ length: end - first }, (_, i) => first + i);
    let own = records.subarray(first * stride, end * stride);
    if (translate) {
      const translated = indices.map((i) => translate(records.subarray(i * stride, (i + 1) * stride)));
      indices = indices.filter((_, i) => translated[i]);
      own = Buffer.concat(translated.filter((record) => record !== undefined));
    }
    const count = indices.length;
    return { records: own, count, costs: new Float64Array(count), distances: new Float64Array(count), indices };
  };

  return {
    ...newer,
    async evaluate(batch, allowance) {
      const { records, costs, distances } = batch;
      const half = Math.floor(allowance.executions / 2);
      const count = Math.min(batch.count, half);
      const evaluation = await newer.evaluate(
        { ...batch, records: records.subarray(0, count * stride), count },
        { ...allowance, executions: half },
      );
      let { executions, work } = evaluation;
      const own = costs.slice(0, evaluation.completed);
      costs.fill(Infinity, 0, evaluation.completed);
      for (let first = 0; first < evaluation.completed; first += chunk) {
        const theirs = batchForOld(records, first, Math.min(first + chunk, evaluation.completed));
        if (theirs.count === 0) continue;
        const replay = await older.objective.evaluate(theirs, {
          ...allowance,
          executions: allowance.executions - executions,
        });
        executions += replay.executions;
        work += replay.work;
        for (let slot = 0; slot < replay.completed; slot++) {
          const i = theirs.indices[slot];
          if (theirs.costs[slot] === Infinity) continue;
          if (own[i] < Infinity) costs[i] = own[i] - theirs.costs[slot] + 1 / (2 + Math.log1p(-own[i]));
          else if (distances[i] === 0) onBroken(records.slice(i * stride, (i + 1) * stride));
        }
      }
      return { ...evaluation, executions, work };
    },
  };
}
