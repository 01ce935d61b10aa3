import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { groupOptions } from './flags.js';

/** Where the objects and libraries that the link flags name may lie, outside the system's folders. */
export function linkedFiles(linkFlags: string[], cwd: string): string[] {
  const options = groupOptions(linkFlags).map((option) => option.join(''));
  const valuesOf = (flag: string): string[] =>
    options.filter((each) => each.startsWith(flag)).map((each) => each.slice(2));
  const names = valuesOf('-l').flatMap((name) =>
    name.startsWith(':') ? name.slice(1) : [`lib${name}.a`, `lib${name}.so`],
  );
  const files = [
    ...options.filter((each) => !each.startsWith('-')),
    ...valuesOf('-L').flatMap((folder) => names.map((name) => `${folder}/${name}`)),
  ];
  return files.map((file) => resolve(cwd, file));
}

/** Changes when one of those is rebuilt, so that a cached link is not reused. */
export function libraryStamps(linkFlags: string[], cwd: string): (number | undefined)[] {
  return linkedFiles(linkFlags, cwd).map((file) => statSync(file, { throwIfNoEntry: false })?.ctimeMs);
}
