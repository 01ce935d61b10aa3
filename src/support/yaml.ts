import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import type { z } from 'zod';
import { LongpoleError } from './errors.js';
import { readText, shortPath } from './files.js';
import { type Problem, problemOf } from './problems.js';

const quoteHint =
  'Put quotes around text that starts with one of ! & * { [ \' or holds ": ", and around a place with [ ] inside { }.';

/** Where the key at `path` starts in the text, or else the nearest key above it; and the value there. */
function find(document: Document, path: PropertyKey[]): { offset: number; node: unknown } {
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
  return { offset, node };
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

/** A file that users write, in which every mistake is named by its line and its key. */
export class YamlFile {
  private constructor(
    readonly path: string,
    readonly document: Document,
    private readonly lineCounter: LineCounter,
  ) {}

  static async read(path: string): Promise<YamlFile> {
    const lineCounter = new LineCounter();
    // The failsafe schema leaves every scalar as it was spelt, so 010, 0x10, 1e3 and 64-bit integers reach C unchanged.
    const parsing = { schema: 'failsafe', merge: true, prettyErrors: false, logLevel: 'error', lineCounter } as const;
    // Text pasted from a web page has no-break spaces, which would join two flags into one.
    const document = parseDocument((await readText(path)).replaceAll('\u00a0', ' '), parsing);
    const mistake = syntaxMistake(document);
    if (!mistake) return new YamlFile(path, document, lineCounter);
    const { line } = lineCounter.linePos(mistake.offset);
    throw new LongpoleError('config', `${shortPath(path)}:${line}: ${mistake.message}`);
  }

  /** The contents, checked. `hintFor` gives the advice that follows "unknown key." */
  parse<Value>(schema: z.ZodType<Value>, hintFor: (key: string, path: PropertyKey[]) => string): Value {
    const parsed = schema.safeParse(this.document.toJS({ maxAliasCount: 10_000 }));
    if (parsed.success) return parsed.data;
    const problemsOf = (issue: z.core.$ZodIssue): Problem[] =>
      issue.code === 'unrecognized_keys'
        ? issue.keys.map((key) => ({ path: [...issue.path, key], message: `unknown key.${hintFor(key, issue.path)}` }))
        : [problemOf(issue)];
    throw this.error(parsed.error.issues.flatMap(problemsOf));
  }

  /** The line of the key at `path`. */
  lineOf(path: PropertyKey[]): number {
    return this.lineCounter.linePos(this.offsetOf(path)).line;
  }

  /** The line on which the text under `path` starts. */
  textLineOf(path: PropertyKey[]): number {
    const { node } = find(this.document, path);
    if (!isScalar(node) || !node.range) return this.lineOf(path);
    return this.lineCounter.linePos(node.range[0]).line + Number(node.type?.startsWith('BLOCK'));
  }

  originOf(path: PropertyKey[]): string {
    return `${shortPath(this.path)}:${this.lineOf(path)}`;
  }

  /** The entries of the map at `path` in the file's order, which an object loses for keys that are numbers. */
  entriesOf<Value>(map: Record<string, Value>, path: PropertyKey[]): [string, Value][] {
    return Object.entries(map).sort(([a], [b]) => this.offsetOf([...path, a]) - this.offsetOf([...path, b]));
  }

  /** A line for each problem, in the file's order. */
  error(problems: Problem[]): LongpoleError {
    const lines = problems
      .toSorted((a, b) => this.offsetOf(a.path) - this.offsetOf(b.path))
      .map(({ path, message }) => [this.originOf(path), path.join('.'), message].filter(Boolean).join(': '));
    return new LongpoleError('config', lines.join('\n'));
  }

  private offsetOf(path: PropertyKey[]): number {
    return find(this.document, path).offset;
  }
}
