import { basename } from 'node:path';
import type { Location } from '../harness/module.js';
import type { Finding } from '../result/schema.js';
import { toJson } from '../space/json.js';
import { shrink } from '../space/shrink.js';
import type { Subject } from '../subject/subject.js';
import { shortPath } from '../support/files.js';
import { FaultKind } from '../target/addon.js';
import { type LoggedFault, locationOf } from '../target/fault-log.js';
import { describeFault } from '../target/fault-text.js';
import type { Host } from '../target/host.js';
import type { Workbench } from './workbench.js';

const mostShrinkTries = 3000;
/** For each fault, and for all of them. */
const shrinkSeconds = 1;
const allShrinkSeconds = 5;

/** Code given as an option is named by that option, and generated code by nothing. */
export function shownLocation(location: Location | undefined, subject: Subject, cacheRoot: string): Location {
  const name = basename(location?.file ?? '');
  if (location && name.startsWith('--')) return { file: name, line: location.line };
  const { file, line } = !location || location.file.startsWith(cacheRoot) ? subject.location : location;
  return { file: shortPath(file), line };
}

/** The fault on the simplest input found to cause it. Its details, such as an index, are that input's. */
async function shrunk({ host, space }: Workbench, entry: LoggedFault, deadline: number): Promise<LoggedFault> {
  const { screen } = host;
  const holds = async (record: Uint8Array): Promise<boolean> =>
    performance.now() < deadline && (await screen.reproduce(entry, record, false)) !== undefined;
  const record = await shrink(space, entry.record, holds, mostShrinkTries);
  if (Buffer.compare(record, entry.record) === 0) return entry;
  const fault = await screen.reproduce(entry, record, true);
  return fault ? { ...entry, record, fault } : entry;
}

/** Each distinct fault that the host has met, once. With `shrinking`, on the simplest input found to cause it. */
export async function faultFindings(bench: Workbench, shrinking: boolean): Promise<Finding[]> {
  const { host, space, context } = bench;
  const lastMoment = performance.now() + allShrinkSeconds * 1000;
  const findings = new Map<string, Finding & { occurrences: number }>();
  for (const entry of host.screen.triage.log.entries) {
    const { fault, module, occurrences } = entry;
    const location = shownLocation(
      await locationOf(entry, host.subject.sources[0].cwd),
      host.subject,
      context.cacheRoot,
    );
    const { kind, message } = await describeFault(fault, module, host.options.callTimeout);
    // One line compiles to many instructions, and may be seen by several checks.
    const detail =
      fault.kind === FaultKind.UndefinedSymbol ? message : fault.kind === FaultKind.Signal ? fault.number : '';
    const key = `${kind} ${location.file}:${location.line} ${detail}`;
    const known = findings.get(key);
    if (known) {
      known.occurrences += occurrences;
      continue;
    }
    const deadline = Math.min(lastMoment, performance.now() + shrinkSeconds * 1000);
    const shown = shrinking && !context.signal.aborted ? await shrunk(bench, entry, deadline) : entry;
    const described = await describeFault(shown.fault, module, host.options.callTimeout);
    findings.set(key, { ...described, location, input: toJson(space.shape, shown.record), occurrences });
  }
  return [...findings.values()];
}

/** What else the faults, and the memory that the routine touched, should tell the user. */
export function faultNotes({ screen, counted }: Host): string[] {
  const { uncountable, undercounted } = screen.triage;
  const { registerPages, registerPageCount } = counted.slots;
  const pages = Array.from(registerPages.subarray(0, registerPageCount[0]), (page) => `0x${page.toString(16)}`).sort();
  const notes: string[] = [];
  if (pages.length > 0) {
    notes.push(
      `Device registers at ${pages.join(', ')} were stood in for by memory that starts as zeros. ` +
        'One that --input names holds its searched value.',
    );
  }
  if (uncountable > 0) {
    notes.push(
      `Inputs that crash or hang only in the build that counts steps were left out (${uncountable.toLocaleString('en')}). ` +
        'That usually means undefined behaviour which the optimiser hides; --cflags -O0 may show it.',
    );
  }
  if (undercounted > 0)
    notes.push('Some inputs recurse too deeply to be counted to their end, so their steps are lower bounds.');
  return notes;
}
