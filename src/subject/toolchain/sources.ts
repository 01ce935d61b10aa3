import { existsSync, statSync } from 'node:fs';
import { extname } from 'node:path';
import { LongpoleError } from '../../support/errors.js';
import { shortPath } from '../../support/files.js';
import type { Description } from '../description.js';
import type { Source } from '../subject.js';
import type { Command } from './compile-commands.js';
import { compileOptions, groupOptions, languageOption, linkOptions, type Option, wordsOf } from './flags.js';

const cppExtension = /^\.(cc|cp|cpp|cxx|c\+\+|C|CPP|hh|hpp|hxx|h\+\+|H|ipp|tpp|ino)$/;

function languageOf(path: string, options: Option[], compiler: string, all: string[]): Source['language'] {
  const stated = languageOption(options);
  if (stated) return stated;
  if (cppExtension.test(extname(path))) return 'c++';
  if (extname(path) === '.c') return 'c';
  // A plain header is in the language of whatever surrounds it.
  const isAmongCpp =
    /\+\+[^/]*$/.test(compiler) ||
    options.some(([name]) => /^-std=.*\+\+/.test(name)) ||
    all.some((other) => cppExtension.test(extname(other)));
  return isAmongCpp ? 'c++' : 'c';
}

/** The C++ driver beside a C one, since only that links the C++ library. */
function cppDriver(compiler: string): string {
  const drivers: Record<string, string> = { gcc: 'g++', clang: 'clang++', cc: 'c++' };
  return compiler.replace(/(?<=^|[/-])(gcc|clang|cc)(?=(-[\d.]+)?$)/, (name) => drivers[name]);
}

function checkPath(path: string): void {
  if (!existsSync(path)) throw new LongpoleError('file', `${shortPath(path)} does not exist.`);
  if (statSync(path).isDirectory()) {
    throw new LongpoleError('usage', `${shortPath(path)} is a folder. Name the source files in it.`);
  }
  if (/\.(s|S|asm|o|a|so)$/.test(path)) {
    throw new LongpoleError(
      'usage',
      `${shortPath(path)} is not C or C++. Name objects and libraries in --cflags, built with -fPIC.`,
    );
  }
}

function checkWordSize(options: Option[]): void {
  const last = options.findLast(([name]) => /^-m(16|32|x32|64)$/.test(name))?.[0];
  if (last === undefined || last === '-m64') return;
  throw new LongpoleError(
    'build',
    `${last} is not supported: the routine runs in a 64-bit process. Remove it, or add -m64 to --cflags. ` +
      'Buffers lie below 4 GB, so code that keeps their addresses in a uint32_t still works.',
  );
}

async function commandsOf(database: string | undefined, paths: string[]): Promise<Command[]> {
  if (database === undefined) return paths.map(() => ({ options: [] }));
  const { readCommands } = await import('./compile-commands.js');
  return readCommands(database, paths);
}

/** How each of the description's files is compiled, in the order given, and how they are linked. */
export async function resolveSources(description: Description): Promise<{ sources: Source[]; linkFlags: string[] }> {
  const paths = [...new Set(description.sources)];
  paths.forEach(checkPath);
  const own = groupOptions(description.cflags);
  const commands = await commandsOf(description.compileCommands, paths);
  const sources = paths.map((path, i): Source => {
    const options = [...commands[i].options, ...own];
    checkWordSize(options);
    const driver = description.cc ?? commands[i].compiler ?? 'gcc';
    const language = languageOf(path, options, driver, paths);
    const compiler = language === 'c++' ? cppDriver(driver) : driver;
    const flags = ['-O2', ...wordsOf(compileOptions(options, language, compiler))];
    return { path, language, compiler, flags, cwd: description.cwd };
  });
  return { sources, linkFlags: wordsOf(linkOptions(own)) };
}

/** The line that brings a source into generated code. A header name has no escapes, so the delimiters must suit it. */
export function includeLine({ path }: Source): string {
  if (!/["\n]/.test(path)) return `#include "${path}"`;
  if (!/[>\n]/.test(path)) return `#include <${path}>`;
  throw new LongpoleError('file', `C cannot include a file whose path is ${JSON.stringify(path)}. Rename it.`);
}
