import { describe, expect, it } from 'vitest';
import { printed } from '../harness/glue-host.js';
import { described, read } from './project.js';

const header = 'int printf(const char *, ...);\n';

describe('where no guess is sound', () => {
  it('does not take a count of bytes for a count of words', async () => {
    const code = 'void f(const unsigned *p, int nbytes) {}';
    await expect(read(code)).rejects.toThrow('Nothing says how many elements p has');
    expect(described(await read(code.replace('unsigned', 'void')))).toEqual({ 'p[nbytes]': 'any', nbytes: '0..64' });
  });

  it('offers a description for a pair of pointers, which works', async () => {
    const code = `${header}void f(const short *begin, const short *end) { printf("%d %d", (int)(end - begin), end[-1]); }`;
    await expect(read(code)).rejects.toThrow("--input 'int n=0..64' --input 'begin[n]=any' --input 'end=begin + n'");
    const inputs = { 'int n': '0..64', 'begin[n]': 'any', end: 'begin + n' };
    expect(await printed(code, { inputs }, { n: 2, begin: [4, 5] })).toBe('2 5');
  });

  it('says how to replace a weak function', async () => {
    const code = '__attribute__((weak)) int hook(void) { return 0; } int f(void) { return hook(); }';
    await expect(read(code, { inputs: { 'hook()': 'any' } })).rejects.toThrow('define it again');
  });
});
