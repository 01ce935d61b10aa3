import { describe, expect, it } from 'vitest';
import { build, printed } from './glue-host.js';

const headers = '#include <stdint.h>\n#include <stddef.h>\nint printf(const char *, ...);\n';
const c = (code) => headers + code;

describe.each(['gcc', 'clang'])('with %s', (cc) => {
  it('passes every kind of scalar', async () => {
    const code = c(`enum mode { OFF = -1, ON = 7 };
      void f(int8_t a, uint16_t b, int c, uint64_t d, float e, double g, _Bool h, enum mode m, long double l) {
        printf("%d %u %d %lu %g %g %d %d %Lg", a, b, c, d, e, g, h, m, l); }`);
    const input = { a: -128, b: 65535, c: -5, d: '18446744073709551615', e: 1.5, g: -2.25, h: true, m: 'OFF', l: 0.5 };
    expect(await printed(code, { cc }, input)).toBe('-128 65535 -5 18446744073709551615 1.5 -2.25 1 -1 0.5');
  });

  it('fills const, anonymous, packed and bit-field members, by value and by pointer', async () => {
    const code =
      c(`typedef struct { const char tag; int a : 3; unsigned b : 13; struct { short x; }; union { int i; float r; }; } s_t;
      struct __attribute__((packed)) wire { char c : 3; uint64_t wide : 63; uint32_t n; };
      void f(s_t v, const struct wire *w) { printf("%d %d %u %d %g %d %lu %u", v.tag, v.a, v.b, v.x, v.r, w->c, (uint64_t)w->wide, w->n); }`);
    const v = { tag: 9, a: -4, b: 8191, x: -2, union: { r: 0.25 } };
    const w = { c: 3, wide: '9223372036854775806', n: 7 };
    expect(await printed(code, { cc }, { v, w })).toBe('9 -4 8191 -2 0.25 3 9223372036854775806 7');
  });

  it.each(['c89', 'c99', 'c2x'])('compiles as %s at -O0 among hostile macros', async (std) => {
    const code = c(`int g; int f(const int *a, int n, char *out) { printf("%d %d %d", a[n - 1], g, out[3]); return 0; }
      #define n ?\n#define i ?\n#define size ?\n#define used ?\n#define static\n`);
    const options = {
      cc,
      cflags: [`-std=${std}`, '-O0', '-pedantic-errors', '-Werror'],
      calls: 2,
      setup: 'int k = 3; out[k] = 4;',
    };
    const inputs = { g: 'any', 'out[4]': 'out' };
    expect(await printed(code, { ...options, inputs, require: 'g > 0' }, [{ a: [1, 2], n: 2, g: 3 }])).toBe('2 3 4');
  });

  it.each([
    ['static', 'static int f(int x)', 'f'],
    ['C99 inline', 'inline int f(int x)', 'f'],
    ['always_inline', 'static inline __attribute__((always_inline)) int f(int x)', 'f'],
    ['const', '__attribute__((const)) int f(int x)', 'f'],
    ['old-style', 'int f(x) short x;', 'f'],
    ['builtin', 'int abs(int x)', 'abs'],
    ['renamed', '#define f prefixed_f\nint f(int x)', 'f'],
    ['non-ASCII', 'int größe(int x)', 'größe'],
    ['main', 'int main(int x)', 'main'],
  ])('calls a %s function', async (_, head, fn) => {
    const code = `${head} { __builtin_printf("%d", x); return x; }`.replace('main(int x) {', 'main(int x, char **v) {');
    const inputs = fn === 'main' ? { v: 'NULL' } : {};
    expect(await printed(code, { cc, fn, inputs }, { x: -3 })).toBe('-3');
  });

  it('reaches statics in any source, undefined variables and stubs', async () => {
    const files = {
      'b.c':
        'static struct { int kept, set; } state = {5, 6}; int other(void) { return state.kept * 100 + state.set; }',
      'a.c':
        c(`extern const short table[]; int other(void); uint16_t adc(int); int ready(void); void wait(int); float volts(void);
        void f(void) { int i; wait(1); printf("%d %d %d %g", other(), table[1], adc(2), volts()); for (i = 0; i < 4; i++) printf(" %d", ready()); }`),
    };
    const inputs = {
      'state.set': 'any',
      'table[2]': 'any',
      'adc()': '0..4095',
      'ready()[2]': '0..3 then 9',
      'wait()': 'any',
      'volts()': 'any',
    };
    const input = { state: { set: 7 }, table: [1, -2], 'adc()': 4095, 'ready()': [3, 2], 'volts()': 1.5 };
    expect(await printed(files, { cc, inputs }, input)).toBe('507 -2 4095 1.5 3 2 9 9');
  });

  it.each([
    ['NAN', 'nan'],
    ['-INFINITY', '-inf'],
    ['1e20', '1e+20'],
  ])('lets a stub end with %s', async (last, shown) => {
    const code = c('double volts(void); void f(void) { volts(); printf("%g", volts()); }');
    expect(await printed(code, { cc, inputs: { 'volts()': `0..5 then ${last}` } }, { 'volts()': 1 })).toBe(shown);
  });

  it.each(['mine.c', 'mine.cpp'])('points at a callback, a table and an object that only %s knows', async (mine) => {
    const files = {
      'f.c': c(`void f(int (*op)(int), int (*again)(int), const short *table, void *user, int k) {
        printf("%d %d %d", again(op(k)), table[1], *(int *)user); }`),
      [mine]: 'static int twice(int x) { return 2 * x; } short gains[2] = { 5, 6 }; static int state = 7;',
    };
    const inputs = { op: 'twice', again: 'twice', table: 'gains', user: '&state' };
    expect(await printed(files, { cc, inputs }, { k: 3 })).toBe('12 6 7');
  });

  it('takes awkward types and variables', async () => {
    const code = c(`typedef const struct { enum { X, Y } e : 1; _Bool b : 1; } flags_t; typedef const int fixed_t;
      typedef float quad __attribute__((vector_size(16))); __thread int own; static volatile uint8_t ring[2];
      static int add(int a, int b) { return a + b; }
      int (*f(int (*op)(int, int), flags_t flags, fixed_t k, const short a[2], quad q, __int128 big, float _Complex z))(int, int) {
        printf("%d %d %d %g %d %g %d", flags.e, flags.b, op(k, a[1]), q[3], (int)(big >> 64), __imag__ z, own + ring[1]); return op; }`);
    const input = {
      flags: { e: 'Y', b: true },
      k: 2,
      a: [0, 3],
      q: [0, 0, 0, 4],
      big: { low: 0, high: -5 },
      z: [0, 6],
      own: 3,
      ring: [0, 4],
    };
    expect(await printed(code, { cc, inputs: { op: 'add', own: 'any', ring: 'any' } }, input)).toBe('1 1 5 4 -5 6 7');
  });

  it('ends text of a given length with a NUL', async () => {
    const run = await build(c('void f(const char *s, size_t len) { printf("%s", s); }'), {
      cc,
      inputs: { 's[len]': 'text' },
    });
    expect(run({ s: 'abc', len: 3 })).toEqual({ printed: 'abc', buffers: '4/1' });
  });

  it('takes multi-dimensional and variable-length arrays', async () => {
    const code = c(
      'void f(int n, int k, short m[n][k], const char t[2][3], int **r) { printf("%d %d %d", m[1][0], t[1][2], r[1][2]); }',
    );
    const run = await build(code, { cc, inputs: { n: '2', k: '1..2', 'r[2][3]': 'any' } });
    const rows = [
      [1, 2, 3],
      [4, 5, 6],
    ];
    expect(run({ n: 2, k: 1, m: [1, 2, 3, 4], t: rows, r: rows })).toEqual({
      printed: '2 6 6',
      buffers: '4/2 6/1 16/8 12/4 12/4',
    });
  });

  describe('C++', () => {
    const code = `#include <array>
      #include <cstdio>
      #include <stdexcept>
      #include <vector>
      namespace ns {
      constexpr int N = 2;
      enum class Mode : unsigned char { A, B = 200 };
      struct Base { int q; };
      class S : public Base { int hidden; public: explicit S(int); int get(int k) const { return printf("%d %d %d", q, hidden, k); }
        static void twice(int a[N]) { printf("%d", 2 * a[1]); } };
      struct Filter { virtual ~Filter() {} int taps; Filter(int n) : taps(n) {} virtual int step(const int a[2]) const; };
      int Filter::step(const int a[2]) const { return printf("%d", taps * a[1]); }
      int gain;
      inline void f(int a, int b) { printf("%d", a + b); }
      inline void f(const S &s, Mode m, std::array<short, 3> v, int &&r) noexcept { s.get(int(m) + v[2] + r + gain); }
      std::vector<int> sum(std::vector<int> v) { printf("%d", v.at(1)); return v; }
      template <class T> T id(T x) { printf("%d", int(sizeof x)); return x; }
      }`;
    const cpp = (options, input) => printed({ 'f.cpp': code }, { cc, ...options }, input);

    it('chooses an overload, and passes references and std::array', async () => {
      const options = {
        fn: 'ns::f(const S &, Mode, std::array<short, 3>, int &&)',
        inputs: { gain: 'any', m: 'B' },
        cflags: ['-std=c++17'],
      };
      expect(await cpp(options, { s: { q: 1, hidden: 2 }, m: 'B', v: [0, 0, 30], r: 4, gain: 1000 })).toBe('1 2 1234');
    });

    it('calls member functions and templates', async () => {
      const cflags = ['-std=c++11', '-fno-exceptions', '-fno-rtti'];
      expect(await cpp({ fn: 'ns::S::get', cflags }, { self: { q: 1, hidden: 2 }, k: 3 })).toBe('1 2 3');
      expect(await cpp({ fn: 'ns::S::twice', cflags }, { a: [1, 4] })).toBe('8');
      expect(await cpp({ fn: 'ns::id<short>', cflags }, { x: 1 })).toBe('2');
    });

    it('calls a virtual function on an object from the set-up', async () => {
      const options = { fn: 'ns::Filter::step', inputs: { self: 'setup' }, setup: 'Filter filter(3); self = &filter;' };
      expect(await cpp(options, { a: [0, 5] })).toBe('15');
    });

    it('builds richer types in the set-up, and reports what nothing catches', async () => {
      const inputs = { v: 'setup', 'int n': '0..4', 'int keys[n]': 'any' };
      const run = await build({ 'f.cpp': code }, { cc, fn: 'ns::sum', inputs, setup: 'v.assign(keys, keys + n)' });
      expect(run({ n: 2, keys: [5, 6] }).printed).toBe('6');
      expect(run({ n: 1, keys: [5] }).printed).toMatch(/^uncaught std::out_of_range: vector/);
    });
  });
});

describe('storage', () => {
  it('is exactly as long as what is in use', async () => {
    const code = c(
      'void f(const uint32_t *a, size_t n, const char *s, char *t, void *pool, short *twice) { printf("%s %s", s, t); }',
    );
    const inputs = { 't[8]': 'text', 'pool[100]': 'out align 64', 'twice[2 * n + 1]': 'out' };
    const run = await build(code, { inputs });
    expect(run({ a: [1, 2, 3], n: 3, s: 'hello', t: 'x' })).toEqual({
      printed: 'hello x',
      buffers: '12/4 6/1 9/1 100/64 14/16',
    });
    expect(run({ a: [], n: 0, s: '', t: '' }).buffers).toBe('0/4 1/1 9/1 100/64 2/16');
  });

  it('follows pointers inside structs, and lengthens a flexible member', async () => {
    const code =
      c(`struct span { const uint8_t *ptr; size_t len; const char *name; }; struct msg { uint8_t len; uint16_t data[]; };
      void f(const struct span *spans, int n, struct msg *m) { printf("%d %s %d", spans[1].ptr[0], spans[1].name, m->data[1]); }`);
    const run = await build(code, { inputs: { 'm->len': '0..4' } });
    const spans = [
      { ptr: [], len: 0, name: '' },
      { ptr: [7], len: 1, name: 'b' },
    ];
    expect(run({ spans, n: 2, m: { len: 2, data: [8, 9] } })).toEqual({
      printed: '7 b 9',
      buffers: '48/8 0/1 1/1 1/1 2/1 10/2',
    });
  });

  it('gives pointers fixed values', async () => {
    const code = c(`static int twice(int x) { return 2 * x; }
      void f(const char *end, const char *buf, int len, int (*cb)(int), void *user, const char *label) { printf("%d %p %s", cb(end - buf), user, label); }`);
    const inputs = { end: 'buf + len', 'buf[len]': 'any', cb: 'twice', user: 'NULL', label: '"a|b..c"' };
    expect(await printed(code, { inputs }, { buf: [1, 2, 3], len: 3 })).toBe('6 (nil) a|b..c');
  });

  it('writes through the pointers of globals and macros', async () => {
    const code = c(`struct regs { int sr; volatile const int dr; } block = {1, 2}, other = {3, 4}, *current = &other;
      static const struct regs defaults = {5, 6}; const struct regs *config = &defaults; struct regs *unset;
      #define ADC ((struct regs *)&block)
      void f(void) { printf("%d %d %d %d %d %d", block.sr, block.dr, other.sr, config->sr, config->dr, unset->sr); }`);
    const inputs = { 'ADC->dr': 'any', 'current->sr': 'any', 'config->sr': 'any', 'unset->sr': 'any' };
    const input = { ADC: { dr: 20 }, current: { sr: 30 }, config: { sr: 50 }, unset: { sr: 70 } };
    expect(await printed(code, { inputs }, input)).toBe('1 20 30 50 6 70');
  });

  it('is zeros for whatever is out, pointers and globals included', async () => {
    const code = c(`int table[3] = {1, 2, 3}; struct { int a, b; } g = {4, 5};
      const int f(char **words) { return printf("%p %d %d %d", words[1], table[2], g.a, g.b); }`);
    const inputs = { 'words[2]': 'out', table: 'out', 'g.b': 'out' };
    expect(await printed(code, { cc: 'clang', inputs }, {})).toBe('(nil) 0 4 0');
  });

  it('passes new variables to a variadic routine', async () => {
    const code = `#include <stdarg.h>\n#include <stdio.h>
      void f(const char *format, ...) { va_list list; va_start(list, format); vprintf(format, list); }`;
    const inputs = { format: '"%d %g %s"', '...int8_t width': 'any', '...float x': 'any', '...char name[4]': 'text' };
    expect(await printed(code, { inputs }, { width: -1, x: 0.5, name: 'abc' })).toBe('-1 0.5 abc');
  });
});

describe('set-up and calls', () => {
  const code = c(`struct ctx { int total, step; }; int mode;
    static void init(struct ctx *c) { c->total = 100; c->step = 1; mode = -1; }
    void f(struct ctx *c, const uint8_t *buf, size_t len) { c->total += c->step * buf[len - 1]; printf("%d/%d ", c->total, mode); }`);

  it('lets the set-up change parameters, but not named globals and fields', async () => {
    const options = { inputs: { c: 'out', 'c->step': 'any', mode: 'any' }, setup: 'init(c); buf[0]++; len = 1' };
    expect(await printed(code, options, { c: { step: 2 }, buf: [3, 50], len: 2, mode: 7 })).toBe('108/7 ');
  });

  it('keeps state and the locals of the set-up from call to call', async () => {
    const inputs = { c: 'setup', 'int start': 'any', mode: 'any' };
    const run = await build(code, {
      inputs,
      calls: 3,
      setup: 'struct ctx own; init(&own); own.total = start; c = &own;',
    });
    const calls = [
      { start: 10, buf: [1], len: 1, mode: 1 },
      { buf: [0, 2], len: 2, mode: 2 },
    ];
    expect(run(calls)).toEqual({ printed: '11/1 13/2 ', buffers: '8/16 1/1 2/1' });
  });

  it('has lasting storage for elements that only a later call uses', async () => {
    const rows = c('void f(int **rows, int n) { printf("%d ", ++rows[n - 1][0]); }');
    const run = await build(rows, { inputs: { 'rows[n][1]': 'out', n: '1..2' }, calls: 3 });
    expect(run([{ n: 1 }, { n: 2 }, { n: 2 }]).printed).toBe('1 1 2 ');
  });

  it('checks the precondition before each call', async () => {
    const run = await build(code, { inputs: { c: 'out' }, calls: 2, setup: 'init(c);', require: 'c->total <= 102' });
    expect(
      run([
        { buf: [5], len: 1 },
        { buf: [1], len: 1 },
      ]).printed,
    ).toBe('105/-1 rejected 4');
  });

  it('blames the option for an error in the set-up', async () => {
    await expect(build(code, { setup: 'init(c);\nc->totl = 1;' })).rejects.toThrow(/--setup:2:\d+: error/);
  });
});

it('takes any path, a byte-order mark and CRLF', async () => {
  const text = '\uFEFF// größe\r\n#pragma once\r\nstatic inline void f(int a[2]) {\r\n__builtin_printf("%d", a[1]); }';
  for (const cc of ['gcc', 'clang']) {
    for (const name of ["ä b\\n/it's.h", 'a "b"/$x.h']) {
      expect(await printed({ [name]: text }, { cc, sources: [name] }, { a: [1, 2] })).toBe('2');
    }
  }
});
