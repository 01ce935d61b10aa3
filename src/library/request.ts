import type { Best, Finding, MeasuredCase, Result, RoutineResult } from '../result/schema.js';
import { prepareStrategy } from '../search/registry.js';
import type { Budget } from '../search/run.js';
import type { Space } from '../space/space.js';
import type { Guidance } from '../tasks/exploration.js';
import type { Routine } from '../tasks/options.js';
import { defaultOf } from '../tasks/options-table.js';
import { choiceOf, type OwnStrategy } from '../tasks/own/strategy.js';
import { type ProjectRequest, parseOptions } from '../tasks/project.js';
import type { RunControls } from '../tasks/run.js';
import type { Inputs, SavedOf, ValuesOf } from './inputs.js';
import { recordOf, valuesOf } from './values.js';

/** What every search over declared inputs takes. */
export interface DeclaredRequest<I extends Inputs>
  extends Pick<ProjectRequest, 'goal' | 'budget' | 'evals' | 'seed'>,
    Pick<RunControls, 'signal' | 'onProgress'> {
  /** Names the routine in the result. */
  name?: string;
  inputs: I;
  strategy?: string | OwnStrategy<ValuesOf<I>>;
  starts?: (ValuesOf<I> | SavedOf<I>)[];
  /** Tokens to try in text and bytes. */
  dictionary?: (string | Uint8Array)[];
}

type Holding<Part, Saved> = Omit<Part, 'input'> & { input: Saved };

/** A result whose inputs have the declared types. */
export type ResultFor<I extends Inputs> = Omit<Result, 'routines'> & {
  routines: [
    Omit<RoutineResult, 'best' | 'typical' | 'cases' | 'findings'> & {
      best?: Holding<Best, SavedOf<I>> | null;
      typical?: Holding<MeasuredCase, SavedOf<I>>;
      cases?: Holding<MeasuredCase, SavedOf<I>>[];
      findings: Holding<Finding, SavedOf<I>>[];
    },
  ];
};

export function resultFor<I extends Inputs>(result: Result, routine: RoutineResult, signal: AbortSignal): ResultFor<I> {
  const interrupted = signal.aborted && { interrupted: true };
  return { ...result, routines: [{ ...routine, ...interrupted }], ...interrupted } as ResultFor<I>;
}

export interface Settings extends Pick<Routine, 'goal' | 'strategy' | 'callTimeout' | 'cpu'> {
  seed?: number;
  budget: Budget;
  guidance: Guidance;
}

/** Checks a request by the schema of the command's options, whose defaults it takes. */
export function settingsOf<I extends Inputs>(
  request: Omit<DeclaredRequest<I>, 'inputs' | 'name'>,
  space: Space,
): Settings {
  const { signal: _signal, onProgress: _progress, starts = [], dictionary = [], strategy, ...given } = request;
  const own = typeof strategy === 'object' ? strategy : undefined;
  const stated = Object.entries({ ...given, strategy: own?.name ?? strategy }).filter(
    ([, value]) => value !== undefined,
  );
  const defaulted = [
    'goal',
    'strategy',
    'call-timeout',
    ...(request.evals === undefined ? (['budget'] as const) : []),
  ] as const;
  const options = parseOptions(
    Object.fromEntries([...defaulted.map((key) => [key, defaultOf(key, 'search')]), ...stated]),
  );
  const read = (...[shape, record]: Parameters<typeof valuesOf>) => valuesOf(shape, record) as ValuesOf<I>;
  const settings = {
    ...options,
    ...(own && { strategy: choiceOf(own, { read, write: recordOf }) }),
    callTimeout: options['call-timeout'],
    budget: { seconds: options.budget, evaluations: options.evals },
    guidance: {
      starts: starts.map((start, index) => recordOf(space.shape, start, `Start ${index + 1}`)),
      dictionary: dictionary.map((token) => (typeof token === 'string' ? Buffer.from(token, 'latin1') : token)),
    },
  } as Settings;
  prepareStrategy(settings.strategy);
  return settings;
}
