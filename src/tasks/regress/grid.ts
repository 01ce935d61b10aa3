import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { buildModule, buildObjects } from '../../harness/build.js';
import { link } from '../../harness/link.js';
import type { Module } from '../../harness/module.js';
import { Random } from '../../space/random.js';
import type { Subject } from '../../subject/subject.js';
import { cached, fingerprint } from '../../support/cache.js';
import { runTool } from '../../support/tool.js';
import type { Host } from '../../target/host.js';
import { Runner } from '../../target/runner.js';
import type { Arrangement } from '../../timing/paired.js';
import type { Both } from '../../timing/paired-verdict.js';
import { Sampler } from '../../timing/sampler.js';

/**
 * Each row has every 16-byte offset within a cache line, and the rows fill a page. One row would do for alignment, but
 * code full of branches also has its luck with the predictor at each address, which only many addresses average away.
 */
const grid = Array.from({ length: 8 }, (_, row) =>
  [0, 1, 2, 3].map((column) => 1024 * column + 128 * row + 16 * ((row + column) % 4)),
);

/** Links only what the routine can reach, so that edits to the rest of its files move nothing. */
function trimmed(subject: Subject): Subject {
  const sections = ['-ffunction-sections', '-fdata-sections'];
  return {
    ...subject,
    sources: subject.sources.map((source) => ({ ...source, flags: [...source.flags, ...sections] })),
    linkFlags: [...subject.linkFlags, '-Wl,--gc-sections,--build-id=none'],
    fingerprint: fingerprint(subject.fingerprint, 'trimmed'),
  };
}

function buildAt({ subject, options }: Host, placement: number, position: number): Promise<Module> {
  return buildModule(trimmed(subject), { variant: 'timed', cacheRoot: options.cacheRoot, placement, position });
}

/** Without the table of possible register addresses or the unwinding tables, which unreachable code changes too. */
async function loadedBytes({ subject: whole, options: { cacheRoot } }: Host): Promise<Buffer> {
  const subject = trimmed(whole);
  const { folder } = await cached(cacheRoot, `image-${subject.fingerprint}`, async (scratch) => {
    const output = join(scratch, 'image');
    const { objects, support } = await buildObjects(subject, { variant: 'timed', cacheRoot, placement: 0 });
    await link(subject, { objects, support: { ...support, windows: [] }, position: 0, output });
    await runTool('objcopy', ['--strip-all', '--remove-section=.eh_frame*', output]);
  });
  return readFile(join(folder, 'image'));
}

/** Whether the same machine code would run. A shared library may differ behind the same name, so one rules that out. */
export async function areIdentical({ old, new: newer }: Both<Host>): Promise<boolean> {
  if ([old, newer].some(({ subject }) => subject.linkFlags.some((flag) => /^-L|\.so[.\d]*$/.test(flag)))) return false;
  const [before, after] = await Promise.all([loadedBytes(old), loadedBytes(newer)]);
  return before.equals(after);
}

/** Lends `use` a runner for each row of the grid. From row to row, the versions trade addresses and order of loading. */
export async function withGrid<Value>(
  hosts: Both<Host>,
  seed: number,
  use: (arrangements: Arrangement[]) => Promise<Value>,
): Promise<Value> {
  const [older, newer] = [hosts.old.timed.options, hosts.new.timed.options];
  // Each module reads a record in its own layout, so the slots need only be large enough for both.
  const options = { ...newer, stride: Math.max(older.stride, newer.stride), calls: Math.max(older.calls, newer.calls) };
  const random = new Random(seed);
  const runners: Runner[] = [];
  const arrangements: Arrangement[] = [];
  try {
    for (const [row, placements] of grid.entries()) {
      const built: Module[] = [];
      const modules: Both<number[]> = { old: [], new: [] };
      for (const placement of placements) {
        for (const side of row % 2 === 0 ? (['old', 'new'] as const) : (['new', 'old'] as const)) {
          modules[side].push(built.length);
          built.push(await buildAt(hosts[side], placement, built.length));
        }
      }
      const runner = await Runner.start({ ...options, modules: built });
      runners.push(runner);
      arrangements.push({ sampler: await Sampler.calibrated(runner, random), modules });
    }
    return await use(arrangements);
  } finally {
    for (const runner of runners) runner.close();
  }
}
