import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Source, Subject } from '../subject/subject.js';
import { runTool } from '../support/tool.js';
import type { Assembly } from './assembly.js';
import { keptAsCalls } from './counting.js';
import type { Architecture } from './dialects.js';
import type { Instrumenter, Variant } from './module.js';
import { decodeUnit } from './probes/decode.js';

export interface Compiled<Data> {
  units: Assembly[];
  probeCount: number;
  data: Data;
}

export interface CompileOptions<Data> {
  variant: Variant;
  architecture: Architecture;
  instrument?: Instrumenter<Data>;
}

/** Heptane's ANNOT_MAXITER ends by switching to `.text`, whichever section its function is in. It holds no code. */
const heptaneAnnotation = /\.section\s+\.wcet_annot[\s\S]*?^\s*\.text\b/gm;

function flagsFor(subject: Subject, source: Source, { variant, architecture }: CompileOptions<unknown>): string[] {
  const gcc = !/clang/i.test(subject.compilerVersion);
  // As near as a shared object gets to the code of an executable: calls inline and variables need no table.
  const shared = ['-fPIC', '-fno-semantic-interposition', '-fvisibility=hidden', '-ftls-model=initial-exec'];
  const always = [...shared, '-fno-lto', '-w'];
  // Lines only. addr2line names the wrong file when given DWARF 5.
  always.push('-gdwarf-4', '-g1', '-gno-split-dwarf');
  if (/^\w+$/.test(subject.fn)) always.push(`-fno-builtin-${subject.fn}`);
  // Or a routine whose only output is a static variable that nothing reads is compiled to nothing.
  if (gcc) always.push('-fno-ipa-reference-addressable');
  // A leaf function may keep variables below the stack pointer, where an unwritten one would go unseen.
  if (variant === 'metered' && architecture === 'x64') always.push('-mno-red-zone');
  if (variant !== 'counted') return [...source.flags, ...always, '-fno-sanitize=all'];

  const checks = source.flags.includes('-fno-sanitize=bounds') ? [] : [`-fsanitize=${gcc ? '' : 'array-'}bounds`];
  const counting = [
    gcc ? '-fsanitize-coverage=trace-pc,trace-cmp' : '-fsanitize-coverage=bb,no-prune,trace-pc,trace-cmp',
    ...['-fno-sanitize=all', ...checks, '-fno-sanitize-recover=all', '-fplt'],
    // Copies are checked against their destination. stdio's checks are left out: they would bypass the user's own printf.
    ...['-U_FORTIFY_SOURCE', '-D_FORTIFY_SOURCE=1', '-D_BITS_STDIO2_H', '-fstack-protector-strong'],
    ...keptAsCalls.map((name) => `-fno-builtin-${name}`),
    ...(gcc && architecture === 'x64' ? ['-mstringop-strategy=libcall'] : []),
  ];
  return [...source.flags, ...always, ...counting, ...(subject.hook?.flags ?? [])];
}

/** Compiles each source, the first with the glue behind it, to assembly. Scratch files go in `folder`. */
export function compile<Data>(
  subject: Subject,
  folder: string,
  options: CompileOptions<Data>,
): Promise<Compiled<Data | undefined>> {
  return compileWith(subject, folder, (source) => flagsFor(subject, source, options), options.instrument);
}

/** The same, with the flags for any machine. */
export async function compileWith<Data>(
  subject: Subject,
  folder: string,
  flagsOf: (source: Source) => string[],
  instrument?: Instrumenter<Data>,
): Promise<Compiled<Data | undefined>> {
  const { generateUnits } = await import('./glue/units.js');
  const units = await generateUnits(subject);
  const run = async (index: number, stage: '-E' | '-S', language: string, text: string): Promise<string> => {
    const { source } = units[index];
    const [input, output] = [join(folder, `unit${index}`), join(folder, `unit${index}.out`)];
    await writeFile(input, text);
    const args = [...flagsOf(source), stage, '-x', language, input, '-o', output];
    await runTool(source.compiler, args, { cwd: source.cwd });
    const compiled = await readFile(output);
    return stage === '-S' ? compiled.toString().replace(heptaneAnnotation, '') : decodeUnit(compiled);
  };
  const toAssembly = (texts: string[], languageOf: (source: Source) => string): Promise<Assembly[]> =>
    Promise.all(
      units.map(async ({ source }, i) => ({ text: await run(i, '-S', languageOf(source), texts[i]), cwd: source.cwd })),
    );

  if (!instrument) {
    const texts = units.map(({ text }) => text);
    const probeCount = subject.hook?.probeCount ?? 0;
    return { units: await toAssembly(texts, ({ language }) => language), probeCount, data: undefined };
  }
  const preprocessed = units.map(async ({ source, text }, i) => {
    return { source, language: source.language, text: await run(i, '-E', source.language, text) };
  });
  const { texts, probeCount, data } = await instrument.apply(await Promise.all(preprocessed));
  const languageOf = ({ language }: Source): string => (language === 'c' ? 'cpp-output' : 'c++-cpp-output');
  return { units: await toAssembly(texts, languageOf), probeCount, data };
}
