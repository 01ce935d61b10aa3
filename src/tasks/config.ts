import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import { z } from 'zod';
import { LongpoleError } from '../support/errors.js';
import { readText, shortPath } from '../support/files.js';
import { didYouMean } from '../support/suggest.js';
import { type Options, optionsSchema, type Problem, problemOf } from './options.js';
import { flagOf, type OptionKey, optionKeys } from './options-table.js';

/** A key with nothing under it is an empty section. */
const section = z.preprocess((value) => value || null, optionsSchema.meta({ id: 'options' }).nullable());

export const configSchema = z
  .strictObject(
    {
      defaults: section.optional().describe('Keys that apply to every routine'),
      routines: z
        .record(z.string(), section, 'expected a name for each routine, with its keys below it.')
        .describe("Each routine's keys, under its name"),
    },
    'expected a "routines:" section. "longpole inspect FILE --fn NAME" prints one.',
  )
  .meta({ title: 'longpole.yaml' });

export interface Config {
  defaults: Options;
  /** In the file's order. `origin` is the file and line of the routine's name. */
  routines: { name: string; origin: string; options: Options }[];
}

const quoteHint =
  'Put quotes around text that starts with one of ! & * { [ \' or holds ": ", and around a place with [ ] inside { }.';

/** Where the key at `path` starts in the text, or else the nearest key above it. */
function offsetOf(document: Document, path: PropertyKey[]): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const step of path) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === step) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    const marker = pair?.key ?? node;
    if (!isNode(marker)) break;
    offset = marker.range?.[0] ?? offset;
  }
  return offset;
}

function unknownKey(key: string, path: PropertyKey[]): Problem {
  const plural = optionKeys.find((known) => known !== key && flagOf(known) === key);
  const known = path.length === 0 ? Object.keys(configSchema.shape) : optionKeys;
  const misplaced = path.length === 0 && optionKeys.includes(key as OptionKey);
  const hint = misplaced
    ? ' It belongs under "defaults:" or under a routine.'
    : didYouMean(key, plural && path.length > 0 ? [plural] : known) || ` The keys here are ${known.join(', ')}.`;
  return { path: [...path, key], message: `unknown key.${hint}` };
}

function problemsOf(issue: z.core.$ZodIssue): Problem[] {
  return issue.code === 'unrecognized_keys' ? issue.keys.map((key) => unknownKey(key, issue.path)) : [problemOf(issue)];
}

function syntaxMistake(document: Document): { offset: number; message: string } | undefined {
  const [error] = document.errors;
  if (error) {
    const layout = /INDENT|DUPLICATE|MULTIPLE_DOCS/.test(error.code);
    return { offset: error.pos[0], message: layout ? `${error.message}.` : `${error.message}. ${quoteHint}` };
  }
  // YAML would drop the ! of "require: ! ready" and read "setup: *p = 1;" as a reference.
  let mistake: ReturnType<typeof syntaxMistake>;
  visit(document, {
    Node(_, node) {
      const sign = isAlias(node) ? !node.resolve(document) && '*' : node.tag && '!';
      if (sign)
        mistake ??= {
          offset: node.range?.[0] ?? 0,
          message: `YAML reads the leading ${sign} itself. Put the value in quotes.`,
        };
    },
  });
  return mistake;
}

export async function readConfig(file: string): Promise<Config> {
  const lineCounter = new LineCounter();
  // The failsafe schema leaves every scalar as it was spelt, so 010, 0x10, 1e3 and 64-bit integers reach C unchanged.
  const parsing = { schema: 'failsafe', merge: true, prettyErrors: false, logLevel: 'error', lineCounter } as const;
  // Text pasted from a web page has no-break spaces, which would join two flags into one.
  const document = parseDocument((await readText(file)).replaceAll('\u00a0', ' '), parsing);
  const at = (offset: number): string => `${shortPath(file)}:${lineCounter.linePos(offset).line}`;
  const mistake = syntaxMistake(document);
  if (mistake) throw new LongpoleError('config', `${at(mistake.offset)}: ${mistake.message}`);

  const parsed = configSchema.safeParse(document.toJS({ maxAliasCount: 10_000 }));
  if (!parsed.success) {
    const lines = parsed.error.issues
      .flatMap(problemsOf)
      .map((problem) => ({ ...problem, offset: offsetOf(document, problem.path) }))
      .sort((a, b) => a.offset - b.offset)
      .map(({ offset, path, message }) => [at(offset), path.join('.'), message].filter(Boolean).join(': '));
    throw new LongpoleError('config', lines.join('\n'));
  }

  const located = (options: Options | null | undefined, path: string[]): Options => {
    const isList = isSeq(document.getIn([...path, 'inputs']));
    const inputs = options?.inputs?.map((input, index) => {
      return { ...input, origin: at(offsetOf(document, [...path, 'inputs', isList ? index : input.place])) };
    });
    return { ...options, inputs };
  };
  const routines = Object.entries(parsed.data.routines)
    .map(([name, options]) => ({ name, options, offset: offsetOf(document, ['routines', name]) }))
    .sort((a, b) => a.offset - b.offset)
    .map(({ name, options, offset }) => ({ name, origin: at(offset), options: located(options, ['routines', name]) }));
  if (routines.length === 0) throw new LongpoleError('config', `${shortPath(file)} lists no routines.`);
  return { defaults: located(parsed.data.defaults, ['defaults']), routines };
}
