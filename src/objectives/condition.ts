import { Status } from '../target/addon.js';
import type { Host } from '../target/host.js';
import type { Runner } from '../target/runner.js';
import type { Ledger } from './ledger.js';
import type { Scorer } from './screened.js';

/** From the first probe, which a hook of src/harness/hooks/condition.ts sets after every call. */
function distanceIn({ slots, options }: Runner, slot: number): number {
  const { starts, features, values } = slots;
  const probe = options.modules[0].blocks.length;
  for (let at = starts[slot + 1] - 1; at >= starts[slot]; at--) if (features[at] === probe) return 1 / values[at] - 1;
  return Infinity;
}

/** Whether the build with the user's own flags, and no instrumentation, meets the goal too. */
async function confirmed({ timed, options }: Host, record: Uint8Array): Promise<boolean> {
  return (await timed.runOne(record, { signal: options.signal })) === Status.Ok && distanceIn(timed, 0) === 0;
}

/** Whether the input meets the goal on both builds. */
export async function meetsCondition(host: Host, record: Uint8Array): Promise<boolean> {
  const { completed } = await host.screen.run(record, 1);
  const isMet = completed === 1 && host.screen.slots.status[0] === Status.Ok && distanceIn(host.counted, 0) === 0;
  return isMet && confirmed(host, record);
}

/** The distance of the subject's condition from the value wanted. */
export function conditionScorer(host: Host, ledger: Ledger): Scorer {
  const { stride } = host.counted.options;
  const { starts, values } = host.screen.slots;
  return async ({ records, count, costs }) => {
    let isMet = false;
    for (let i = 0; i < count; i++) {
      if (costs[i] !== 0) continue;
      ledger.note(i);
      costs[i] = distanceIn(host.counted, i);
      // With no probes to go by, the input that is kept for each block is the one that comes nearest overall.
      if (ledger.targets.length === 0) values.fill(1 / (2 + costs[i]), starts[i], starts[i + 1]);
      if (costs[i] > 0 || isMet) continue;
      isMet = await confirmed(host, records.subarray(i * stride, (i + 1) * stride));
      if (!isMet) costs[i] = 1;
    }
    return 0;
  };
}
