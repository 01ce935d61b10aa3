import type { RoutineResult } from '../../result/schema.js';
import { Space } from '../../space/space.js';
import { LongpoleError } from '../../support/errors.js';
import { pickWinner } from '../../timing/finalists.js';
import type { Case } from '../cases.js';
import { conclude, finalistsOf } from '../conclude.js';
import type { TaskContext } from '../context.js';
import type { Exploration, Guidance } from '../exploration.js';
import { after, explore, outset } from '../explore.js';
import type { Workbench } from '../workbench.js';
import { type SweepRange, sizesOf } from './range.js';
import { pinned, stretched } from './resize.js';
import { costIn, judgeSweep } from './verdict.js';

/** For choosing among the finalists of each size but the last. */
const rankingSeconds = 0.08;
const carriedOver = 3;

interface Stage {
  size: number;
  bench: Workbench;
  /** Counted from the start of the sweep. */
  exploration: Exploration;
  winner: Case;
}

function spaceAt({ space }: Workbench, name: string, size: number): Space {
  const shape = pinned(space.shape, name, size);
  if (shape) return new Space(shape);
  throw new LongpoleError('usage', `--sweep: ${name} is not an integer input. Name a parameter, a global or a field.`);
}

/** The bench for one size, with its share of what is left of the budget. */
function benchFor(whole: Workbench, space: Space, share: number, spent: typeof outset): Workbench {
  const { routine, context } = whole;
  const budget = routine.budget && Math.max(1e-3, (routine.budget - spent.seconds) * share);
  const evals = routine.evals && Math.ceil((routine.evals - spent.evaluations) * share);
  const onProgress: TaskContext['onProgress'] = (event) =>
    context.onProgress(event.kind === 'searching' ? { ...event, ...after(spent, event) } : event);
  return { ...whole, space, routine: { ...routine, budget, evals }, context: { ...context, onProgress } };
}

function repaired(space: Space, record: Uint8Array): Uint8Array {
  const copy = Uint8Array.from(record);
  space.repair(copy, 0);
  return copy;
}

/** Searches each size in turn, from the best inputs of the last, then times all their winners side by side. */
export async function sweep(
  whole: Workbench,
  range: SweepRange,
  guidance: Guidance,
): Promise<Omit<RoutineResult, 'name'>> {
  const { routine, context } = whole;
  const sizes = sizesOf(range);
  const stages: Stage[] = [];
  const notes: string[] = [];
  let spent = outset;
  let last: Pick<Stage, 'bench' | 'exploration'> | undefined;

  for (const [index, size] of sizes.entries()) {
    if (last && (context.signal.aborted || spent.evaluations >= (routine.evals ?? Infinity))) break;
    const space = spaceAt(whole, range.name, size);
    // Larger sizes are harder and slower, so the nth size gets n shares.
    const sharesLeft = (sizes.length * (sizes.length + 1) - index * (index + 1)) / 2;
    const bench = benchFor(whole, space, (index + 1) / sharesLeft, spent);
    const former = stages.at(-1);
    const seeds = former?.exploration.candidates.slice(0, carriedOver).map(({ record }) => record) ?? [];
    const starts = [
      ...(former
        ? [...new Set([former.winner.record, ...seeds])].flatMap((each) => stretched(each, former.bench.space, space))
        : []),
      ...(guidance.starts ?? []).map((record) => repaired(space, record)),
    ];
    const own = await explore(bench, { ...guidance, starts });
    const exploration = {
      ...after(spent, own),
      candidates: own.candidates.map((each) => ({ ...each, foundAfter: after(spent, each.foundAfter) })),
      history: own.history.map((point) => ({ ...point, ...after(spent, point) })),
      exact: own.exact,
    };
    spent = after(spent, own);
    last = { bench, exploration };
    const finalists = (await finalistsOf(bench, exploration.candidates)).map(({ found }) => found);
    if (finalists.length === 0) {
      if (!context.signal.aborted) notes.push(`No input ran cleanly at ${range.name} = ${size}, so the sweep ended.`);
      break;
    }
    const seconds = index < sizes.length - 1 ? rankingSeconds : 0;
    const winner = seconds
      ? await pickWinner(await bench.sampler(), finalists, routine.goal, seconds, context.signal)
      : finalists[0];
    stages.push({ size, bench, exploration, winner });
  }

  const { bench, exploration } = stages.at(-1) ?? (last as NonNullable<typeof last>);
  const smaller = stages.slice(0, -1).map(({ winner }) => winner);
  const { alongside = [], ...conclusion } = await conclude({ ...bench, routine, context }, exploration, {
    explained: true,
    others: smaller,
  });
  const largest = conclusion.best ? [conclusion.best].map(({ foundAfter: _, ...measured }) => measured) : [];
  const points = stages.flatMap(({ size }, index) => {
    const measured = index < smaller.length ? alongside.at(index) : largest.at(0);
    const cost = measured && costIn(routine.metric, measured);
    return measured && cost !== undefined ? [{ size, cost, ...measured }] : [];
  });
  const verdict = judgeSweep(routine, range.name, points, points.length === sizes.length);
  const allNotes = [...notes, ...(conclusion.notes ?? [])];
  return {
    ...spent,
    ...conclusion,
    ...verdict,
    findings: [...verdict.findings, ...conclusion.findings],
    ...(allNotes.length > 0 && { notes: allNotes }),
    history: exploration.history,
  };
}
