import type { Objective } from '../search/objective.js';
import type { Machine } from '../target/avr/machine.js';
import type { Simulator } from '../target/avr/simulator.js';
import { type Goal, signOf } from '../timing/goal.js';

/** A simulated cycle takes about as long as this many steps on the host. */
const stepsPerCycle = 5;

/** Feedback that grows as a batch needs. */
class Pairs {
  starts = new Uint32Array(1);
  features = new Uint32Array(1024);
  values = new Float64Array(1024);
  length = 0;

  clear(candidates: number): void {
    if (this.starts.length <= candidates) this.starts = new Uint32Array(2 * candidates);
    this.length = 0;
  }

  add(feature: number, value: number): void {
    if (this.length === this.features.length) {
      const { features, values } = this;
      this.features = new Uint32Array(2 * this.length);
      this.values = new Float64Array(2 * this.length);
      this.features.set(features);
      this.values.set(values);
    }
    this.features[this.length] = feature;
    this.values[this.length++] = value;
  }
}

/**
 * The exact cycles or stack bytes of the dearest call on a simulated chip. Features are the edges of its branches,
 * and then the probes of `probed`, a second build on which each clean input runs again.
 */
export function chipObjective(simulator: Simulator, metric: 'time' | 'stack', goal: Goal, probed?: Machine): Objective {
  const { machine } = simulator;
  const { counts, reached } = machine.taken;
  const { edgeCount } = machine.program;
  const probeCount = probed?.image.probeCount ?? 0;
  const sign = signOf(goal);
  const feedback = new Pairs();
  return {
    noisy: false,
    featureCount: edgeCount + probeCount,
    comparisons: async (record) => simulator.comparisons(record),
    async evaluate({ records, count, costs, distances }, { expired }) {
      const stride = records.length / count;
      const before = simulator.simulatedCycles;
      feedback.clear(count);
      let [completed, executions] = [0, 0];
      while (completed < count) {
        const record = records.subarray(completed * stride, (completed + 1) * stride);
        const running = simulator.run(record, expired);
        let outcome = typeof running === 'string' ? running : await running;
        if (outcome === 'finished' && probed) outcome = await simulator.probe(probed, record, expired);
        if (outcome === 'paused') break;

        if (outcome !== 'rejected') executions++;
        costs[completed] = Infinity;
        distances[completed] = outcome === 'rejected' ? machine.distance : 0;
        if (outcome === 'finished') {
          costs[completed] = sign * (metric === 'stack' ? machine.stackBytes : machine.cycles);
          for (let i = 0; i < machine.taken.length; i++) feedback.add(reached[i], counts[reached[i]]);
          for (let i = 0; probed && i < probeCount; i++)
            if (probed.probe(i)) feedback.add(edgeCount + i, probed.probe(i));
        }
        feedback.starts[++completed] = feedback.length;
        if ((probed || running !== outcome) && expired()) break;
      }
      const work = (simulator.simulatedCycles - before) * stepsPerCycle;
      return { completed, executions, work, feedback };
    },
  };
}
