import { runSearch } from '../../src/search/run.js';
import { fromJson, toJson } from '../../src/space/json.js';
import { Space } from '../../src/space/space.js';

const bytesOf = (value) => new Uint8Array(Int32Array.of(value).buffer);

/**
 * An objective from a function of the input as JSON, which returns a cost or `{ distance }`. It can count features and
 * report comparisons through its second argument. Every candidate is checked to be a valid, canonical record.
 */
export function objectiveOf(shape, routine, more = {}) {
  const { stride } = new Space(shape);
  const objective = {
    noisy: false,
    featureCount: 16,
    executions: 0,
    async evaluate({ records, count, costs, distances }) {
      const [starts, features, values] = [[0], [], []];
      for (let i = 0; i < count; i++) {
        const { result, counts } = run(records.slice(i * stride, (i + 1) * stride));
        costs[i] = result.distance === undefined ? result : Infinity;
        distances[i] = result.distance ?? 0;
        features.push(...counts.keys());
        values.push(...counts.values());
        starts.push(features.length);
      }
      const feedback = {
        starts: Uint32Array.from(starts),
        features: Uint32Array.from(features),
        values: Float64Array.from(values),
      };
      return { completed: count, executions: count, work: 100 * count, feedback };
    },
    comparisons: async (record) => run(record).comparisons,
    ...more,
  };
  function run(record) {
    objective.executions++;
    const input = toJson(shape, record);
    if (Buffer.compare(fromJson(shape, input), record) !== 0)
      throw new Error(`not canonical: ${JSON.stringify(input)}`);
    const counts = new Map();
    const comparisons = [];
    const compare = (site, left, right, constant = false) => {
      comparisons.push({ site, kind: 'int', constant, left: bytesOf(left), right: bytesOf(right) });
      return left - right;
    };
    const reach = (feature) => counts.set(feature, (counts.get(feature) ?? 0) + 1);
    return { result: routine(input, { compare, reach }), counts, comparisons };
  }
  return objective;
}

/** `strategy` is written as on the command line. */
export async function search(shape, routine, strategy, evaluations, { objective: more, ...options } = {}) {
  const [name, list] = strategy.split(':');
  const parameters = Object.fromEntries(list?.split(',').map((pair) => pair.split('=')) ?? []);
  const objective = objectiveOf(shape, routine, more);
  const space = new Space(shape);
  const outcome = await runSearch({
    space,
    objective,
    strategy: { name, parameters },
    budget: { evaluations },
    seed: 1,
    ...options,
  });
  return { ...outcome, input: outcome.best && toJson(shape, outcome.best.record), executions: objective.executions };
}
