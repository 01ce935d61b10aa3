import type { RoutineResult } from '../../result/schema.js';
import { finalistsOf, timeCases, type Vetted, winnerAmong } from '../cases.js';
import type { TaskContext } from '../context.js';
import type { Exploration } from '../exploration.js';
import { explore } from '../explore.js';
import { faultFindings } from '../findings.js';
import type { Routine } from '../options.js';
import { type Workbench, withWorkbench } from '../workbench.js';
import { Contest, playRounds } from './rounds.js';
import type { Trial } from './score.js';

type Run = Exploration & Trial;

const timeTolerance = 0.02;
const secondsToPick = 0.04;
const secondsToTimeEach = 0.1;

/** Each run's times were taken at its own moment, so its history gives way to its winner, timed beside all the others. */
async function retime(bench: Workbench, runs: Run[]): Promise<void> {
  bench.context.onProgress({ kind: 'measuring' });
  const keyOf = ({ record }: Vetted): string => Buffer.from(record).toString('latin1');
  const winners: (Vetted | undefined)[] = [];
  for (const { candidates } of runs) {
    const finalists = await finalistsOf(bench, candidates);
    winners.push(finalists.length > 0 ? await winnerAmong(bench, finalists, secondsToPick) : undefined);
  }
  const distinct = new Map(winners.flatMap((winner) => (winner ? [[keyOf(winner), winner.found]] : [])));
  const seconds = secondsToTimeEach * distinct.size;
  const timed = await timeCases(bench, [...distinct.values()], { seconds, signal: bench.context.signal });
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
