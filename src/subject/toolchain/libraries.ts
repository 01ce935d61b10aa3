import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { groupOptions } from './flags.js';

/** Changes when an object or an archive that the link flags name is rebuilt, so that a cached link is not reused. */
export function libraryStamps(linkFlags: string[], cwd: string): (number | undefined)[] {
  const options = groupOptions(linkFlags).map((option) => option.join(''));
  const valuesOf = (flag: string): string[] =>
    options.filter((each) => each.startsWith(flag)).map((each) => each.slice(2));
  const names = valuesOf('-l').map((name) => (name.startsWith(':') ? name.slice(1) : `lib${name}.a`));
  const files = [
    ...options.filter((each) => !each.startsWith('-')),
    ...valuesOf('-L').flatMap((folder) => names.map((name) => `${folder}/${name}`)),
  ];
  return files.map((file) => statSync(resolve(cwd, file), { throwIfNoEntry: false })?.ctimeMs);
}
