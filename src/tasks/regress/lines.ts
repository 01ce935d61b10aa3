import { diffArrays } from 'diff';
import type { Change } from '../../result/change.js';
import { readText, shortPath } from '../../support/files.js';
import type { Both } from '../../timing/paired-verdict.js';
import { pathIn, type Tree } from './tree.js';
import type { Priced, Version } from './version.js';

const mostLines = 5;
const mostCharacters = 160;

/** For each new line, from 0, the old line that it is or that it replaced, from 1. An added line has none. */
export function formerLines(before: string[], after: string[]): (number | undefined)[] {
  const former: (number | undefined)[] = [];
  let [next, replaced] = [1, 0];
  for (const { added, removed, count } of diffArrays(before, after)) {
    if (!removed) {
      for (let i = 0; i < count; i++) former.push(added ? (i < replaced ? next - replaced + i : undefined) : next + i);
    }
    if (!added) next += count;
    replaced = removed ? count : 0;
  }
  return former;
}

/** Empty for a file that is not there, such as one that a #line directive names. */
const linesOf = (file: string): Promise<string[]> =>
  readText(file).then(
    (text) => text.split('\n').map((line) => line.trim()),
    () => [],
  );

/** The lines of new whose cost grew most, unless that is memory. Edits shift lines, so each is matched with old's through a diff. */
export async function grownLines(versions: Both<Version>, inputs: Both<Priced>, tree: Tree): Promise<Change['lines']> {
  if (versions.new.unit === 'bytes') return undefined;
  const before = await versions.old.lineCosts(inputs.old);
  const grown: NonNullable<Change['lines']> = [];
  for (const [file, lines] of await versions.new.lineCosts(inputs.new)) {
    const oldFile = before.has(file) ? file : pathIn(tree, file);
    const text = await linesOf(file);
    const former = formerLines(await linesOf(oldFile), text);
    for (const [line, cost] of lines) {
      const old = before.get(oldFile)?.get(text.length > 0 ? (former[line - 1] ?? 0) : line) ?? 0;
      if (cost > old)
        grown.push({
          file: shortPath(file),
          line,
          text: (text[line - 1] ?? '').slice(0, mostCharacters),
          old,
          new: cost,
        });
    }
  }
  return grown.sort((a, b) => b.new - b.old - (a.new - a.old)).slice(0, mostLines);
}
