import { resolve } from 'node:path';
import { screenedObjective } from '../../objectives/screened.js';
import type { Objective } from '../../search/objective.js';
import { prepareStrategy } from '../../search/registry.js';
import { toJson } from '../../space/json.js';
import { LongpoleError } from '../../support/errors.js';
import type { Json } from '../../support/json.js';
import { signOf } from '../../timing/goal.js';
import { conclude } from '../conclude.js';
import type { Task } from '../context.js';
import { climb, explorationOf } from '../explore.js';
import { readGuidance } from '../input-files.js';
import { identityOf, type Workbench, withWorkbench } from '../workbench.js';
import { checkedCost, signedHistory } from './cost.js';

/** One clean run of the routine. It is valid only until `cost` returns. */
export interface Observed {
  readonly input: Json;
  /** The basic blocks that the dearest call executed. */
  readonly steps: number;
  /** The same over all calls. */
  readonly totalSteps: number;
  /** How often the busiest block that starts on this line ran. The file is the function's own unless it is named. */
  visits(line: number, file?: string): number;
}

export interface OwnObjective {
  /** What is counted, such as `energy`. */
  name: string;
  /** The same input must always cost the same. Return nothing to leave an input out. */
  cost(observed: Observed): number | undefined;
}

/** The blocks that start on a line. A line with none is a mistake, which would otherwise read as "never ran". */
function blockFinder({ host, routine }: Workbench): (line: number, file?: string) => Set<number> {
  const { blocks } = host.countedModule;
  const { cwd } = routine.description;
  const known = new Map<string, Set<number>>();
  return (line, file = host.subject.location.file) => {
    const key = `${file}:${line}`;
    if (!known.has(key)) {
      const inFile = [...blocks.entries()].flatMap(([block, at]) =>
        at && resolve(cwd, at.file) === resolve(cwd, file) ? [{ block, line: at.line }] : [],
      );
      const found = inFile.filter((each) => each.line === line);
      if (found.length === 0) {
        const lines = [...new Set(inFile.map((each) => each.line))].sort(
          (a, b) => Math.abs(a - line) - Math.abs(b - line),
        );
        const hint =
          lines.length > 0
            ? `The nearest that do are ${lines.slice(0, 3).join(', ')}.`
            : 'That file has no code in this build.';
        throw new LongpoleError('usage', `No block starts at ${key}. ${hint}`);
      }
      known.set(key, new Set(found.map(({ block }) => block)));
    }
    return known.get(key) as Set<number>;
  };
}

/** The cost of the input that ran in a slot of the screen. */
function pricer(bench: Workbench, objective: OwnObjective): (slot: number, record: Uint8Array) => number | undefined {
  const { cost, total, starts, features, values } = bench.host.screen.slots;
  const blocksAt = blockFinder(bench);
  return (slot, record) =>
    checkedCost(
      objective.cost({
        get input() {
          return toJson(bench.space.shape, record);
        },
        steps: cost[slot],
        totalSteps: total[slot],
        visits(line, file) {
          const blocks = blocksAt(line, file);
          let most = 0;
          for (let at = starts[slot]; at < starts[slot + 1]; at++)
            if (blocks.has(features[at])) most = Math.max(most, values[at]);
          return most;
        },
      }),
    );
}

function objectiveOf(bench: Workbench, own: OwnObjective): Objective {
  const [price, sign, { stride }] = [pricer(bench, own), signOf(bench.routine.goal), bench.space];
  return screenedObjective(bench.host.screen, ({ records, count, costs }) => {
    for (let slot = 0; slot < count; slot++) {
      if (costs[slot] !== 0) continue;
      const cost = price(slot, records.subarray(slot * stride, (slot + 1) * stride));
      costs[slot] = cost === undefined ? Infinity : sign * cost;
    }
    return 0;
  });
}

/** A search of a C routine for the highest or lowest cost that `own` gives. */
export function objectiveTask(own: OwnObjective): Task {
  return async (routine, context) => {
    prepareStrategy(routine.strategy);
    if (routine.target)
      throw new LongpoleError('usage', "Your own objective runs on the host only. Add target: 'host'.");
    const clash = (['sweep', 'max-growth', 'white-box'] as const).find((key) => routine[key]);
    if (clash) throw new LongpoleError('usage', `${clash} does not work with your own objective. Leave one out.`);
    const { goal } = routine;
    // On any metric but time, the conclusion keeps the search's own order.
    return withWorkbench({ ...routine, metric: 'steps' }, context, async (bench) => {
      const budget = { seconds: routine.budget, evaluations: routine.evals };
      const outcome = await climb(
        bench,
        objectiveOf(bench, own),
        own.name,
        { ...(await readGuidance(bench)), budget },
        undefined,
        signOf(goal),
      );
      const { best, ...conclusion } = await conclude(bench, explorationOf(outcome));
      const spelling = JSON.stringify(best?.input);
      const winner = outcome.elites.find(
        ({ record }) => JSON.stringify(toJson(bench.space.shape, record)) === spelling,
      );
      return {
        ...identityOf(bench.host),
        goal,
        objective: own.name,
        strategy: routine.strategy.name,
        evaluations: outcome.evaluations,
        seconds: outcome.seconds,
        best: best && { ...best, ...(winner && { cost: signOf(goal) * winner.cost + 0 }) },
        ...conclusion,
        history: signedHistory(outcome, goal),
        ...(context.signal.aborted && { interrupted: true }),
      };
    });
  };
}
