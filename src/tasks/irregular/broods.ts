import type { Moment } from '../../search/gateway.js';
import type { Budget } from '../../search/run.js';
import { Status } from '../../target/addon.js';
import type { Workbench } from '../workbench.js';

const size = { least: 4, most: 256 };
/** A brood is given this share of the budget, so that there are a few generations. */
const broodShare = 1 / 6;

/** Runs broods of inputs on the counted build, and sizes them to a budget. */
export class Broods {
  evaluations = 0;
  private tried = 0;
  private readonly started = performance.now();

  /** Each input will take `runsEach` executions in all. */
  constructor(
    private readonly bench: Workbench,
    private readonly budget: Budget,
    private readonly runsEach: number,
  ) {}

  get spent(): Moment {
    return { evaluations: this.evaluations, seconds: (performance.now() - this.started) / 1000 };
  }

  /** How many inputs the next brood may have: 0 when the budget is spent. */
  nextSize(): number {
    const { seconds = Infinity, evaluations = Infinity } = this.budget;
    const byTime = this.tried === 0 ? 0 : (this.tried * seconds * broodShare) / this.spent.seconds;
    const room = Math.min(size.most, this.bench.host.timed.capacity - 2);
    const count = Math.floor(Math.max(size.least, Math.min(room, byTime, (evaluations * broodShare) / this.runsEach)));
    return this.expired() || this.evaluations + count * this.runsEach > evaluations ? 0 : count;
  }

  /** The slots of the inputs that ran to their end. */
  async run(records: Uint8Array[]): Promise<number[]> {
    const { screen } = this.bench.host;
    const { completed } = await screen.run(Buffer.concat(records), records.length, () => this.expired());
    const statuses = [...screen.slots.status.subarray(0, completed)];
    this.tried += records.length;
    this.evaluations += statuses.filter((status) => status !== Status.Rejected).length;
    return [...statuses.keys()].filter((slot) => statuses[slot] === Status.Ok);
  }

  private expired(): boolean {
    return this.bench.context.signal.aborted || this.spent.seconds >= (this.budget.seconds ?? Infinity);
  }
}
