import { describe, expect, it } from 'vitest';
import { read } from '../subject/project.js';
import { isInstalled } from '../support/tools.js';
import { printed } from './glue-host.js';

const header = 'int printf(const char *, ...);\n';

describe.each(['gcc', 'clang'])("a function's own statics, with %s", (cc) => {
  it('hold their searched values, even if never written, and hide a global', async () => {
    const files = {
      'src/io.h': header,
      'src/f.c': `\uFEFF#include "io.h"\r\nint count = 1;\r\nstatic void f(void) {
        static enum { WAIT, GOT } state = WAIT; /* static int count; */
        { static unsigned char other = ';',
            count = 2, last[2] = { 1, 2 };
          printf("%d %d %d %d %d %s", state, count, last[1], other, __LINE__, __FILE__); } }`,
    };
    const inputs = { state: 'any', count: '0..9', last: 'any' };
    expect(await printed(files, { cc, inputs }, { state: 'GOT', count: 7, last: [8, 9] })).toMatch(
      /^1 7 9 59 7 \/.*src\/f\.c$/,
    );
  });

  it('are reached in another function of another source', async () => {
    const files = {
      'f.c': `${header}int g(void); void f(void) { printf("%d", g()); }`,
      'g.c':
        'static int tick(void) { static struct { int a, b; } s = { 1, 2 }; return s.a + s.b; }\nint g(void) { return tick(); }',
    };
    expect(await printed(files, { cc, inputs: { 'tick::s.a': 'any' } }, { 'tick::s': { a: 40 } })).toBe('42');
  });

  it.each(['f.c', 'f.cpp'])('may be in a function that nothing calls, in %s', async (file) => {
    const code = `#include <stdio.h>\rstatic inline int idle(void) {\rstatic int n; return n++; }\rvoid f(void) { printf("ran"); }`;
    expect(await printed({ [file]: code }, { cc, inputs: { 'idle::n': 'any' } }, { 'idle::n': 4 })).toBe('ran');
  });

  it('work in C++, unless the first call initialises them', async () => {
    const files = {
      'f.cpp': `extern "C" ${header}int now(); namespace n { inline void f() { static int x = 3; printf("%d", x); }
        int g() { static int start = now(); return start; } }`,
    };
    expect(await printed(files, { cc, fn: 'n::f', inputs: { x: 'any', 'now()': '1' } }, { x: 5, 'now()': 1 })).toBe(
      '5',
    );
    await expect(read(files, { cc, fn: 'n::g', inputs: { start: 'any' } })).rejects.toThrow('first call initialises');
  });

  it.each([
    ['int f(void) { static const int x = 1; return x; }', 'is const'],
    ['int f(void) { static __thread int x; return x++; }', 'thread-local'],
    ['#define KEEP(v) static int v\nint f(void) {\nKEEP(x);\nreturn x++; }', 'a macro declares'],
    ['int f(int k) { if (k) {\nstatic int x; return x++; }\nstatic int x; return x++; }', '2 static variables'],
    ['static int f(void) { int x = 1; return x; }', 'neither a parameter nor a global'],
  ])('refuse %j', async (code, reason) => {
    await expect(read(code, { cc, inputs: { x: 'any' } })).rejects.toThrow(reason);
  });
});

it('takes the global where an automatic variable has its name', async () => {
  const code = 'char x; static int y;\nint f(void) { { int x = y; y = x + 1; } return x; }';
  const subject = await read(code, { inputs: { x: 'any' } });
  expect(subject.variables).toMatchObject([{ name: 'x', size: 1 }]);
});

it.skipIf(!isInstalled('avr-gcc'))('does not take a static that is never written for a const one', async () => {
  const code = 'int f(int i) { static char x = 1; static char t[2] = { 1, 2 }; return x + t[i]; }';
  const subject = await read(code, { mcu: 'atmega328p', inputs: { x: 'any', t: 'any' } });
  expect(subject.variables.map(({ name }) => name)).toEqual(['i', 'x', 't']);
});
