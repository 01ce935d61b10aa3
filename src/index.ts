import type { Result } from './result/schema.js';
import type { ModelRequest } from './tasks/model/model.js';
import type { RegressOptions } from './tasks/regress/regress.js';
import { type DoctorRequest, outOf, projectOf, type Request, runDoctor, runRoutines } from './tasks/run.js';

export { formatNames, render } from './report/formats.js';
export { mergeResults } from './result/merge.js';
export { readResult } from './result/read.js';
export type * from './result/schema.js';
export { exitStatus, statusOf } from './result/status.js';
export { type ErrorCode, LongpoleError } from './support/errors.js';
export type { ModelRequest } from './tasks/model/model.js';
export type { DoctorRequest, Request, RunEvent } from './tasks/run.js';

/** Finds the slowest or fastest input of one routine, or of each routine in a config file. */
export async function search(request: Request = {}): Promise<Result> {
  return runRoutines('search', (await import('./tasks/search.js')).searchRoutine, request);
}

/** Measures the inputs in the files `cases`. */
export async function measure(request: Request = {}): Promise<Result> {
  return runRoutines('measure', (await import('./tasks/measure.js')).measureRoutine, request);
}

/** Looks for inputs that break loop bounds and other flow facts, and bounds on time and stack. */
export async function bounds(request: Request = {}): Promise<Result> {
  return runRoutines('bounds', (await import('./tasks/bounds/bounds.js')).boundsRoutine, request);
}

/** Ranks, drives and stresses the timed state machine in `file`. */
export async function model(request: ModelRequest): Promise<Result> {
  return (await import('./tasks/model/model.js')).runModel(request);
}

/** Compares each routine's worst case with an earlier version's, or accepts the present one. */
export async function regress({ against, update, ...request }: Request & RegressOptions = {}): Promise<Result> {
  const { regressTask } = await import('./tasks/regress/regress.js');
  return runRoutines('regress', await regressTask(projectOf(request), { against, update }), request);
}

/** Reads each routine's inputs from its code, and runs nothing. */
export async function inspect(request: Request = {}): Promise<Result> {
  return runRoutines('inspect', (await import('./tasks/inspect.js')).inspectRoutine, request);
}

/** Finds values of the variables in `inputs` that satisfy a C condition. */
export async function solve(request: Request & { condition?: string }): Promise<Result> {
  const { solveRequest, solveRoutine } = await import('./tasks/goals/solve.js');
  return runRoutines('solve', solveRoutine, solveRequest(request));
}

/** Looks for an input that breaks a routine's specification, or that causes a run-time error. */
export async function falsify(request: Request = {}): Promise<Result> {
  return runRoutines('falsify', (await import('./tasks/goals/falsify.js')).falsifyRoutine, request);
}

/** Finds a few inputs that cover a routine's branches, paths or mutants, and writes them as C tests. */
export async function cover(request: Request = {}): Promise<Result> {
  const { coverRoutine } = await import('./tasks/goals/cover.js');
  return runRoutines('cover', (routine, context) => coverRoutine(routine, context, outOf(request)), request);
}

/** Runs several strategies on the same seeds, and scores them. */
export async function compare(request: Request & { condition?: string } = {}): Promise<Result> {
  const { comparisonOf } = await import('./tasks/goals/compare.js');
  return runRoutines('compare', ...comparisonOf(request));
}

/** Measures this machine's clock and noise. */
export async function doctor(request: DoctorRequest = {}): Promise<Result> {
  return runDoctor((await import('./tasks/doctor.js')).doctor, request);
}
