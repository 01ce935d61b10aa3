import { compile } from '../../harness/compile.js';
import { type Architecture, dialects } from '../../harness/dialects.js';
import { isSystemHeader } from '../../harness/locate.js';
import type { Location } from '../../harness/module.js';
import type { Subject } from '../../subject/subject.js';
import { cached, fingerprint } from '../../support/cache.js';
import { readText } from '../../support/files.js';
import { type CodeGraph, readCodeGraph } from './code-graph.js';
import { functionsByLine } from './function-names.js';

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

async function describeLines(locations: Location[]): Promise<SourceLine[]> {
  const files = new Map<string, { texts: string[]; functions: string[] }>();
  for (const file of new Set(locations.map((location) => location.file))) {
    const text = await readText(file).catch(() => '');
    files.set(file, {
      texts: text.split('\n'),
      functions: isSystemHeader(file) ? [] : functionsByLine(text),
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
  const key = fingerprint(subject.fingerprint, architecture);
  const { value } = await cached(cacheRoot, `map-${key}`, async () => {
    const { units } = await compile(subject, cacheRoot, { variant: 'counted', architecture });
    const graph = readCodeGraph(units, dialects[architecture]);
    return { ...graph, lines: await describeLines(graph.lines) };
  });
  return value;
}
