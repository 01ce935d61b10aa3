import type { ProjectRequest } from '../../tasks/project.js';
import type { RunControls } from '../../tasks/run.js';
import type { Inputs, SavedOf, ValuesOf } from '../inputs.js';
import type { DeclaredRequest } from '../request.js';

export interface FunctionOptions<I extends Inputs>
  extends Pick<ProjectRequest, 'call-timeout' | 'cpu' | 'cwd'>,
    Pick<RunControls, 'out'> {
  /** The path or URL of a JavaScript or TypeScript file. */
  module?: string | URL;
  /**
   * The name of one of its exports, which is called with the inputs in order. Or a function, which gets the inputs as
   * one object, and the exports. Only its text reaches the worker, so it can use no variable from around it.
   */
  fn: string | ((input: ValuesOf<I>, exports: never) => unknown);
}

export interface SearchFunctionRequest<I extends Inputs> extends DeclaredRequest<I>, FunctionOptions<I> {}

export interface MeasureFunctionRequest<I extends Inputs>
  extends Pick<DeclaredRequest<I>, 'name' | 'inputs' | 'goal' | 'seed' | 'signal' | 'onProgress'>,
    FunctionOptions<I> {
  cases: (ValuesOf<I> | SavedOf<I>)[];
}
