import { split } from 'shlex';
import { z } from 'zod';
import type { Description, InputDescription } from '../subject/description.js';
import { didYouMean } from '../support/suggest.js';
import { type Kind, type OptionSpec, optionTable } from './options-table.js';

export interface StrategyChoice {
  name: string;
  /** As the user spelt them; the strategy checks them. */
  parameters: Record<string, string>;
}

/** A routine with every setting resolved. Times are in seconds and paths are absolute. */
export interface Routine {
  description: Description;
  goal: 'worst' | 'best';
  metric: 'time' | 'steps' | 'stack' | 'heap';
  strategy: StrategyChoice;
  /** Absent when `evals` stands alone. */
  budget?: number;
  evals?: number;
  callTimeout: number;
  jobs: number;
  clock: 'timestamp' | 'cycles';
  cpu?: number;
  cases: string[];
  starts: string[];
  dictionaries: string[];
}

function refuse(context: z.RefinementCtx, expected: string, value: unknown, path: PropertyKey[] = []): never {
  context.addIssue({ code: 'custom', message: `expected ${expected}, not "${value}".`, path });
  return z.NEVER;
}

/** A schema that reads a scalar's spelling with `read`, which returns nothing for a spelling it does not know. */
function spelt<T>(expected: string, read: (text: string) => T | undefined) {
  return z
    .union([z.string(), z.number()], `expected ${expected}.`)
    .transform((value, context) => read(String(value).trim()) ?? refuse(context, expected, value));
}

function wholeNumber(lowest: number, highest: number, expected: string) {
  return spelt(expected, (text) => {
    const digits = /^\d{1,3}(,\d{3})+$/.test(text) ? text.replaceAll(',', '') : text.replace(/(?<=\d)_(?=\d)/g, '');
    const value = digits === '' ? Number.NaN : Number(digits);
    return Number.isInteger(value) && value >= lowest && value <= highest ? value : undefined;
  });
}

const unitsOfTime: [RegExp, number][] = [
  [/^ns$/, 1e-9],
  [/^[uµμ]s$/, 1e-6],
  [/^ms$/, 1e-3],
  [/^(s|secs?|seconds?|)$/, 1],
  [/^(m|mins?|minutes?)$/, 60],
  [/^(h|hours?)$/, 3600],
];

function readDuration(text: string): number | undefined {
  const [, amount, unit = ''] = /^([\d.]+(?:e[-+]?\d+)?)\s*(\D*)$/.exec(text.toLowerCase()) ?? [];
  const seconds = Number(amount) * (unitsOfTime.find(([pattern]) => pattern.test(unit))?.[1] ?? Number.NaN);
  return seconds > 0 && Number.isFinite(seconds) ? seconds : undefined;
}

function readStrategy(text: string): StrategyChoice | undefined {
  const [, name, list] = /^([\w-]+)(?:\s*:(.*))?$/.exec(text) ?? [];
  const pairs = (list?.split(',') ?? []).map((pair) => pair.split('=').map((part) => part.trim()));
  if (!name || pairs.some((pair) => pair.length !== 2 || pair.includes(''))) return undefined;
  return { name, parameters: Object.fromEntries(pairs) };
}

const text = z.string('expected text.').regex(/\S/, 'expected text, and it is empty.');

/** A list is taken word for word. Text is split as a shell would split it, and nothing in it is expanded. */
const words = z.union([z.string(), z.array(text)], 'expected flags, or a list of them.').transform((value, context) => {
  try {
    return typeof value === 'string' ? split(value) : value;
  } catch {
    return refuse(context, 'flags with every quote closed', value);
  }
});

const expectedDomain = 'expected a domain such as any, 7, 1|2|4 or 1..64.';
const domain = z.union([z.string().regex(/\S/, expectedDomain), z.number(), z.boolean()], expectedDomain);

/** Trailing spaces stay in a domain: they may be characters of `text:`. */
const inputs = z
  .union([z.record(z.string(), domain), z.array(text)], 'expected places with their domains, such as { n: 1..64 }.')
  .transform((value, context) => {
    const pairs = Array.isArray(value)
      ? value.map(
          (item, index) =>
            /^([^=]*[^=\s])\s*=\s*(\S.*)$/s.exec(item)?.slice(1) ??
            refuse(context, 'PLACE=DOMAIN, such as n=1..64', item, [index]),
        )
      : Object.entries(value);
    return pairs.map((pair): InputDescription => ({ place: String(pair[0]).trim(), domain: String(pair[1]) }));
  });

const parsers = {
  text,
  path: text,
  paths: z.union([text, z.array(text)], 'expected a path or a list of paths.').transform((value) => [value].flat()),
  words,
  inputs,
  count: wholeNumber(1, Number.MAX_SAFE_INTEGER, 'a whole number of at least 1'),
  index: wholeNumber(0, 2 ** 32 - 1, 'a whole number from 0 to 4294967295'),
  duration: spelt('a time such as 10s, 500ms or 2m', readDuration),
  strategy: spelt('a strategy such as annealing or annealing:cooling=lundy-mees,chains=4', readStrategy),
} satisfies Record<Exclude<Kind, 'choice'>, z.ZodType>;

function parserOf({ kind, choices = [''] }: OptionSpec): z.ZodType {
  if (kind !== 'choice') return parsers[kind];
  return z.enum(choices, {
    error: ({ input }) => `expected one of ${choices.join(', ')}, not "${input}".${didYouMean(String(input), choices)}`,
  });
}

function documented(parser: z.ZodType, { help, default: fallback }: OptionSpec): z.ZodType {
  return parser.optional().describe(fallback ? `${help} (default: ${fallback})` : help);
}

type Table = typeof optionTable;
type ParserOf<Spec> = Spec extends { choices: readonly (infer Choice)[] }
  ? z.ZodType<Choice, Choice>
  : Spec extends { kind: infer K extends keyof typeof parsers }
    ? (typeof parsers)[K]
    : never;

/** The one schema behind flags, the keys of longpole.yaml and the library's options. */
export const optionsSchema = z.strictObject(
  Object.fromEntries(Object.entries(optionTable).map(([key, spec]) => [key, documented(parserOf(spec), spec)])) as {
    [Key in keyof Table]: z.ZodOptional<ParserOf<Table[Key]>>;
  },
  'expected keys with values, such as "sources: [sort.c]".',
);

export type Options = z.output<typeof optionsSchema>;

export interface Problem {
  path: PropertyKey[];
  message: string;
}

/** Of the forms that a value may take, the one that fitted furthest says best what is wrong. */
export function problemOf(issue: z.core.$ZodIssue): Problem {
  const inner = issue.code === 'invalid_union' ? issue.errors.flat().find(({ path }) => path.length > 0) : undefined;
  return inner ? problemOf({ ...inner, path: [...issue.path, ...inner.path] }) : issue;
}
