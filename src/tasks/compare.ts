import { setImmediate } from 'node:timers/promises';
import type { RoutineResult } from '../result/schema.js';
import { prepareStrategy } from '../search/registry.js';
import { pickWinner } from '../timing/finalists.js';
import { type Case, examine, timeCases } from './cases.js';
import { checkedWeights, compareTrials, type Trial } from './compare-score.js';
import type { TaskContext } from './context.js';
import type { Exploration } from './exploration.js';
import { explore } from './explore.js';
import { faultFindings, faultNotes } from './findings.js';
import { spellingOf } from './option-values.js';
import type { Routine } from './options.js';
import { readGuidance } from './search.js';
import { identityOf, type Workbench, withWorkbench } from './workbench.js';

type Run = Exploration & Trial;

const timeTolerance = 0.02;
const secondsToPick = 0.04;
const secondsToTimeEach = 0.1;

/**
 * One round for each seed, with a run of every strategy. Taking turns spreads the machine's drift over all of them, and
 * an interrupted round is dropped whole.
 */
async function playRounds(bench: Workbench): Promise<Run[][]> {
  const { routine, context } = bench;
  const guidance = await readGuidance(bench);
  const rounds: Run[][] = [];
  const total = routine.runs * routine.strategies.length;
  for (let index = 0; index < routine.runs; index++) {
    const seed = (context.seed + index) % 2 ** 32;
    const round: Run[] = [];
    for (const strategy of routine.strategies) {
      context.onProgress({ kind: 'comparing', done: index * routine.strategies.length + round.length, total });
      const quiet = { ...context, seed, onProgress: () => {} };
      const run = await explore({ ...bench, routine: { ...routine, strategy }, context: quiet }, guidance);
      if (context.signal.aborted) return rounds;
      round.push({ ...run, seed });
      // A short run never gives the event loop a turn, and Ctrl-C needs one.
      await setImmediate();
    }
    rounds.push(round);
  }
  return rounds;
}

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
  const { goal, metric, reach, indicators = {} } = routine;
  for (const strategy of routine.strategies) prepareStrategy(strategy);
  const names = routine.strategies.map(spellingOf);
  const weights = checkedWeights(names, indicators, routine.weights);
  const units = {
    time: routine.clock === 'cycles' ? 'cycles' : 'ticks',
    steps: 'steps',
    stack: 'bytes',
    heap: 'bytes',
  };

  return withWorkbench(routine, context, async (bench) => {
    const rounds = await playRounds(bench);
    const runs = rounds.flat();
    if (metric === 'time') await retime(bench, runs);
    const comparison = compareTrials(new Map(names.map((name, index) => [name, rounds.map((round) => round[index])])), {
      better: goal === 'worst' ? 'higher' : 'lower',
      unit: units[metric],
      tolerance: metric === 'time' ? timeTolerance : 0,
      ...{ reach, weights, indicators },
    });
    const interrupted = context.signal.aborted;
    const undecided = !comparison && !interrupted;
    const notes = [
      ...(undecided ? ['No input ran cleanly, so there is nothing to compare.'] : []),
      ...faultNotes(bench.host),
    ];
    return {
      ...identityOf(bench.host),
      ...{ goal, metric, comparison },
      evaluations: runs.reduce((sum, { evaluations }) => sum + evaluations, 0),
      seconds: runs.reduce((sum, { seconds }) => sum + seconds, 0),
      findings: await faultFindings(bench, true),
      ...(notes.length > 0 && { notes }),
      ...(undecided && { undecided }),
      ...(interrupted && { interrupted }),
    };
  });
}
