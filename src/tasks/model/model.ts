import { parse } from 'node:path';
import { type Ranks, rankTransitions, type Toward } from '../../model/ranks.js';
import type { DeadlineResult, ModelResult } from '../../result/model.js';
import type { Finding, Result, RoutineResult } from '../../result/schema.js';
import { prepareStrategy } from '../../search/registry.js';
import { fromJson } from '../../space/json.js';
import { LongpoleError } from '../../support/errors.js';
import type { TaskContext } from '../context.js';
import { faultFindings, faultNotes } from '../findings.js';
import { parsers } from '../option-values.js';
import type { Routine } from '../options.js';
import { type Request, runRoutines } from '../run.js';
import { identityOf } from '../workbench.js';
import { conformanceFindings, uncheckedNotes } from './conformance.js';
import { deadlineFindings, judgeDeadlines } from './deadlines.js';
import { plannedPaths } from './paths.js';
import { passedOverNotes, savedSequences } from './saved.js';
import { type Session, withSession } from './session.js';
import { strain } from './stress.js';
import { firingOf, overlapFindings, statesOf, survey, transitionDepths, unreachableFindings } from './survey.js';

export interface ModelRequest extends Omit<Request, 'sources' | 'fn' | 'config' | 'only'> {
  /** The state machine, in YAML. */
  file: string;
  /** Default: stress. */
  toward?: Toward;
  /** The transitions in each ranked path. Default: 10. */
  length?: number | string;
}

const usualLength = 10;
/** The fraction of the budget by which each stage ends. Measured time gets the rest. */
const marks = {
  alone: { survey: 0.6, paths: 1, strain: 1 },
  implemented: { survey: 0.2, paths: 0.3, strain: 0.85 },
};

async function transitionsOf(
  session: Session,
  ranks: Ranks[],
  deadlines: Map<number, DeadlineResult>,
): Promise<ModelResult['transitions']> {
  const depths = transitionDepths(session);
  const results: ModelResult['transitions'] = [];
  for (const [index, { name, deadline }] of session.machine.transitions.entries()) {
    const input = await firingOf(session, index);
    results.push({
      name,
      ranks: ranks[index],
      timing: deadline.kind,
      status: input ? 'reached' : depths[index] < Infinity ? 'not-found' : 'unreachable',
      ...(input && { input }),
      deadline: deadlines.get(index),
    });
  }
  return results;
}

async function faultsOf({ bench, sequences }: Session): Promise<Finding[]> {
  const findings = await faultFindings(bench, bench.routine.cases.length === 0);
  return findings.map((finding) => ({
    ...finding,
    // A model has no --input to stand in for what is undefined.
    message: finding.message.replace(/, or make it an input: .*/s, ' under "implementation:".'),
    input: sequences.toEvents(fromJson(sequences.shape, finding.input)),
  }));
}

async function explore(session: Session, ranks: Ranks[], length: number): Promise<ModelResult['paths']> {
  const { implementation } = session.machine;
  const mark = implementation ? marks.implemented : marks.alone;
  const starts = await savedSequences(
    session,
    session.bench.routine.starts.filter((given) => typeof given === 'string' || 'input' in given),
  );
  await session.play(starts.map(({ record }) => record));
  await survey(session, mark.survey);
  const paths = await plannedPaths(session, ranks, length, mark.paths);
  if (!implementation) return paths;
  await session.play(paths.flatMap(({ input }) => (input ? [session.sequences.fromEvents(input)] : [])));
  await strain(session, mark.strain);
  return paths;
}

async function answer(session: Session, toward: Toward, length: number): Promise<RoutineResult> {
  const { machine, bench } = session;
  const { routine, context, host } = bench;
  const isReplay = routine.cases.length > 0;
  const ranks = await rankTransitions(machine, toward);
  const cases = await savedSequences(session, routine.cases);
  await session.play(cases.map(({ record }) => record));
  const paths = isReplay ? [] : await explore(session, ranks, length);
  session.hurryIfInterrupted();
  const deadlines = machine.implementation ? await judgeDeadlines(session, !isReplay) : new Map();
  const transitions = await transitionsOf(session, ranks, deadlines);
  const findings = [
    ...unreachableFindings(session),
    ...(await overlapFindings(session)),
    ...(machine.implementation ? await conformanceFindings(session) : []),
    ...deadlineFindings(session, deadlines),
    ...(await faultsOf(session)),
  ];
  const isOpen = ({ status, timing, deadline }: ModelResult['transitions'][number]): boolean => {
    if (status !== 'reached') return status === 'not-found' && !isReplay;
    return (
      machine.implementation !== undefined && timing !== 'none' && (deadline?.status ?? 'undecided') === 'undecided'
    );
  };
  const isIdle = transitions.every(({ status }) => status !== 'reached');
  const notes = [...(await passedOverNotes(session, cases)), ...uncheckedNotes(session), ...faultNotes(host)];
  return {
    ...identityOf(host),
    strategy: routine.strategy.name,
    evaluations: session.evaluations,
    seconds: session.seconds,
    model: {
      toward,
      events: session.sequences.shape.capacity,
      implemented: machine.implementation !== undefined,
      replayed: isReplay,
      states: statesOf(session),
      transitions,
      paths,
    },
    findings,
    ...(notes.length > 0 && { notes }),
    ...((isIdle || transitions.some(isOpen)) && { undecided: true }),
    ...(context.signal.aborted && { interrupted: true }),
  };
}

/** Which event sequences stress this timed state machine? */
export async function runModel({ file, toward = 'stress', length: given, ...request }: ModelRequest): Promise<Result> {
  const length = given === undefined ? undefined : parsers.count.safeParse(given);
  if (length?.error) throw new LongpoleError('usage', `--length: ${length.error.issues[0].message}`);
  if (toward !== 'stress' && toward !== 'ease')
    throw new LongpoleError('usage', `--toward: expected stress or ease, not "${toward}".`);
  const task = (routine: Routine, context: TaskContext): Promise<RoutineResult> => {
    prepareStrategy(routine.strategy);
    const steps = length?.data ?? Math.min(usualLength, routine.description.calls ?? usualLength);
    return withSession(routine, context, steps, (session) => answer(session, toward, steps));
  };
  return runRoutines('model', task, { ...request, sources: [file], fn: parse(file).name });
}
