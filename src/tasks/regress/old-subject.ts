import { existsSync, realpathSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import { buildModule } from '../../harness/build.js';
import type { Description } from '../../subject/description.js';
import { readSubject } from '../../subject/read.js';
import type { Subject } from '../../subject/subject.js';
import { wordsOf } from '../../subject/toolchain/flags.js';
import { cached, fingerprint } from '../../support/cache.js';
import { LongpoleError } from '../../support/errors.js';
import { shortPath } from '../../support/files.js';
import { anchoredFlags } from '../project.js';
import { pathIn, type Tree } from './tree.js';

/** Flags that name the old tree's files where they named today's. A relative path that already does so is left alone. */
function flagsIn(tree: Tree, flags: string[], cwd: string): string[] {
  const anchored = (folder: string): string[] =>
    anchoredFlags(flags, folder).map((flag) => (/^[^-].*\.(?:a|o|so)$/.test(flag) ? resolve(folder, flag) : flag));
  const there = anchored(pathIn(tree, cwd));
  return anchored(cwd).map((flag, index) => {
    const moved = flag.replace(/(?<=^(?:-[a-zA-Z]+)?)\/.*/s, (path) => pathIn(tree, path));
    return moved === there[index] ? flags[index] : moved;
  });
}

/** A compilation database names today's files, so the old sources get one with today's commands and their own paths. */
async function databaseIn(tree: Tree, database: string, sources: string[], cacheRoot: string): Promise<string> {
  const { readCommands } = await import('../../subject/toolchain/compile-commands.js');
  const today = sources.map((source) => pathIn({ ...tree, root: tree.folder, folder: tree.root }, source));
  const commands = await readCommands(database, today);
  const entries = commands.map(({ compiler = 'cross-compiler', options }, index) => ({
    directory: tree.folder,
    file: sources[index],
    arguments: [compiler, ...flagsIn(tree, wordsOf(options), tree.root)],
  }));
  const name = 'compile_commands.json';
  const { folder } = await cached(cacheRoot, `commands-${fingerprint(entries)}`, (scratch) =>
    writeFile(join(scratch, name), JSON.stringify(entries)),
  );
  return join(folder, name);
}

/** A description of today's files, turned on the old tree. A source that did not exist yet is left out. */
async function descriptionIn(tree: Tree, description: Description, cacheRoot: string): Promise<Description> {
  const { cwd, cflags, compileCommands } = description;
  const moved = description.sources.map((source) => pathIn(tree, source));
  const sources = moved.filter((source) => existsSync(source));
  if (sources.length === 0) throw new LongpoleError('file', `It has no ${relative(tree.folder, moved[0])}.`);
  return {
    ...description,
    cwd: existsSync(pathIn(tree, cwd)) ? pathIn(tree, cwd) : cwd,
    sources,
    cflags: flagsIn(tree, cflags, cwd),
    compileCommands: compileCommands && (await databaseIn(tree, compileCommands, sources, cacheRoot)),
  };
}

async function readIn(tree: Tree, description: Description, cacheRoot: string): Promise<Subject> {
  const old = await descriptionIn(tree, description, cacheRoot);
  // Or __FILE__, in every assert, would differ in length and move the data behind it. No chip's time depends on that.
  const sameNames = old.mcu ? [] : [`-fmacro-prefix-map=${tree.folder}/=${join(tree.root, '/')}`];
  return readSubject({ ...old, cflags: [...old.cflags, ...sameNames] }, cacheRoot);
}

/** A set-up is compiled only with the glue, and may call a function that the old code did not have. */
async function takesSetup(subject: Subject, cacheRoot: string): Promise<boolean> {
  const { undefinedSymbols } = await buildModule(subject, { variant: 'timed', cacheRoot });
  return !subject.setup?.match(/\w+/g)?.some((word) => undefinedSymbols.includes(word));
}

/**
 * Reads the old version. It is built as its own longpole.yaml said (`former`), since flags are part of what changed.
 * Its inputs are described as today's are, unless its code does not admit that.
 */
export async function readOldSubject(
  tree: Tree,
  today: Description,
  former: Description | undefined,
  cacheRoot: string,
): Promise<Subject> {
  const { compileCommands, mcu } = today;
  const asToday = async ({ sources, cflags, cc, setup }: Description): Promise<Subject | undefined> => {
    const subject = await readIn(tree, { ...today, sources, cflags, cc }, cacheRoot);
    return mcu || setup === today.setup || (await takesSetup(subject, cacheRoot)) ? subject : undefined;
  };
  try {
    const subject = former && (await asToday(former).catch(() => undefined));
    return subject ?? (await readIn(tree, { ...(former ?? today), compileCommands, mcu }, cacheRoot));
  } catch (error) {
    throw error instanceof LongpoleError ? oldBuildError(tree, error) : error;
  }
}

/** Says so when both versions are built from one file, in which no change could then be seen. */
export function sharedSourceNotes(old: Subject, today: Subject): string[] {
  const former = new Set(old.sources.map(({ path }) => realpathSync(path)));
  return today.sources
    .filter(({ path }) => former.has(realpathSync(path)))
    .map(({ path }) => `The old version has no ${shortPath(path)} of its own, so both versions use today's.`);
}

export function oldBuildError({ label }: Tree, { code, message }: LongpoleError): LongpoleError {
  const remedy = 'If the routine is new, or too changed to compare, accept it with `longpole regress --update`.';
  return new LongpoleError(code, `The old version (${label}) cannot be built. ${message}\n${remedy}`);
}
