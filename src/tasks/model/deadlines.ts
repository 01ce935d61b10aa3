/** Holds measured times against deadlines, by the rule that `bounds` has for --max-time. */
import { excessText, judgeLimit, repeatedFigure } from '../../facts/limits.js';
import type { DeadlineResult } from '../../result/model.js';
import type { Cycles, Finding } from '../../result/schema.js';
import { shortPath } from '../../support/files.js';
import { time } from '../../support/units.js';
import { measureTimes } from '../../timing/measurement.js';
import type { Session } from './session.js';
import { slowerThan, type Trial, timedTransitions, trialsOf } from './stress.js';

/** A trial, and each independent measurement of it with cold caches. */
interface Timed {
  trial: Trial;
  measurements: Cycles[];
}

const seconds = { sorting: 0.3, confirming: 0.4 };
const repeats = 2;
/** Timed side by side, at most. Fewer get more samples each, which lets interrupts be filtered out. */
const together = { sorting: 64, confirming: 4 };
/** Of the transitions that are not late already, the nearest to their deadlines get a search on measured time. */
const mostClimbs = 3;

async function measure(
  session: Session,
  trials: Trial[],
  stage: keyof typeof seconds,
): Promise<(Cycles | undefined)[]> {
  const { sampler, context } = session.bench;
  const options = { goal: 'worst', seconds: seconds[stage], signal: context.signal } as const;
  const colds: (Cycles | undefined)[] = [];
  for (let first = 0; first < trials.length; first += together[stage]) {
    const timings = await measureTimes(await sampler(), trials.slice(first, first + together[stage]), options);
    colds.push(...timings.map((timing) => timing?.states.cold));
  }
  return colds;
}

const pressureOf = ({ trial, measurements }: Timed): number => repeatedFigure(measurements).observed / trial.deadline;

/** Of each transition, the trial that comes nearest to its deadline; the nearest of all first. */
function nearestOf(all: Timed[]): Timed[] {
  const sorted = all.toSorted((a, b) => pressureOf(b) - pressureOf(a));
  return sorted.filter(
    ({ trial }, i) => sorted.findIndex((other) => other.trial.transition === trial.transition) === i,
  );
}

async function sort(session: Session, trials: Trial[]): Promise<Timed[]> {
  const colds = await measure(session, trials, 'sorting');
  return trials.flatMap((trial, index) => (colds[index] ? { trial, measurements: [colds[index]] } : []));
}

async function judge(session: Session, { trial, measurements }: Timed): Promise<DeadlineResult> {
  const { runner } = await session.bench.sampler();
  const figure = repeatedFigure(measurements, 1e9 / runner.ticksPerSecond);
  const { status } = judgeLimit({ kind: 'time', declared: trial.deadline }, { ...figure, unit: 'ns' });
  const isDoubtful = status === 'undecided' || (status === 'broken' && measurements.length < repeats);
  const rounded = (nanoseconds: number): number => Number(nanoseconds.toFixed(1));
  return {
    status: isDoubtful ? 'undecided' : status === 'broken' ? 'missed' : 'met',
    declared: trial.deadline,
    observed: rounded(figure.observed),
    spread: { low: rounded(figure.spread.low), high: rounded(figure.spread.high) },
    steps: trial.steps,
    input: session.sequences.toEvents(trial.record),
  };
}

/** The measurement that chose a trial may have been lucky, so one that is not plainly in time is measured afresh. */
async function confirm(session: Session, doubtful: Timed[]): Promise<void> {
  const trials = doubtful.map(({ trial }) => trial);
  const rounds: (Cycles | undefined)[][] = [];
  while (rounds.length < repeats) rounds.push(await measure(session, trials, 'confirming'));
  for (const [index, timed] of doubtful.entries()) {
    const fresh = rounds.flatMap((colds) => colds[index] ?? []);
    if (fresh.length === repeats) timed.measurements = fresh;
  }
}

/** By transition, how the nearest sequence found stands to its deadline. With `climbing`, the rest of the budget is used. */
export async function judgeDeadlines(session: Session, climbing: boolean): Promise<Map<number, DeadlineResult>> {
  const { context } = session.bench;
  const trials: Trial[] = [];
  for (const transition of timedTransitions(session)) trials.push(...(await trialsOf(session, transition)));
  context.onProgress({ kind: 'measuring' });
  let nearest = nearestOf(await sort(session, trials));

  const judgeAll = () => Promise.all(nearest.map((timed) => judge(session, timed)));
  const early = await judgeAll();
  const inTime = nearest.filter((_, index) => early[index].spread.low <= early[index].declared);
  const climbers = climbing ? inTime.slice(0, mostClimbs) : [];
  const slower: Trial[] = [];
  for (const [position, { trial }] of climbers.entries()) {
    const found = await slowerThan(session, trial, session.budget(1, 1 / (climbers.length - position)));
    if (found) slower.push(trial, found);
  }
  session.hurryIfInterrupted();
  context.onProgress({ kind: 'measuring' });
  const again = await sort(session, slower);
  nearest = nearestOf([...again, ...nearest.filter(({ trial }) => !again.some((timed) => timed.trial === trial))]);

  const first = await judgeAll();
  await confirm(
    session,
    nearest.filter((_, index) => first[index].status !== 'met'),
  );
  return new Map((await judgeAll()).map((result, index) => [nearest[index].trial.transition, result]));
}

export function deadlineFindings({ machine }: Session, deadlines: Map<number, DeadlineResult>): Finding[] {
  return machine.transitions.flatMap(({ name, line }, index): Finding[] => {
    const deadline = deadlines.get(index);
    if (deadline?.status !== 'missed') return [];
    const { declared, observed, input } = deadline;
    const excess = excessText(observed, declared, 'ns', 'deadline');
    const message = `${name} takes ${time(observed)} on the last event of this sequence, ${excess}.`;
    return [
      { kind: 'deadline', message, location: { file: shortPath(machine.file), line }, input, declared, observed },
    ];
  });
}
