import { extname } from 'node:path';
import { compile } from '../../harness/compile.js';
import { type Architecture, dialects } from '../../harness/dialects.js';
import type { Location } from '../../harness/module.js';
import { nameIn } from '../../harness/probes/statements.js';
import type { Subject } from '../../subject/subject.js';
import { parse } from '../../subject/syntax.js';
import { cached, fingerprint } from '../../support/cache.js';
import { readText } from '../../support/files.js';
import { type CodeGraph, readCodeGraph } from './code-graph.js';

export interface SourceLine extends Location {
  /** As the source has it, whatever was inlined where. Absent in system headers. */
  function?: string;
  /** Empty when the file cannot be read, such as one that a #line directive names. */
  text: string;
}

export interface CodeMap extends CodeGraph {
  lines: SourceLine[];
}

const mostCharacters = 160;

export const isSystemHeader = (file: string): boolean => /^\/usr\/(?:include|lib)\//.test(file);

/** The name of the function around each line of a file, from 1. */
async function functionsByLine(text: string, language: 'c' | 'c++'): Promise<string[]> {
  const tree = await parse(text, language);
  const names: string[] = [];
  for (const node of tree.rootNode.descendantsOfType('function_definition')) {
    const name = nameIn(node.childForFieldName('declarator'));
    for (let row = node.startPosition.row; name && row <= node.endPosition.row; row++) names[row + 1] = name;
  }
  tree.delete();
  return names;
}

async function describeLines({ sources }: Subject, locations: Location[]): Promise<SourceLine[]> {
  const hasCpp = sources.some(({ language }) => language === 'c++');
  const files = new Map<string, { texts: string[]; functions: string[] }>();
  for (const file of new Set(locations.map((location) => location.file))) {
    const text = await readText(file).catch(() => '');
    const language = hasCpp && extname(file) !== '.c' ? 'c++' : 'c';
    files.set(file, {
      texts: text.split('\n'),
      functions: isSystemHeader(file) ? [] : await functionsByLine(text, language),
    });
  }
  return locations.map(({ file, line }) => {
    const { texts = [], functions = [] } = files.get(file) ?? {};
    const text = (texts[line - 1] ?? '').trim().slice(0, mostCharacters);
    return { file, line, ...(functions[line] && { function: functions[line] }), text };
  });
}

/** Where the counters of the routine's plain counted build lie in its source. */
export async function codeMapOf(subject: Subject, cacheRoot: string): Promise<CodeMap> {
  const architecture = process.arch as Architecture;
  const key = fingerprint(subject.fingerprint, architecture, true, undefined);
  const { value } = await cached(cacheRoot, `map-${key}`, async () => {
    // The counted build left this in the cache.
    const compiled = await cached(cacheRoot, `compiled-${key}`, (into) =>
      compile(subject, into, { counted: true, architecture }),
    );
    const graph = readCodeGraph(compiled.value.units, dialects[architecture]);
    return { ...graph, lines: await describeLines(subject, graph.lines) };
  });
  return value;
}
