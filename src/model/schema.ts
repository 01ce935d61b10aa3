import { split } from 'shlex';
import { z } from 'zod';
import { didYouMean } from '../support/suggest.js';

const text = (expected: string) => z.string(`expected ${expected}.`).regex(/\S/, `expected ${expected}.`);

/** A key with nothing after it is as good as left out. */
const optional = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((value) => value || undefined, schema.optional()).optional();

const oneOrMore = (expected: string) =>
  z
    .union([text(expected), z.array(text(expected)).min(1, `expected ${expected}.`)], `expected ${expected}.`)
    .transform((value) => [value].flat());

const map = <Schema extends z.ZodType>(value: Schema, expected: string) =>
  z.record(z.string(), value, `expected ${expected}.`);

/** Names with something under each, or a plain list of names that need nothing. */
const named = <Schema extends z.ZodType>(value: Schema, expected: string) =>
  z.preprocess(
    (given) =>
      Array.isArray(given) && given.every((name) => typeof name === 'string')
        ? Object.fromEntries(given.map((name) => [name, '']))
        : given,
    map(optional(value), expected),
  );

const condition = text('a C condition');
const statements = text('C statements');
const time = 'a time such as 20us, a formula such as 2us + 10ns * n, or a table of conditions and times';

const flags = z.union([z.string(), z.array(z.string())], 'expected flags.').transform((value, context) => {
  try {
    return typeof value === 'string' ? split(value) : value;
  } catch {
    context.addIssue({ code: 'custom', message: 'expected flags with every quote closed.' });
    return z.NEVER;
  }
});

const transition = z.strictObject(
  {
    from: oneOrMore('a state, or a list of them'),
    to: optional(text('a state')),
    input: optional(text('an input')),
    'input-guard': optional(condition),
    'domain-guard': optional(condition),
    do: optional(statements),
    output: optional(oneOrMore('an output such as DT(n), or a list of them')),
    deadline: optional(z.union([text(time), map(text('a time such as 20us'), time)], `expected ${time}.`)),
  },
  'expected keys with values, such as "from: idle".',
);

const implementation = z.strictObject(
  {
    sources: oneOrMore('a path or a list of paths'),
    declarations: optional(text('C declarations')),
    setup: optional(statements),
    inputs: map(statements, 'each input with the C statements that deliver it'),
    observe: optional(statements),
    states: optional(map(condition, 'each state with the C condition that holds in it')),
  },
  'expected keys with values, such as "sources: [link.c]".',
);

export const modelSchema = z.strictObject(
  {
    cc: optional(text('a compiler')),
    cflags: optional(flags),
    declarations: optional(text('C declarations')),
    states: oneOrMore('a list of states, such as [idle, busy]'),
    initial: optional(text('a state')),
    variables: optional(map(text('an initial value (put quotes around one in braces)'), 'variables, such as { n: 0 }')),
    inputs: optional(
      named(map(text('a domain such as any, 1|2|4 or 1..64'), 'parameters, such as { n: 1..64 }'), 'a list of inputs'),
    ),
    outputs: optional(named(oneOrMore("the names of the output's parameters"), 'a list of outputs')),
    transitions: map(transition, 'a name for each transition, with its keys below it'),
    implementation: optional(implementation),
  },
  'expected a state machine, with "states:", "inputs:" and "transitions:".',
);

export type ModelFile = z.output<typeof modelSchema>;
export type TransitionEntry = z.output<typeof transition>;

export function hintForKey(key: string, path: PropertyKey[]): string {
  const section = path.length === 0 ? modelSchema : path[0] === 'transitions' ? transition : implementation;
  const known = Object.keys(section.shape);
  return didYouMean(key, known) || ` The keys here are ${known.join(', ')}.`;
}
