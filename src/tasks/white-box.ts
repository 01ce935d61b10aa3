import { buildModule } from '../harness/build.js';
import { type SegmentSite, segmentCounters, segmentStamps } from '../harness/probes/segment-probes.js';
import { RecordKeeper } from '../objectives/records.js';
import { segmentWeights, whiteBoxObjective } from '../objectives/white-box.js';
import type { Found, Moment } from '../search/gateway.js';
import { readSubject } from '../subject/read.js';
import { LongpoleError } from '../support/errors.js';
import { timeSegments } from '../timing/segments.js';
import { after, outset } from './budgets.js';
import type { TaskContext } from './context.js';
import { climb } from './explore.js';
import { readGuidance } from './input-files.js';
import type { Routine } from './options.js';
import { type Workbench, withWorkbench } from './workbench.js';

/** What the white-box search spent, and hands to the ordinary one. */
export interface HeadStart extends Moment {
  starts: Uint8Array[];
  best?: Found;
  note: string;
}

/** Of the budget: when the segments are timed, and by metric, when the ordinary search takes over. */
const shares = { timing: 0.1, time: 0.65, steps: 0.95 };
const timing = { runs: 200, repeats: 5, seconds: 0.2 };

/** Times the segments on the inputs that ran each of them most, so that every one reached is timed. */
async function measuredTicks(
  { host, routine, context }: Workbench,
  records: Uint8Array[],
): ReturnType<typeof timeSegments> {
  const { subject } = host;
  const build = { variant: 'timed', cacheRoot: context.cacheRoot, instrument: segmentStamps(subject) } as const;
  const runner = await host.start([await buildModule(subject, build)]);
  const most = Math.min(timing.runs, Math.floor((routine.evals ?? Infinity) * shares.timing));
  const runs = Array.from({ length: timing.repeats }, () => records).flat();
  const deadline = performance.now() + timing.seconds * 1000;
  return timeSegments(runner, runs.slice(0, most), () => context.signal.aborted || performance.now() > deadline);
}

async function searchSegments(bench: Workbench<SegmentSite[]>): Promise<HeadStart> {
  const { host, routine, space } = bench;
  const guidance = await readGuidance(bench);
  const sites = host.countedModule.data;
  let bySteps: Uint8Array[] = [];
  const noteSteps = (record: Uint8Array): void => {
    bySteps = [record];
  };
  const objectiveFor = (ticks: Map<number, number>) =>
    whiteBoxObjective(host, routine.goal, segmentWeights(sites, ticks), noteSteps);
  let spent = outset;
  const until = (share: number) => ({
    seconds: routine.budget && Math.max(1e-3, routine.budget * share - spent.seconds),
    evaluations: routine.evals && Math.floor(routine.evals * share) - spent.evaluations,
  });

  // Steps must give the same answer on every run, so there the weights come from structure alone.
  let [ticks, starts] = [new Map<number, number>(), guidance.starts];
  if (routine.metric === 'time') {
    const keeper = new RecordKeeper(objectiveFor(ticks), space.stride);
    const scouted = await climb(bench, keeper.aimedAt(), 'weighted steps', {
      ...guidance,
      budget: until(shares.timing),
    });
    const measured = await measuredTicks(bench, keeper.records);
    [ticks, starts] = [measured.ticks, [...bySteps, ...scouted.elites.map(({ record }) => record), ...keeper.records]];
    spent = after(scouted, { evaluations: measured.executions, seconds: 0 });
  }
  const keeper = new RecordKeeper(objectiveFor(ticks), space.stride);
  const options = { ...guidance, starts, budget: until(routine.metric === 'time' ? shares.time : shares.steps) };
  const outcome = await climb(bench, keeper.aimedAt(), 'weighted steps', options, spent);
  // Inputs that faulted go along too, for the ordinary search to meet and report.
  const found = [...outcome.elites, ...host.screen.triage.log.entries].map(({ record }) => record);
  const dependent = sites.filter((site) => site.dependent).length;
  return {
    ...after(spent, outcome),
    best: outcome.best && { ...outcome.best, foundAfter: after(spent, outcome.best.foundAfter) },
    starts: [...bySteps, ...found, ...keeper.records],
    note: `White-box fitness led the search: ${dependent} of ${sites.length} segments depend on the input.`,
  };
}

/**
 * Spends most of the budget on a fitness that adds weighted segments of the source to the steps (Al Moubayed
 * and Windisch). It only proposes inputs: the ordinary search and builds then rank and measure them.
 */
export async function whiteBoxHeadStart(routine: Routine, context: TaskContext): Promise<HeadStart> {
  if (routine.metric !== 'time' && routine.metric !== 'steps') {
    throw new LongpoleError(
      'usage',
      `--white-box guides time and steps. Leave it out with --metric ${routine.metric}.`,
    );
  }
  const subject = await readSubject(routine.description, context.cacheRoot);
  return withWorkbench(routine, context, searchSegments, { subject, instrument: segmentCounters(subject) });
}
