import { randomBytes } from 'node:crypto';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { LongpoleError } from '../support/errors.js';
import { shortPath } from '../support/files.js';

const savedName = /^\d{8}-\d{6}-\d{3}[\da-f]{2}-\w+\.json$/;

/** A path under `out` that no other run uses. Names sort by the time, in UTC, at which the run began. */
export function newResultPath(out: string, command: string): string {
  const time = new Date().toISOString().replace(/[-:Z]/g, '').replace(/[T.]/g, '-');
  return join(out, `${time}${randomBytes(1).toString('hex')}-${command}.json`);
}

export async function latestResultPath(out: string): Promise<string> {
  const names = await readdir(out).catch(() => []);
  const latest = names
    .filter((name) => savedName.test(name))
    .sort()
    .at(-1);
  if (latest) return join(out, latest);
  throw new LongpoleError('usage', `No result is saved in ${shortPath(out)}. Name a file, or run a search first.`);
}
