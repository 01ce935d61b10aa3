import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { reproducerHooks, reproducerMain } from '../harness/reproducer.js';
import { type Program, standalone } from '../harness/standalone.js';
import type { Finding, MeasuredCase, Result, RoutineResult } from '../result/schema.js';
import type { Description } from '../subject/description.js';
import { readSubject } from '../subject/read.js';
import type { Subject } from '../subject/subject.js';
import { LongpoleError } from '../support/errors.js';
import type { Json } from '../support/json.js';
import { didYouMean } from '../support/suggest.js';
import { Host } from '../target/host.js';
import type { TaskContext } from './context.js';
import { recordOf } from './input-files.js';
import { digestOf } from './origin.js';
import { anchoredFlags, parseOptions } from './project.js';
import { begin, prepareNative, type Request } from './run.js';

export interface ReproducerRequest extends Pick<Request, 'cc' | 'cflags' | 'cwd' | 'out' | 'onProgress'> {
  /** Where the file will be saved, since it includes the sources by their paths from there. Default: in `cwd`. */
  path?: string;
  /** The routine's name, when the result has several. */
  only?: string;
  /** `best`, `typical`, `finding:N`, `case:N` or `bound:N`. Default: the first of those that the result has. */
  pick?: string;
}

interface Choice {
  name: string;
  input: Json;
  about: string;
}

const refuse = (message: string): LongpoleError => new LongpoleError('usage', message);

function routineOf({ routines }: Result, only: string | undefined): RoutineResult {
  const names = [...new Set(routines.map(({ name }) => name))];
  const matching = routines.filter(({ name }) => only === undefined || name === only);
  if (matching.length === 1) return matching[0];
  if (routines.length === 0) throw refuse('This result has no routine to reproduce.');
  if (only !== undefined && matching.length === 0) {
    throw refuse(
      `--only: the result has no routine ${only}.${didYouMean(only, names) || ` It has ${names.join(', ')}.`}`,
    );
  }
  if (only === undefined && names.length > 1)
    throw refuse(`A reproducer is for one routine. Add --only with one of ${names.join(', ')}.`);
  throw refuse(
    `There are ${matching.length} results for ${matching[0].name}. Give only the file with the one to reproduce.`,
  );
}

function costOf({ cycles, steps }: Partial<MeasuredCase>): string {
  const time = cycles && `${cycles.estimate} ${cycles.unit}${cycles.state ? ` (${cycles.state})` : ''}`;
  const figures = [time, steps !== undefined && `${steps} steps`].filter(Boolean);
  return figures.length > 0 ? ` longpole measured ${figures.join(' and ')}.` : '';
}

function aboutFinding({ kind, location, message }: Finding): string {
  const advice =
    kind === 'overrun' || kind === 'overflow'
      ? '\nIt may pass unseen unless you add -fsanitize=address,undefined.'
      : '';
  return `a finding (${kind}${location ? ` at ${location.file}:${location.line}` : ''}): ${message}${advice}`;
}

function choicesOf({
  best,
  solution,
  typical,
  findings,
  cases = [],
  bounds = [],
  goal = 'worst',
}: RoutineResult): Choice[] {
  const choices = [
    {
      name: 'best',
      input: best?.input ?? solution,
      about: `the ${best ? `${goal} case` : 'solution'} found.${costOf(best ?? {})}`,
    },
    ...findings.map((each, index) => ({ name: `finding:${index + 1}`, input: each.input, about: aboutFinding(each) })),
    ...cases.map((each, index) => ({
      name: `case:${index + 1}`,
      input: each.input,
      about: `case ${index + 1}.${costOf(each)}`,
    })),
    ...bounds.map(({ input, kind, observed }, index) => ({
      name: `bound:${index + 1}`,
      input,
      about: `the input that took a ${kind} bound to ${observed}.`,
    })),
    { name: 'typical', input: typical?.input, about: `a typical input.${costOf(typical ?? {})}` },
  ];
  return choices.filter((choice): choice is Choice => choice.input !== undefined && choice.input !== null);
}

function choose(routine: RoutineResult, pick: string | undefined): Choice {
  const choices = choicesOf(routine);
  if (choices.length === 0) throw refuse(`The result holds no input for ${routine.name}.`);
  const chosen = choices.find(({ name }) => pick === undefined || name === pick || name === `${pick}:1`);
  if (chosen) return chosen;
  const names = choices.map(({ name }) => name);
  throw refuse(
    `--pick: expected one of ${(names.length > 12 ? [...names.slice(0, 10), '…', names.at(-1)] : names).join(', ')}, not "${pick}".`,
  );
}

/** A result from another machine or checkout is taken to be about the same paths from this folder. */
function descriptionOf(
  { name, description: saved }: RoutineResult,
  here: string,
  request: ReproducerRequest,
): Description {
  if (!saved) throw refuse(`The result for ${name} is not of a C or C++ routine, so it has no C reproducer.`);
  const cwd = [saved.cwd, here].find((folder) => saved.sources.every((source) => existsSync(resolve(folder, source))));
  if (!cwd) {
    throw new LongpoleError(
      'file',
      `Cannot find ${saved.sources.join(', ')} in ${saved.cwd} or here. Run this in the folder that those paths start from.`,
    );
  }
  const { cc, cflags = [] } = parseOptions({ cc: request.cc, cflags: request.cflags });
  return {
    ...saved,
    name,
    cwd,
    sources: saved.sources.map((source) => resolve(cwd, source)),
    compileCommands: saved.compileCommands && resolve(cwd, saved.compileCommands),
    cflags: [...saved.cflags, ...anchoredFlags(cflags, here)],
    ...(cc && { cc: /^\S*\//.test(cc) ? resolve(here, cc) : cc, mcu: undefined }),
  };
}

type StandIns = Pick<Program, 'undefinedSymbols' | 'registerPages'>;

/** What this machine lacks of the board is learnt by running the input once. */
async function standInsOf(subject: Subject, record: Uint8Array, context: TaskContext): Promise<StandIns> {
  const { cacheRoot, signal } = context;
  await prepareNative(context);
  return Host.use(
    subject,
    { cacheRoot, signal, clock: 'timestamp', callTimeout: 1, metered: false },
    async ({ counted, countedModule }) => {
      await counted.runOne(record, { signal });
      const { registerPages, registerPageCount } = counted.slots;
      return {
        undefinedSymbols: countedModule.undefinedSymbols,
        registerPages: Array.from(registerPages.subarray(0, registerPageCount[0])),
      };
    },
  );
}

/** A C file that calls a routine with one input of a result, and times each call. */
export async function reproducer(result: Result, request: ReproducerRequest): Promise<string> {
  const here = resolve(request.cwd ?? '.');
  const routine = routineOf(result, request.only);
  const description = descriptionOf(routine, here, request);
  if (request.path && description.sources.includes(resolve(here, request.path))) {
    throw refuse(`--output would replace the source ${request.path} with a reproducer. Name another file.`);
  }
  const { name, input, about } = choose(routine, request.pick);
  const [, context] = await begin('report', 0, request);
  const subject = await readSubject(description, context.cacheRoot);
  const record = recordOf(subject.shape, { origin: `${routine.name} (${name})`, input });
  const isChanged = (await digestOf(description.sources)) !== routine.description?.digest;
  const warning = 'The sources have changed since this result, so the input may no longer behave as it did.';
  if (isChanged) context.onProgress({ kind: 'note', message: warning });
  const isForBoard = description.mcu || request.cc || request.cflags;
  return standalone(subject, {
    path: resolve(
      here,
      request.path ?? (subject.sources.some(({ language }) => language === 'c++') ? 'reproducer.cpp' : 'reproducer.c'),
    ),
    purpose: `Calls ${subject.fn} with ${about}${isChanged ? `\n${warning}` : ''}`,
    records: [record],
    ...(isForBoard ? { undefinedSymbols: [], registerPages: [] } : await standInsOf(subject, record, context)),
    driver: { preface: reproducerHooks, main: reproducerMain },
  });
}
