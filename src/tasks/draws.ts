import { Random } from '../space/random.js';
import type { Space } from '../space/space.js';
import { Status } from '../target/addon.js';
import type { TaskContext } from './context.js';
import type { Workbench } from './workbench.js';

export interface Draws {
  /** Those that ran cleanly, the cheapest first. */
  clean: Uint8Array[];
  /** The one of median cost. */
  typical?: Uint8Array;
  /** Of those that met the precondition. A handful of draws never shows a majority. */
  faultShare: number;
}

export interface Drawing {
  /** Runs an input. `paused` is a run that was given up, and ends the drawing. */
  costOf(record: Uint8Array): Promise<number | 'rejected' | 'faulted' | 'paused'>;
  /** Default: after a moment. */
  isSpent?(): boolean;
  /** How many that meet the precondition. */
  wanted?: number;
}

const draws = { wanted: 63, least: 3, most: 5000, handful: 8, milliseconds: 300 };

/** Runs uniformly random inputs: a few dozen, or what can be had for a little effort. */
export async function drawRandom(
  { space, context }: { space: Space; context: TaskContext },
  { costOf, isSpent, wanted = draws.wanted }: Drawing,
): Promise<Draws> {
  // With one input, nothing is typical.
  if (space.size === 1) return { clean: [], faultShare: 0 };
  const deadline = performance.now() + draws.milliseconds;
  const random = new Random(context.seed + 1);
  const priced: { record: Uint8Array; cost: number }[] = [];
  let faults = 0;
  for (let drawn = 0; drawn < draws.most && priced.length + faults < wanted && !context.signal.aborted; drawn++) {
    if (drawn >= draws.least && (isSpent?.() ?? performance.now() > deadline)) break;
    const record = new Uint8Array(space.stride);
    space.drawUniform(record, 0, random);
    const cost = await costOf(record);
    if (cost === 'paused') break;
    if (cost === 'faulted') faults++;
    else if (cost !== 'rejected') priced.push({ record, cost });
  }
  const clean = priced.sort((a, b) => a.cost - b.cost).map(({ record }) => record);
  const faultShare = faults / Math.max(draws.handful, clean.length + faults);
  return { clean, typical: clean.at(clean.length >> 1), faultShare };
}

/** Random inputs on the host, by their steps. */
export function drawOnHost(bench: Workbench): Promise<Draws> {
  const { screen } = bench.host;
  const { status, cost } = screen.slots;
  return drawRandom(bench, {
    async costOf(record) {
      if ((await screen.run(record, 1)).completed === 0) return 'paused';
      return status[0] === Status.Ok ? cost[0] : status[0] === Status.Rejected ? 'rejected' : 'faulted';
    },
  });
}
