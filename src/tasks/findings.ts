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

/** A fault, as the first input that caused it met it. */
interface Met {
  record: Uint8Array;
  occurrences: number;
}

/** The faults that were met where a routine ran, and what it takes to report them. */
export interface FaultSource<Fault extends Met> {
  faults: Iterable<Fault>;
  /** Faults with equal keys are one finding. */
  identify(fault: Fault): Promise<{ key: string; location?: Location }>;
  describe(fault: Fault): Promise<Pick<Finding, 'kind' | 'message' | 'input'>>;
  /** The same fault as another input meets it, if it does. Unless `fully`, a likeness that is quick to see will do. */
  meet(fault: Fault, record: Uint8Array, fully: boolean): Promise<Fault | undefined>;
  /** What shrinking may spend on each fault and on all of them, by this clock. Default: real time. */
  effort?: { now(): number; each: number; all: number };
}

const realEffort = { now: () => performance.now(), each: 1000, all: 5000 };

/** Each distinct fault once. With `shrinking`, on the simplest input found to cause it, and with that input's details. */
export async function findingsOf<Fault extends Met>(
  { space, context }: Pick<Workbench, 'space' | 'context'>,
  { faults, identify, describe, meet, effort = realEffort }: FaultSource<Fault>,
  shrinking: boolean,
): Promise<Finding[]> {
  const end = effort.now() + effort.all;
  const shrunk = async (fault: Fault): Promise<Fault> => {
    const until = Math.min(end, effort.now() + effort.each);
    const holds = async (record: Uint8Array): Promise<boolean> => (await meet(fault, record, false)) !== undefined;
    const expired = (): boolean => effort.now() >= until || context.signal.aborted;
    const record = await shrink(space, fault.record, holds, { expired });
    return (Buffer.compare(record, fault.record) !== 0 && (await meet(fault, record, true))) || fault;
  };

  const findings = new Map<string, Finding & { occurrences: number }>();
  // Shrinking meets the faults again, which must not add to their counts.
  for (const fault of Array.from(faults, (each) => ({ ...each }))) {
    const { occurrences } = fault;
    const { key, location } = await identify(fault);
    const known = findings.get(key);
    if (known) known.occurrences += occurrences;
    else {
      const shown = await describe(shrinking ? await shrunk(fault) : fault);
      findings.set(key, { ...shown, ...(location && { location }), occurrences });
    }
  }
  return [...findings.values()];
}

/** Code given as an option is named by that option, and generated code by nothing. */
export function shownLocation(location: Location | undefined, subject: Subject, cacheRoot: string): Location {
  const name = basename(location?.file ?? '');
  if (location && name.startsWith('--')) return { file: name, line: location.line };
  const { file, line } = !location || location.file.startsWith(cacheRoot) ? subject.location : location;
  return { file: shortPath(file), line };
}

/** The findings of the faults that the host has met. */
export function faultFindings(bench: Workbench, shrinking: boolean): Promise<Finding[]> {
  const { host, space, context } = bench;
  const { screen, subject } = host;
  const inWords = ({ fault, module }: LoggedFault) => describeFault(fault, module, host.options.callTimeout);
  const source: FaultSource<LoggedFault> = {
    faults: screen.triage.log.entries,
    async identify(entry) {
      const { fault } = entry;
      const location = shownLocation(await locationOf(entry, subject.sources[0].cwd), subject, context.cacheRoot);
      const { kind, message } = await inWords(entry);
      // One line compiles to many instructions, and may be seen by several checks.
      const detail =
        fault.kind === FaultKind.UndefinedSymbol ? message : fault.kind === FaultKind.Signal ? fault.number : '';
      return { key: `${kind} ${location.file}:${location.line} ${detail}`, location };
    },
    describe: async (entry) => ({ ...(await inWords(entry)), input: toJson(space.shape, entry.record) }),
    async meet(entry, record, fully) {
      const fault = await screen.reproduce(entry, record, fully);
      return fault && { ...entry, record, fault };
    },
  };
  return findingsOf(bench, source, shrinking);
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
