import type { Batch, Objective } from '../search/objective.js';
import { Status } from '../target/addon.js';
import type { Host } from '../target/host.js';
import type { Runner } from '../target/runner.js';
import { type Goal, signOf } from '../timing/goal.js';
import { screenedObjective } from './screened.js';

/** The peak of the stack or the heap, in bytes. It comes from the metered build, because counting changes both. */
export function memoryObjective(host: Host, metered: Runner, resource: 'stack' | 'heap', goal: Goal): Objective {
  const { slots, options } = metered;
  const peaks = resource === 'stack' ? slots.cost : slots.heap;
  const { signal } = host.options;

  const score = async ({ records, count, costs }: Batch): Promise<number> => {
    slots.records.set(records);
    let clean = 0;
    for (let i = 0; i < count; i++) if (costs[i] === 0) slots.record[clean++] = i;
    let next = 0;
    while (next < clean && !signal?.aborted) next = await metered.run(next, clean, { signal });
    for (let slot = 0; slot < clean; slot++) {
      const index = slots.record[slot];
      const finished = slot < next && slots.status[slot] === Status.Ok;
      costs[index] = finished ? signOf(goal) * peaks[slot] : Infinity;
      if (finished || slot >= next) continue;
      const record = records.subarray(index * options.stride, (index + 1) * options.stride);
      host.screen.triage.log.add(metered.fault(slot), options.modules[0], record);
    }
    return next;
  };
  return screenedObjective(host.screen, score, { runsEach: 2 });
}
