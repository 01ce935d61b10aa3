import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, extname, relative, resolve, sep } from 'node:path';
import { split } from 'shlex';
import { LongpoleError } from '../../support/errors.js';
import { readText, shortPath } from '../../support/files.js';
import { groupOptions, type Option } from './flags.js';

interface Entry {
  directory: string;
  file: string;
  command?: string;
  arguments?: string[];
}

export interface Command {
  /** Named only when it is a gcc or clang for this machine. */
  compiler?: string;
  options: Option[];
}

const pathOption = /^(-I|-isystem|-iquote|-idirafter|-include|-imacros)(.*)$/s;
/** What a build for another machine says about the meaning of the code, as opposed to that machine. */
const portable =
  /^(-[DUOx]|-std=|-ansi$|-pthread$|-f(no-)?((un)?signed-(char|bitfields)|short-(enums|wchar)|pack-struct|strict-(aliasing|overflow)|wrapv|fast-math|math-errno|fp-contract|builtin|common|exceptions|rtti|threadsafe-statics|ms-extensions|permissive|gnu89-inline|inline|unroll|jump-tables|omit-frame-pointer))/;
/** Options that only suit the user's own link or run time. */
const ownBuildOnly =
  /^(-W|-g|-X|-f(no-)?(pi[ce]|PI[CE]|lto|fat-lto|sanitize|profile|test-coverage|module|deps-|pch|plugin)|--coverage|-pg$)/;
const hostDriver = /^(x86_64-linux-gnu-|aarch64-linux-gnu-)?(cc|c\+\+|gcc|g\+\+|clang|clang\+\+)(-[\d.]+)?$/;
const launcher = /^(ccache|sccache|distcc|icecc)$/;

function isEntry(value: Partial<Entry> | null): value is Entry {
  const hasCommand = typeof value?.command === 'string' || Array.isArray(value?.arguments);
  return hasCommand && typeof value?.directory === 'string' && typeof value.file === 'string';
}

async function readEntries(database: string): Promise<Entry[]> {
  const text = await readText(database);
  const refuse = (reason: string) =>
    new LongpoleError('config', `${shortPath(database)} is not a compilation database: ${reason}.`);
  let entries: unknown;
  try {
    entries = JSON.parse(text);
  } catch (error) {
    throw refuse((error as Error).message);
  }
  if (!Array.isArray(entries) || !entries.every(isEntry)) {
    throw refuse('it should list objects with "directory", "file" and either "command" or "arguments"');
  }
  return entries.map((entry) => {
    const directory = resolve(dirname(database), entry.directory);
    return { ...entry, directory, file: resolve(directory, entry.file) };
  });
}

async function commandOf({ directory, command = '', arguments: given }: Entry): Promise<Command> {
  const expanded = await Promise.all(
    (given ?? split(command)).map(async (word) =>
      word.startsWith('@') ? split(await readText(resolve(directory, word.slice(1)))) : word,
    ),
  );
  const words = expanded.flat();
  const [driver = '', ...rest] = launcher.test(basename(words[0] ?? '')) ? words.slice(1) : words;
  const isForHost = hostDriver.test(basename(driver)) && !rest.some((word) => /^--?target\b/.test(word));
  const options = groupOptions(rest).flatMap(([name, value]): Option[] => {
    const [, flag, attached] = pathOption.exec(name) ?? [];
    if (flag) {
      const path = resolve(directory, value ?? attached);
      // A forced header that is not in the build's folder is looked for on the include path.
      return [[flag, /^-i(nclude|macros)$/.test(flag) && !existsSync(path) ? (value ?? attached) : path]];
    }
    const isKept = isForHost ? name.startsWith('-') && !ownBuildOnly.test(name) : portable.test(name);
    return isKept ? [[name, value]] : [];
  });
  return { compiler: isForHost ? basename(driver) : undefined, options };
}

function isSameFile(a: string, b: string): boolean {
  try {
    return a === b || (basename(a) === basename(b) && realpathSync(a) === realpathSync(b));
  } catch {
    return false;
  }
}

/**
 * The command of each source. One that the database lacks, such as a file of stubs, borrows the command of the first
 * that it has; a header on its own borrows that of the nearest file.
 */
export async function readCommands(database: string, sources: string[]): Promise<Command[]> {
  const entries = await readEntries(database);
  const own = sources.map((source) => entries.find((entry) => isSameFile(entry.file, source)));
  const distance = (entry: Entry) => relative(dirname(sources[0]), entry.file).split(sep).length;
  const isHeader = /^\.h/i.test(extname(sources[0]));
  const nearest = isHeader ? entries.toSorted((a, b) => distance(a) - distance(b))[0] : undefined;
  const borrowed = own.find((entry) => entry !== undefined) ?? nearest;
  if (!borrowed) {
    throw new LongpoleError(
      'config',
      `${shortPath(database)} has no entry for ${shortPath(sources[0])}. Generate it again, or give the flags with --cflags.`,
    );
  }
  return Promise.all(own.map((entry) => commandOf(entry ?? borrowed)));
}
