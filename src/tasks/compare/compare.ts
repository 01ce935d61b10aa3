import type { RoutineResult } from '../../result/schema.js';
import { pickWinner } from '../../timing/finalists.js';
import { type Case, examine, timeCases } from '../cases.js';
import { Contest, playRounds } from './rounds.js';
import type { Trial } from './score.js';
import type { TaskContext } from '../context.js';
import type { Exploration } from '../exploration.js';
import { explore } from '../explore.js';
import { faultFindings } from '../findings.js';
import type { Routine } from '../options.js';
import { type Workbench, withWorkbench } from '../workbench.js';

type Run = Exploration & Trial;

const timeTolerance = 0.02;
const secondsToPick = 0.04;
const secondsToTimeEach = 0.1;

async function winnerOf(bench: Workbench, { candidates }: Run) {
  const finalists = [];
  for (const { record, foundAfter } of candidates) {
    const found = await examine(bench, record);
    if (typeof found === 'object') finalists.push({ ...found, foundAfter });
  }
  if (finalists.length === 0) return undefined;
  return pickWinner(await bench.sampler(), finalists, bench.routine.goal, secondsToPick, bench.context.signal);
}

/** Each run's times were taken at its own moment, so its history gives way to its winner, timed beside all the others. */
async function retime(bench: Workbench, runs: Run[]): Promise<void> {
  bench.context.onProgress({ kind: 'measuring' });
  const keyOf = ({ record }: Case): string => Buffer.from(record).toString('latin1');
  const winners = [];
  for (const run of runs) winners.push(await winnerOf(bench, run));
  const distinct = new Map(winners.flatMap((winner) => (winner ? [[keyOf(winner), winner]] : [])));
  const seconds = secondsToTimeEach * distinct.size;
  const timed =
    distinct.size > 0 ? await timeCases(bench, [...distinct.values()], { seconds, signal: bench.context.signal }) : [];
  const costs = new Map([...distinct.keys()].map((key, index) => [key, timed[index].cycles?.estimate]));
  for (const [index, winner] of winners.entries()) {
    const cost = winner && costs.get(keyOf(winner));
    runs[index].history = winner && cost !== undefined ? [{ ...winner.foundAfter, cost }] : [];
  }
}

/** Which strategy works best here? */
export async function compareRoutine(routine: Routine, context: TaskContext): Promise<RoutineResult> {
  const { goal, metric } = routine;
  const contest = new Contest(routine);
  const units = {
    time: routine.clock === 'cycles' ? 'cycles' : 'ticks',
    steps: 'steps',
    stack: 'bytes',
    heap: 'bytes',
  };

  return withWorkbench(routine, context, async (bench) => {
    const rounds = await playRounds(bench, explore);
    if (metric === 'time') await retime(bench, rounds.flat());
    const result = contest.result(bench, rounds, {
      better: goal === 'worst' ? 'higher' : 'lower',
      unit: units[metric],
      tolerance: metric === 'time' ? timeTolerance : 0,
    });
    return { ...result, goal, metric, findings: await faultFindings(bench, true) };
  });
}
