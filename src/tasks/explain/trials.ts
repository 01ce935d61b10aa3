import { Status } from '../../target/addon.js';
import type { Case } from '../cases.js';
import { costIn } from '../cost.js';
import type { Workbench } from '../workbench.js';

export interface Outcome {
  status: Status;
  steps: number;
  /** Bytes on the stack and heap metrics, and else the steps. */
  cost: number;
}

/** In steps, of which a machine takes about a billion a second. */
const work = { allowed: 8e7, batch: 2e4, perByte: 12 };

/** The bytes or the steps. A case has no time yet, so on that metric its steps stand in. */
export const costOf = ({ routine }: Workbench, found: Case): number => costIn(routine.metric, found) ?? found.steps;

/**
 * Runs variations of the winner for a moment. That is counted in work, so that the outcome can repeat, and `seconds`
 * guards against time that steps do not show. They are inputs like any other, so one that faults becomes a finding.
 */
export class Trials {
  private workLeft = work.allowed;
  private runsLeft: number;
  private readonly deadline: number;
  private readonly price: number;

  constructor(
    private readonly bench: Workbench,
    private readonly winner: Case,
    seconds: number,
  ) {
    const { routine, space, host } = bench;
    this.runsLeft = Math.floor((routine.evals ?? Infinity) / 2);
    this.deadline = performance.now() + seconds * 1000;
    this.price = space.stride * work.perByte + host.screen.featureCount;
  }

  /** About how many more inputs there is room for, in batches of this size. */
  room(batch = 1): number {
    if (this.bench.context.signal.aborted || this.expired()) return 0;
    const each = this.price + this.winner.steps + work.batch / batch;
    return Math.max(0, Math.min(this.runsLeft, Math.floor(this.workLeft / each)));
  }

  /** Undefined when there is no room for them all. */
  async run(records: Uint8Array[]): Promise<Outcome[] | undefined> {
    const { host, routine, context } = this.bench;
    const { screen, metered } = host;
    if (this.room(records.length) < records.length) return undefined;
    const screened = await screen.run(Buffer.concat(records), records.length, this.expired);
    this.runsLeft -= records.length;
    this.workLeft -= screened.work + work.batch + records.length * this.price;
    if (screened.completed < records.length) return undefined;

    const { status, cost } = screen.slots;
    const outcomes = records.map((_, slot): Outcome => ({ status: status[slot], steps: cost[slot], cost: cost[slot] }));
    for (const [slot, outcome] of outcomes.entries()) {
      if (!metered || outcome.status !== Status.Ok) continue;
      outcome.status = await metered.runOne(records[slot], { signal: context.signal });
      outcome.cost = metered.slots[routine.metric === 'heap' ? 'heap' : 'cost'][0];
      this.workLeft -= outcome.steps + work.batch;
    }
    return outcomes;
  }

  private readonly expired = (): boolean => performance.now() > this.deadline;
}
