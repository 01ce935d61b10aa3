import { setImmediate } from 'node:timers/promises';
import type { RoutineResult } from '../../result/schema.js';
import { prepareStrategy } from '../../search/registry.js';
import type { Guidance } from '../exploration.js';
import { faultNotes } from '../findings.js';
import { readGuidance } from '../input-files.js';
import { spellingOf } from '../option-values.js';
import type { Routine } from '../options.js';
import { identityOf, type Workbench } from '../workbench.js';
import { checkedWeights, compareTrials, type Scoring, type Trial } from './score.js';

/**
 * One round for each seed, with a run of every strategy. Taking turns spreads the machine's drift over all of them, and
 * an interrupted round is dropped whole.
 */
export async function playRounds<Bench extends Workbench, Run>(
  bench: Bench,
  play: (bench: Bench, guidance: Guidance) => Promise<Run>,
): Promise<(Run & { seed: number })[][]> {
  const { routine, context } = bench;
  const guidance = await readGuidance(bench);
  const rounds: (Run & { seed: number })[][] = [];
  const total = routine.runs * routine.strategies.length;
  for (let index = 0; index < routine.runs; index++) {
    const seed = (context.seed + index) % 2 ** 32;
    const round: (typeof rounds)[number] = [];
    for (const strategy of routine.strategies) {
      context.onProgress({ kind: 'comparing', done: index * routine.strategies.length + round.length, total });
      const quiet = { ...context, seed, onProgress: () => {} };
      const run = await play({ ...bench, routine: { ...routine, strategy }, context: quiet }, guidance);
      if (context.signal.aborted) return rounds;
      round.push({ ...run, seed });
      // A short run never gives the event loop a turn, and Ctrl-C needs one.
      await setImmediate();
    }
    rounds.push(round);
  }
  return rounds;
}

/** The strategies and how to score them. Make it before the build, so that a mistake costs no time. */
export class Contest {
  private readonly names: string[];
  private readonly weights: Record<string, number>;

  constructor(private readonly routine: Routine) {
    for (const strategy of routine.strategies) prepareStrategy(strategy);
    this.names = routine.strategies.map(spellingOf);
    this.weights = checkedWeights(this.names, routine.indicators ?? {}, routine.weights);
  }

  result(
    { host, context }: Workbench,
    rounds: Trial[][],
    scoring: Omit<Scoring, 'weights' | 'indicators'>,
  ): Omit<RoutineResult, 'findings'> {
    const { names, weights } = this;
    const { reach = scoring.reach, indicators = {} } = this.routine;
    const trials = new Map(names.map((name, index) => [name, rounds.map((round) => round[index])]));
    const comparison = compareTrials(trials, { ...scoring, reach, weights, indicators });
    const runs = rounds.flat();
    const interrupted = context.signal.aborted;
    const undecided = !comparison && !interrupted;
    const notes = [
      ...(undecided ? ['No input ran cleanly, so there is nothing to compare.'] : []),
      ...faultNotes(host),
    ];
    return {
      ...identityOf(host),
      comparison,
      evaluations: runs.reduce((sum, { evaluations }) => sum + evaluations, 0),
      seconds: runs.reduce((sum, { seconds }) => sum + seconds, 0),
      ...(notes.length > 0 && { notes }),
      ...(undecided && { undecided }),
      ...(interrupted && { interrupted }),
    };
  }
}
