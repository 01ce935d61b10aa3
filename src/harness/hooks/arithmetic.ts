/** The compiler's own checks for undefined arithmetic, with handlers in the glue. */
import type { Hook } from '../../subject/subject.js';
import { alias } from '../glue/c-text.js';

/** The layouts are those of the sanitizer's interface, which gcc and clang share. */
const operands = `struct longpole_kind { unsigned short longpole_class, longpole_info; char longpole_name[1]; };
struct longpole_check {
  const char *longpole_file; unsigned longpole_line, longpole_column; const struct longpole_kind *longpole_kinds[2];
};
/* An integer of up to 64 bits comes by value, and a wider one by address. */
static long double longpole_operand(const struct longpole_kind *longpole_of, __UINTPTR_TYPE__ longpole_raw) {
  unsigned longpole_width = 1u << (longpole_of->longpole_info >> 1), longpole_spare = 64u - longpole_width;
  if (longpole_width > 64) return (long double)*(const __int128_t *)longpole_raw;
  if (!(longpole_of->longpole_info & 1)) return (long double)longpole_raw;
  return (long double)((__INTPTR_TYPE__)(longpole_raw << longpole_spare) >> longpole_spare);
}`;

/** `longpole_a` and `longpole_b` are the operands, and `longpole_type` the name of the first one's type. */
const handlers = {
  add_overflow: ['a + b', '"%.0Lf + %.0Lf overflows %s", a, b, type'],
  sub_overflow: ['a - b', '"%.0Lf - %.0Lf overflows %s", a, b, type'],
  mul_overflow: ['a * b', '"%.0Lf * %.0Lf overflows %s", a, b, type'],
  negate_overflow: ['a', '"-(%.0Lf) overflows %s", a, type'],
  divrem_overflow: ['a', 'b ? "%.0Lf / %.0Lf overflows %s" : "%.0Lf is divided by zero", a, b, type'],
  shift_out_of_bounds: ['b', '"a shift by %.0Lf overflows %s", b, type'],
};

const prefixed = (code: string): string =>
  code.replace(/"[^"]*"|\b(a|b|type)\b/g, (all, name) => (name ? `longpole_${name}` : all));

function define(name: string, body: string): string {
  const head = `static void longpole_${name}(const struct longpole_check *longpole_at, __UINTPTR_TYPE__ longpole_x, __UINTPTR_TYPE__ longpole_y)`;
  return `${head} __asm__("longpole_${name}") __attribute__((__used__));
${head} { ${body} }
${alias(`__ubsan_handle_${name}`, `longpole_${name}`)}`;
}

function checking(checks: string, state: string, react: (excess: string, words: string) => string): Partial<Hook> {
  const defined = Object.entries(handlers).map(([name, [excess, words]]) => {
    const second =
      name === 'negate_overflow'
        ? '0'
        : `longpole_operand(longpole_at->longpole_kinds[${Number(name.startsWith('shift'))}], longpole_y)`;
    return define(
      name,
      `const char *longpole_type = longpole_at->longpole_kinds[0]->longpole_name;
      long double longpole_a = longpole_operand(longpole_at->longpole_kinds[0], longpole_x), longpole_b = ${second};
      ${react(prefixed(excess), prefixed(words))}`,
    );
  });
  return { outside: [operands, state, ...defined], flags: [`-fsanitize=${checks}`, `-fsanitize-recover=${checks}`] };
}

const marker = 'longpole checks: ';

/** Undefined arithmetic within the call fails as an assertion would. `arithmeticFault` tells the two apart. */
export const failOnUndefined: Partial<Hook> = {
  ...checking(
    'signed-integer-overflow,integer-divide-by-zero,shift-exponent',
    `static volatile int longpole_in_call;
    extern void longpole_fail(const char *, const char *, unsigned, const char *) __asm__("__assert_fail");`,
    (_, words) => `char longpole_text[200] = "${marker}";
      if (!longpole_in_call) return;
      __builtin_snprintf(longpole_text + ${marker.length}, sizeof longpole_text - ${marker.length}, ${words});
      longpole_fail(longpole_text, longpole_at->longpole_file, longpole_at->longpole_line, "");`,
  ),
  before: ['longpole_in_call = 1;'],
  after: ['longpole_in_call = 0;'],
};

/** What went wrong, if the message of a failed assertion comes from `failOnUndefined`. */
export function arithmeticFault(message: string): string | undefined {
  return message.split(marker)[1];
}

const weighing = checking(
  'signed-integer-overflow,shift,float-cast-overflow',
  'static volatile double longpole_excess;',
  (excess) => `longpole_excess += longpole_miss((double)(${excess}));`,
);

/** Undefined arithmetic adds the size of its true result to `longpole_excess`, which leads a search back into range. */
export const weighUndefined: Partial<Hook> = {
  ...weighing,
  outside: [...(weighing.outside ?? []), define('float_cast_overflow', 'longpole_excess += longpole_unknown;')],
};
