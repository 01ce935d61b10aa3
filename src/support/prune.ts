import { readdir, rename, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';

/** The folders that `cached` makes, and scratch folders that a killed run left. Nothing else is ever removed. */
const entryName = /[\da-f]{24}(-\w{6})?$/;
const hour = 3_600_000;

async function entriesUnder(folder: string): Promise<{ path: string; idle: number }[]> {
  const folders = (await readdir(folder, { withFileTypes: true })).filter((each) => each.isDirectory());
  const lists = folders.map(async ({ name }) => {
    const path = join(folder, name);
    return entryName.test(name) ? [{ path, idle: Date.now() - (await stat(path)).mtimeMs }] : entriesUnder(path);
  });
  return (await Promise.all(lists)).flat();
}

/** Removes entries unused for 30 days, and the oldest beyond `most`. Another run may be using those of the last day. */
export async function pruneCache(root: string, most = 1000): Promise<void> {
  const entries = (await entriesUnder(root)).sort((a, b) => a.idle - b.idle);
  for (const [place, { path, idle }] of entries.entries()) {
    if (idle < (place < most ? 30 * 24 : 24) * hour) continue;
    // Renamed first, so that half an entry is never found under its key.
    const doomed = path.replace(/(-\w{6})?$/, '-pruned');
    await rename(path, doomed);
    await rm(doomed, { recursive: true, force: true });
  }
}
