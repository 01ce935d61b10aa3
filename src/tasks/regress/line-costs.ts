/** What each line of the source costs in an input's dearest call. */
import { existsSync } from 'node:fs';
import type { ChipName } from '../../harness/avr/chips.js';
import { locateAll } from '../../harness/locate.js';
import type { Location } from '../../harness/module.js';
import type { Subject } from '../../subject/subject.js';
import type { Specimen } from '../../timing/sampler.js';
import { codeMapOf } from '../explain/code-map.js';
import { profileOf } from '../explain/profile.js';
import type { Workbench } from '../workbench.js';

/** By file, and then by line. */
export type LineCosts = Map<string, Map<number, number>>;

function totalled(costs: [Location | undefined, number][]): LineCosts {
  const files: LineCosts = new Map();
  for (const [location, cost] of costs) {
    if (!location || cost === 0) continue;
    const lines = files.get(location.file) ?? new Map<number, number>();
    files.set(location.file, lines.set(location.line, (lines.get(location.line) ?? 0) + cost));
  }
  return files;
}

/** A block's steps go to the line that it starts on. A line within a block has one for each time that the block runs. */
export async function stepsByLine(bench: Workbench, specimen: Specimen): Promise<LineCosts> {
  const { lines, lineOfBlock, runs } = await codeMapOf(bench.host.subject, bench.context.cacheRoot);
  const profile = (await profileOf(bench, specimen)) ?? new Map<number, number>();
  const steps = lines.map(() => 0);
  for (const [block, count] of profile) {
    const line = lineOfBlock[block];
    if (line !== undefined) steps[line] += count;
  }
  for (const { block = -1, lines: within } of runs)
    for (const line of within) steps[line] = Math.max(steps[line], profile.get(block) ?? 0);
  return totalled(lines.map((line, index) => [line, steps[index]]));
}

/** The input must be known to finish. The cycles of code that has no source, such as a division's, go to its caller. */
export async function cyclesByLine(
  subject: Subject,
  chip: ChipName,
  cacheRoot: string,
  { record, call }: Specimen,
): Promise<LineCosts> {
  const [{ buildImage }, { Machine }] = await Promise.all([
    import('../../harness/avr/build.js'),
    import('../../target/avr/machine.js'),
  ]);
  const image = await buildImage(subject, chip, cacheRoot);
  const machine = new Machine(image);
  const trace = (visit: (pc: number, cycles: number) => void): void => {
    let [calls, last, since] = [0, -1, 0];
    machine.load(record, false);
    machine.resume(Infinity, (pc) => {
      if (last >= 0 && machine.isInCall && calls === call) visit(last, machine.core.cycles - since);
      if (last >= 0 && !machine.isInCall) calls++;
      [last, since] = [machine.isInCall ? pc : -1, machine.core.cycles];
    });
  };
  const cyclesAt = new Map<number, number>();
  trace((pc) => cyclesAt.set(pc, 0));
  const words = [...cyclesAt.keys()];
  const located = await locateAll(
    image,
    words.map((word) => 2 * word),
  );
  const locations = new Map(
    words.flatMap((word, index) => (existsSync(located[index]?.file ?? '') ? [[word, located[index]]] : [])),
  );
  let owner = words[0];
  trace((pc, cycles) => {
    if (locations.has(pc)) owner = pc;
    cyclesAt.set(owner, (cyclesAt.get(owner) ?? 0) + cycles);
  });
  return totalled(Array.from(cyclesAt, ([word, cycles]) => [locations.get(word), cycles]));
}
