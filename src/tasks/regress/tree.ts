import { realpathSync } from 'node:fs';
import { join, relative } from 'node:path';

export const isSameFile = (a: string, b: string): boolean => realpathSync(a) === realpathSync(b);

export function isWithin(folder: string, path: string): boolean {
  return !/^\.\.(\/|$)/.test(relative(folder, path));
}

/** The old version's files: `folder` holds what `root` holds today. */
export interface Tree {
  root: string;
  folder: string;
  /** The commit, or the folder as the user would type it. */
  label: string;
}

/** Where one of today's paths lies in the old tree. One outside the project is shared by both versions. */
export function pathIn({ root, folder }: Tree, path: string): string {
  const isThere = !isWithin(folder, root) && isWithin(folder, path);
  return isThere || !isWithin(root, path) ? path : join(folder, relative(root, path));
}
