import { readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { strideOf } from '../../space/shape.js';
import type { Source, Subject } from '../../subject/subject.js';
import { cached, fingerprint } from '../../support/cache.js';
import { LongpoleError } from '../../support/errors.js';
import { runTool } from '../../support/tool.js';
import { compileWith } from '../compile.js';
import { linkWithSupport } from '../link.js';
import type { Instrumenter } from '../module.js';
import { addresses, type ChipName, chips, mostRecordBytes } from './chips.js';
import { type Support, supportAssembly } from './support.js';

/** A program for the chip: the routine, its glue and the C library's start-up code. */
export interface Image<Data = unknown> extends Support {
  /** Of the ELF file. */
  path: string;
  chip: ChipName;
  flash: Uint8Array;
  /** Addresses in bytes, of flash or of data. */
  symbols: Map<string, { address: number; size: number; isInRam: boolean }>;
  /** The first address past the variables, and the first past the stack. */
  staticEnd: number;
  ramEnd: number;
  /** Whether any array index is checked. */
  hasChecks: boolean;
  /** What the instrumenter returned. */
  data: Data;
}

/** With neither, the build is the user's code as their flags compile it. With either, it gets a larger chip. */
interface Extras<Data> {
  checkIndices?: boolean;
  instrument?: Instrumenter<Data>;
}

const fileName = 'routine.elf';
const grouped = (count: number): string => count.toLocaleString('en');

function flagsFor(source: Source, checkIndices = false): string[] {
  return [
    ...source.flags,
    // Sections let the linker drop what the routine cannot reach, and change no instruction.
    ...['-ffunction-sections', '-fdata-sections', '-fno-lto', '-gdwarf-4', '-g2', '-w'],
    // avr-gcc has no library for either.
    ...(source.language === 'c++' ? ['-fno-exceptions', '-fno-threadsafe-statics'] : []),
    ...(checkIndices ? ['-fsanitize=bounds', '-fno-sanitize-recover=all'] : []),
  ];
}

/** Returns the symbols that nothing defines. */
async function link(subject: Subject, texts: string[], support: Support, ramEnd: number, output: string) {
  const files = texts.map((_, index) => `${output}.${index}.s`);
  await Promise.all(files.map((file, index) => writeFile(file, texts[index])));
  const [driver] = subject.sources;
  const linkerOptions = [
    '--gc-sections,--wrap=main',
    // The sizes are checked afterwards, where the message can say by how much the chip is too small.
    '--defsym=__TEXT_REGION_LENGTH__=0x400000,--defsym=__DATA_REGION_LENGTH__=0xff00',
    `--defsym=__stack=${ramEnd - 1}`,
  ];
  const machineFlags = driver.flags.filter((flag) => flag.startsWith('-m'));
  const args = [...machineFlags, ...files, ...subject.linkFlags, `-Wl,${linkerOptions.join(',')}`];
  const withStandIns = (undefinedSymbols: string[]): string => supportAssembly({ ...support, undefinedSymbols });
  const undefinedSymbols = await linkWithSupport(driver, args, withStandIns, output);
  await Promise.all(files.map((file) => rm(file)));
  return undefinedSymbols;
}

async function readProgram(subject: Subject, path: string): Promise<Pick<Image, 'flash' | 'symbols'>> {
  const beside = (tool: string): string => subject.sources[0].compiler.replace(/(gcc|g\+\+|c\+\+)[^/]*$/, tool);
  const [table] = await Promise.all([
    runTool(beside('nm'), ['--print-size', path]),
    runTool(beside('objcopy'), ['-O', 'binary', '-j', '.text', '-j', '.data', path, `${path}.bin`]),
  ]);
  const symbols: Image['symbols'] = new Map();
  for (const [, address, size = '0', name] of table.matchAll(/^(\w{8}) (?:(\w{8}) )?\w (.+)$/gm)) {
    // Data addresses carry an offset that tells them from flash.
    const [place, bytes] = [address, size].map((digits) => Number.parseInt(digits, 16));
    symbols.set(name, { address: place % 0x800000, size: bytes, isInRam: place >> 16 === 0x80 });
  }
  return { flash: new Uint8Array(await readFile(`${path}.bin`)), symbols };
}

export function tooBig(chip: ChipName, what: string, needed: number, memory: 'flash' | 'ram', remedy: string) {
  const { title, [memory]: size } = chips[chip];
  const larger = needed <= chips.atmega128[memory] && chip !== 'atmega128' ? ', or use --target atmega128' : '';
  return new LongpoleError(
    'limit',
    `${what} ${grouped(needed)} bytes of ${memory === 'ram' ? 'RAM' : memory}, and the ${title} has ${grouped(size)}. ${remedy}${larger}.`,
  );
}

/** The glue writes inputs with ordinary stores, which would land in RAM at the same address. */
function refuseInputsOutsideRam({ variables }: Subject, symbols: Image['symbols']): void {
  for (const variable of variables) {
    if (variable.role !== 'global') continue;
    const name = /\w+/.exec(variable.expression)?.[0] ?? '';
    // C++ mangles the name of a static variable.
    const symbol = symbols.get(name) ?? symbols.get(`_ZL${name.length}${name}`);
    if (symbol && symbol.size > 0 && !symbol.isInRam)
      throw new LongpoleError('input', `${name} is not in RAM, so it cannot be an input. Leave it out of --input.`);
  }
}

/** Builds the routine for the chip, or finds that build in the cache. */
export async function buildImage<Data = undefined>(
  subject: Subject,
  chip: ChipName,
  cacheRoot: string,
  { checkIndices, instrument }: Extras<Data> = {},
): Promise<Image<Data>> {
  const stride = strideOf(subject.shape);
  if (stride > mostRecordBytes) {
    throw new LongpoleError(
      'limit',
      `One input of ${subject.name} takes ${grouped(stride)} bytes; on the ${chips[chip].title} the limit is ` +
        `${grouped(mostRecordBytes)}. Shorten its arrays${subject.shape.kind === 'calls' ? ' or lower --calls' : ''}.`,
    );
  }
  const isRoomy = checkIndices || instrument !== undefined;
  const ramEnd = isRoomy ? addresses.buffers : addresses.ram + chips[chip].ram;
  const key = `avr-${fingerprint(subject.fingerprint, chip, checkIndices, instrument?.key)}`;
  const { folder, value } = await cached(cacheRoot, key, async (scratch) => {
    const flagsOf = (source: Source): string[] => flagsFor(source, checkIndices);
    const { units, probeCount, data } = await compileWith(subject, cacheRoot, flagsOf, instrument);
    const texts = units.map(({ text }) => text);
    const support = { recordAt: addresses.undefined - stride, probeCount, undefinedSymbols: [] };
    const path = join(scratch, fileName);
    const undefinedSymbols = await link(subject, texts, support, ramEnd, path);
    const hasChecks = texts.some((text) => text.includes('__ubsan_handle_'));
    return { ...support, undefinedSymbols, ...(await readProgram(subject, path)), hasChecks, data };
  });

  refuseInputsOutsideRam(subject, value.symbols);
  const staticEnd = value.symbols.get('_end')?.address ?? addresses.ram;
  const built = `${subject.name}${instrument ? ' with its probes' : ''}`;
  if (value.flash.length > chips[isRoomy ? 'atmega128' : chip].flash)
    throw tooBig(chip, `The code of ${built} takes`, value.flash.length, 'flash', 'Try --cflags -Os');
  if (staticEnd >= ramEnd) {
    const remedy = 'Make them smaller, move constant tables to PROGMEM';
    throw tooBig(chip, `The variables of ${built} take`, staticEnd - addresses.ram, 'ram', remedy);
  }
  return { ...value, path: join(folder, fileName), chip, staticEnd, ramEnd };
}
