import type { RoutineResult } from '../../result/schema.js';
import { compareRoutine } from '../compare/compare.js';
import { Contest, playRounds } from '../compare/rounds.js';
import type { Task } from '../context.js';
import type { Guidance } from '../exploration.js';
import { faultFindings } from '../findings.js';
import type { Request } from '../run.js';
import type { Campaign } from './campaign.js';
import { coverTargets, withCriterion } from './cover.js';
import { errorFindings, huntErrors, withSpecification } from './falsify.js';
import { type GoalBench, meetCondition } from './quest.js';
import { solveRequest, withCondition } from './solve.js';

type Play = (bench: GoalBench, guidance: Guidance) => Promise<Campaign>;

/** A run succeeds when it reaches 0, and `shown` is what stands for a cost in the result. */
async function untilZero(contest: Contest, bench: GoalBench, play: Play, unit: string, shown = (cost: number) => cost) {
  const rounds = await playRounds(bench, async (each, guidance) => {
    const { evaluations, seconds, best } = await play(each, guidance);
    return { evaluations, seconds, history: best ? [{ ...best.foundAfter, cost: shown(best.cost) }] : [] };
  });
  return contest.result(bench, rounds, { better: 'lower', unit, tolerance: 0, reach: 0 });
}

const compareSolving: Task = (routine, context) => {
  const contest = new Contest(routine);
  return withCondition(routine, context, async (bench) => {
    const { location: _, ...result } = await untilZero(contest, bench, meetCondition, 'distance');
    return { ...result, findings: [] };
  });
};

const compareFalsifying: Task = (routine, context) => {
  const contest = new Contest(routine);
  const hunt: Play = (bench, guidance) => huntErrors(bench, guidance, true);
  return withSpecification(routine, context, async (bench, { ensure }) => ({
    ...(await (ensure
      ? untilZero(contest, bench, meetCondition, 'distance')
      : untilZero(contest, bench, hunt, 'errors to find', Math.sign))),
    findings: await errorFindings(bench),
  }));
};

const compareCovering: Task = (routine, context): Promise<RoutineResult> => {
  const contest = new Contest(routine);
  const unit = { branch: 'branches', path: 'paths', mutation: 'mutants' }[routine.criterion];
  return withCriterion(routine, context, async (bench) => {
    const rounds = await playRounds(bench, async (each, guidance) => {
      const { evaluations, seconds, history } = await coverTargets(each, guidance);
      return { evaluations, seconds, history };
    });
    const result = contest.result(bench, rounds, { better: 'higher', unit, tolerance: 0 });
    return { ...result, findings: await faultFindings(bench, true) };
  });
};

/** What `compare` runs for a request. Keys in longpole.yaml imply no task, since they are there for their own command. */
export function comparisonOf({ condition, ...request }: Request & { condition?: string }): [Task, Request] {
  if (condition !== undefined) return [compareSolving, solveRequest({ ...request, condition })];
  const implied = request.ensure ? 'falsify' : request.criterion ? 'cover' : undefined;
  const tasks = { search: compareRoutine, falsify: compareFalsifying, cover: compareCovering };
  const task: Task = (routine, context) => tasks[request.task ?? implied ?? routine.task ?? 'search'](routine, context);
  return [task, request];
}
