import { rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Subject } from '../subject/subject.js';
import { LongpoleError } from '../support/errors.js';
import { runTool, tryTool } from '../support/tool.js';
import { type Support, supportAssembly, undefinedStride } from './support.js';

const providedByRunner = /^(?:longpole_|__sanitizer_cov_|__ubsan_handle_)/;

/** Below 4 GB, because firmware casts pointers to uint32_t. native/runner/addresses.h leaves this range free. */
const baseOf = (position: number): string => `0x${(0x70000000 + (position % 8) * 0x2000000).toString(16)}`;

const mostMegabytes = 256;

async function checkSize(module: string, bytesOfStubs: number): Promise<void> {
  const segments = await runTool('readelf', ['--wide', '--segments', module]);
  const sizes = Array.from(segments.matchAll(/^\s*LOAD(?:\s+\S+){4}\s+(\S+)/gm), (match) => Number(match[1]));
  const megabytes = Math.floor((sizes.reduce((sum, size) => sum + size, 0) - bytesOfStubs) / 2 ** 20);
  if (megabytes <= mostMegabytes) return;
  throw new LongpoleError(
    'limit',
    `The sources' code and variables take ${megabytes} MB; the limit is ${mostMegabytes} MB. Build with smaller arrays.`,
  );
}

export interface Link {
  texts: string[];
  support: Omit<Support, 'undefinedSymbols'>;
  position: number;
  output: string;
}

/** Links a module, and returns the symbols that nothing defines. Each becomes an address that faults when touched. */
export async function link(subject: Subject, { texts, support, position, output }: Link): Promise<string[]> {
  const [supportFile, ...files] = ['support', ...texts.keys()].map((name) => join(dirname(output), `${name}.s`));
  await Promise.all(files.map((file, index) => writeFile(file, texts[index])));
  const { compiler } = subject.sources.find(({ language }) => language === 'c++') ?? subject.sources[0];
  const linkerOptions = [
    // The user's `select` or `abs` must win over libc's.
    '-Bsymbolic',
    // Lazy binding would be undone by every restore, and redone inside the timed call.
    '-z,now,-z,relro',
    '-z,defs,--warn-unresolved-symbols,--no-demangle',
    `-Ttext-segment=${baseOf(position)}`,
  ];

  const attempt = async (undefinedSymbols: string[]): Promise<string[]> => {
    await writeFile(supportFile, supportAssembly({ ...support, undefinedSymbols }));
    const args = [supportFile, ...files, ...subject.linkFlags, '-lm', '-fno-sanitize=all', '-shared', '-o', output];
    const { ok, stderr } = await tryTool(compiler, [...args, `-Wl,${linkerOptions.join(',')}`], {
      cwd: subject.sources[0].cwd,
    });
    if (!ok) {
      const errors = stderr.split('\n').filter((line) => !/warning: (?:more )?undefined reference/.test(line));
      throw new LongpoleError('build', `${compiler} could not link the sources:\n${errors.join('\n').trimEnd()}`);
    }
    const missing = Array.from(stderr.matchAll(/undefined reference to `([^']+)'/g), (match) => match[1]);
    return [...new Set(missing)].filter((name) => !providedByRunner.test(name));
  };

  const undefinedSymbols = await attempt([]);
  if (undefinedSymbols.length > 0) await attempt(undefinedSymbols);
  await Promise.all([supportFile, ...files].map((file) => rm(file)));
  await checkSize(output, undefinedSymbols.length * undefinedStride);
  return undefinedSymbols;
}
