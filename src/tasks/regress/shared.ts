import { existsSync, realpathSync } from 'node:fs';
import type { Subject } from '../../subject/subject.js';
import { linkedFiles } from '../../subject/toolchain/libraries.js';
import { isWithin, type Tree } from './tree.js';

function filesOf({ files, linkFlags, sources }: Subject, { root, folder }: Tree): string[] {
  // -isystem often names a folder of the project's own.
  const own = files.filter(({ path, isSystem }) => !isSystem || isWithin(root, path) || isWithin(folder, path));
  return [...own.map(({ path }) => path), ...linkedFiles(linkFlags, sources[0].cwd)].filter((path) => existsSync(path));
}

/** The sources, headers and libraries that are one file in both versions, so that no change in them can be seen. */
export function sharedFiles(old: Subject, today: Subject, tree: Tree): string[] {
  const former = new Set(filesOf(old, tree).map((path) => realpathSync(path)));
  return [...new Set(filesOf(today, tree))].filter((path) => former.has(realpathSync(path)));
}
