import type { Source } from '../subject.js';

/** One option of a compiler's command line, with its value if that is a word of its own. */
export type Option = [name: string, value?: string];

const takesValue =
  /^(-[DUILloxuTzB]|-i(nclude|macros|system|quote|dirafter|sysroot)|-M[FTQJ]|-X\w+|--param|--sysroot|-target|-arch|--?specs)$/;

/** Options that choose what the compiler writes, or make its warnings fatal. */
const aboutOutput =
  /^(-o|-[cSE]$|-M|-Wp,-M|-save-temps|-pedantic|-Werror|-fsyntax-only|-fdiagnostics-|-fcolor-diagnostics|-fstack-usage|-fcallgraph-info|-fdump-|-Wa,-a)/;

/** Options of a microcontroller's tool chain that a host compiler rejects. */
const forMicrocontroller =
  /^(-mcpu=(cortex-[mr]|arm[79])|-march=(armv[4-8][\w.]*-?m\b|rv32)|-mabi=(ilp32|aapcs)|-m(no-)?(thumb|arm$|fpu=|float-abi=|fp16-format=|mcu=|cmse|long-?calls|unaligned-access|little-endian|relax$|call-prologues|apcs|text-section-literals)|--?specs|-T)/;

const forLinker = /^(-[lL]|-Wl,|-Xlinker|-fuse-ld=|-rdynamic$)|^[^-].*\.(a|o|so(\.\d+)*)$/;

/** Options that choose a library as well as how code is compiled. */
const forBoth = /^(-pthread$|-fopenmp|-stdlib=)/;

export function groupOptions(words: readonly string[]): Option[] {
  const options: Option[] = [];
  for (let i = 0; i < words.length; i++) {
    options.push(takesValue.test(words[i]) && i + 1 < words.length ? [words[i], words[++i]] : [words[i]]);
  }
  return options;
}

export function wordsOf(options: Option[]): string[] {
  return options.flat().filter((word) => word !== undefined);
}

/** Whether a driver is named for another machine, as `arm-none-eabi-gcc` and `avr-gcc` are. */
function isCrossCompiler(driver: string): boolean {
  return /(^|\/)(?!x86_64-|aarch64-linux|llvm-)[\w-]+-(gcc|g\+\+|cc|c\+\+)[^/]*$/.test(driver);
}

/** The language that `-x` asks for, if any. */
export function languageOption(options: Option[]): Source['language'] | undefined {
  const option = options.findLast(([name]) => name.startsWith('-x'));
  return option && (option.join('').includes('++') ? 'c++' : 'c');
}

/** The options that apply when `compiler` compiles a file of this language. */
export function compileOptions(options: Option[], language: Source['language'], compiler: string): Option[] {
  return options.filter(([name]) => {
    if (name.startsWith('-std=')) return name.includes('++') === (language === 'c++');
    if (forMicrocontroller.test(name)) return isCrossCompiler(compiler);
    return !name.startsWith('-x') && !aboutOutput.test(name) && !forLinker.test(name);
  });
}

export function linkOptions(options: Option[]): Option[] {
  return options.filter(([name]) => forLinker.test(name) || forBoth.test(name));
}
