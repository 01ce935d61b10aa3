import type { MeasureFunctionRequest, SearchFunctionRequest } from './library/function/request.js';
import type { Inputs } from './library/inputs.js';
import type { OptimiseRequest } from './library/optimise.js';
import type { ResultFor } from './library/request.js';
import type { Result } from './result/schema.js';
import type { ModelRequest } from './tasks/model/model.js';
import type { OwnObjective } from './tasks/own/objective.js';
import type { RegressOptions } from './tasks/regress/regress.js';
import type { ReproducerRequest } from './tasks/reproduce/reproduce.js';
import { type DoctorRequest, outOf, projectOf, type Request, runDoctor, runRoutines } from './tasks/run.js';

export type { MeasureFunctionRequest, SearchFunctionRequest } from './library/function/request.js';
export { type Input, type Inputs, input, type ValuesOf } from './library/inputs.js';
export type { OptimiseRequest } from './library/optimise.js';
export type { ResultFor } from './library/request.js';
export { formatNames, render } from './report/formats.js';
export { mergeResults } from './result/merge.js';
export { readResult } from './result/read.js';
export type * from './result/schema.js';
export { exitStatus, statusOf } from './result/status.js';
export { type ErrorCode, LongpoleError } from './support/errors.js';
export type { Json } from './support/json.js';
export type { ModelRequest } from './tasks/model/model.js';
export type { Observed, OwnObjective } from './tasks/own/objective.js';
export type { OwnStrategy, StrategyTools } from './tasks/own/strategy.js';
export type { ReproducerRequest } from './tasks/reproduce/reproduce.js';
export type { DoctorRequest, Request, RunEvent } from './tasks/run.js';

/** Finds the slowest or fastest input of one routine, or of each routine in a config file. */
export async function search({ objective, ...request }: Request & { objective?: OwnObjective } = {}): Promise<Result> {
  if (objective)
    return runRoutines('search', (await import('./tasks/own/objective.js')).objectiveTask(objective), request);
  return runRoutines('search', (await import('./tasks/search.js')).searchRoutine, request);
}

/** Measures `cases`: inputs, or files that hold them. */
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
  return runDoctor((await import('./tasks/doctor/doctor.js')).doctor, request);
}

/** Finds the slowest or fastest input of a JavaScript or TypeScript function. */
export async function searchFunction<I extends Inputs>(request: SearchFunctionRequest<I>): Promise<ResultFor<I>> {
  return (await import('./library/function/search.js')).searchFunction(request);
}

/** Times a JavaScript or TypeScript function on `cases`, side by side. */
export async function measureFunction<I extends Inputs>(request: MeasureFunctionRequest<I>): Promise<ResultFor<I>> {
  return (await import('./library/function/measure.js')).measureFunction(request);
}

/** Finds the input for which your own `cost` is highest, or lowest. */
export async function optimise<I extends Inputs>(request: OptimiseRequest<I>): Promise<ResultFor<I>> {
  return (await import('./library/optimise.js')).optimise(request);
}

/** The text of a C file that calls a routine with one input of a result, and times each call. */
export async function reproducer(result: Result, request: ReproducerRequest = {}): Promise<string> {
  return (await import('./tasks/reproduce/reproduce.js')).reproducer(result, request);
}
