/** Turns inputs into a C program that calls the routine with each, through the same glue that longpole runs. */
import { dirname, relative } from 'node:path';
import { join } from 'shlex';
import { toJson } from '../space/json.js';
import type { Subject } from '../subject/subject.js';
import { groupOptions, type Option, wordsOf } from '../subject/toolchain/flags.js';
import { includeLine } from '../subject/toolchain/sources.js';
import { generateUnits } from './glue/units.js';

export interface Program {
  /** Absolute. */
  path: string;
  /** It is to be kept beside the sources, and so names them by relative paths. Otherwise it can be moved anywhere. */
  isKept?: boolean;
  /** A sentence for the top of the file. */
  purpose: string;
  records: Uint8Array[];
  /** What the sources name and nothing defines. */
  undefinedSymbols: string[];
  /** The pages of device registers that the routine touches. */
  registerPages: number[];
  /** In place of the `main` that runs each record as a test. It is given the statements that map those pages. */
  driver?: { preface: string; main(mapPages: string): string };
}

const longestComment = 2000;

function comment(text: string): string {
  return `/* ${text
    .replace(/\*(?=\/)|\/(?=\*)|\?(?=\?)/g, '$& ')
    .replace(/(?!\n)\p{Cc}/gu, ' ')
    .replaceAll('\n', '\n * ')} */`;
}

/** `-D` and `-U` become lines of the file, which leaves fewer flags to pass. */
function splitFlags(flags: string[]): { lines: string[]; rest: string[] } {
  const options = groupOptions(flags);
  const isMacro = ([name]: Option): boolean => /^-[DU]/.test(name);
  const lines = options.filter(isMacro).flatMap((option) => {
    const [, letter, name, value = '1'] = /^-(.)([^=]*)(?:=(.*))?/.exec(option.join('')) ?? [];
    return [`#undef ${name.replace(/\(.*/, '')}`, ...(letter === 'D' ? [`#define ${name} ${value}`] : [])];
  });
  return { lines, rest: wordsOf(options.filter((option) => !isMacro(option))) };
}

function caseText(subject: Subject, record: Uint8Array, index: number): string {
  const json = JSON.stringify(toJson(subject.shape, record));
  const used = Array.from(record.subarray(0, record.findLastIndex((byte) => byte !== 0) + 1));
  const rows = (used.join(', ') || '0').replace(/(.{90,}?,) /g, '$1\n  ');
  return `${comment(`Case ${index + 1}: ${json.length > longestComment ? `${json.slice(0, longestComment)}...` : json}`)}
static const unsigned char longpole_case_${index + 1}[${Math.max(1, record.length)}] __attribute__((__aligned__(16))) = {\n  ${rows}\n};`;
}

const mmapDeclaration = 'extern void *longpole_mmap(void *, longpole_size, int, int, int, long) __asm__("mmap");';

/** It declares what it needs of libc under names of its own, so that nothing in the user's code can clash. */
function mainText({ records, registerPages, driver }: Program): string {
  const mapPage = (page: number): string =>
    `  longpole_mmap((void *)0x${page.toString(16)}UL, 4096, 3 /* read, write */, 0x32 /* private, fixed, anonymous */, -1, 0);\n`;
  if (driver) return `${mmapDeclaration}\n${driver.main(registerPages.map(mapPage).join(''))}`;
  return `extern int longpole_fork(void) __asm__("fork");
extern int longpole_wait(int *) __asm__("wait");
extern int longpole_fflush(void *) __asm__("fflush");
extern int longpole_memalign(void **, longpole_size, longpole_size) __asm__("posix_memalign");
${mmapDeclaration}

static void *longpole_test_buffer(const void *longpole_from, longpole_size longpole_bytes, longpole_size longpole_alignment) {
  void *longpole_made = 0;
  if (longpole_memalign(&longpole_made, longpole_alignment < 16 ? 16 : longpole_alignment, longpole_bytes)) __builtin_abort();
  return longpole_from ? __builtin_memcpy(longpole_made, longpole_from, longpole_bytes) : __builtin_memset(longpole_made, 0, longpole_bytes);
}
static void longpole_test_call(void (*longpole_invoke)(void)) { longpole_invoke(); }
static void longpole_test_reject(double longpole_by) { __builtin_printf("# misses the precondition by %g\\n", longpole_by); __builtin_exit(1); }
static void longpole_test_uncaught(const char *longpole_what) { __builtin_printf("# uncaught %s\\n", longpole_what); longpole_fflush(0); }

#undef main
/* Each case runs in a process of its own, and so starts from the program's initial state. */
int main(void) {
  static const struct longpole_host longpole_test_host = {longpole_test_buffer, longpole_test_call, longpole_test_reject, longpole_test_uncaught};
  static const unsigned char *const longpole_cases[] = {${[...records.map((_, index) => `longpole_case_${index + 1}`), 0].join(', ')}};
  int longpole_i, longpole_failed = 0;
${registerPages.map(mapPage).join('')}  __builtin_printf("1..${records.length}\\n");
  for (longpole_i = 0; longpole_cases[longpole_i]; longpole_i++) {
    int longpole_status = 1;
    longpole_fflush(0);
    if (longpole_fork() == 0) {
      longpole_run(longpole_cases[longpole_i], &longpole_test_host);
      __builtin_exit(0);
    }
    longpole_wait(&longpole_status);
    __builtin_printf("%sok %d\\n", longpole_status ? "not " : "", longpole_i + 1);
    longpole_failed |= longpole_status != 0;
  }
  return longpole_failed;
}`;
}

/** The text of the program. It is C++ if any source is. */
export async function standalone(subject: Subject, program: Program): Promise<string> {
  const { path, purpose, records, undefinedSymbols } = program;
  const [{ compiler, flags, cwd }] = subject.sources;
  const units = (await generateUnits(subject)).map(({ source, text }, index) => {
    const included = text
      .replace(includeLine(source), () =>
        includeLine({ ...source, path: program.isKept ? relative(dirname(path), source.path) : source.path }),
      )
      // They would give coverage tools the names of options for those of files.
      .replace(/^#line 1 "--\w+"\n/gm, '');
    const lines = [...splitFlags(source.flags).lines, included];
    if (index === 0) lines.push(...records.map((record, at) => caseText(subject, record, at)), '', mainText(program));
    return `#if !defined LONGPOLE_UNIT || LONGPOLE_UNIT == ${index}\n${lines.join('\n')}\n#endif`;
  });
  const command = join([compiler, ...splitFlags(flags).rest, relative(cwd, path), ...subject.linkFlags, '-lm']);
  const apart = `\nIf the sources cannot share a unit, compile this file once with each of -DLONGPOLE_UNIT=0 to ${units.length - 1}.`;
  return [
    comment(
      `${purpose}\nWritten by longpole. To build it with the same flags:\n  ${command}${units.length > 1 ? apart : ''}`,
    ),
    ...(program.driver ? [program.driver.preface] : []),
    '#define main longpole_main_of_the_sources',
    ...undefinedSymbols.map((symbol) => `__asm__(".weak ${symbol}");`),
    // The first unit ends with `main`, so it comes last.
    ...units.toReversed(),
    '',
  ].join('\n');
}
