import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The folder that holds package.json. This file lies two levels below it, in `src` and in `dist` alike. */
export const packageRoot: string = fileURLToPath(new URL('../..', import.meta.url)).replace(/\/$/, '');

export const version: string = JSON.parse(readFileSync(join(packageRoot, 'package.json'), 'utf8')).version;

/** Changes with any of longpole's own code. The build writes it. */
export function codeStamp(): string {
  return readFileSync(join(packageRoot, 'dist/stamp'), 'utf8');
}
