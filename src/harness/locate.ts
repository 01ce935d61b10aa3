import { runTool } from '../support/tool.js';
import type { Location, Module } from './module.js';

export const isSystemHeader = (file: string): boolean => /^\/usr\/(?:include|lib)\//.test(file);

/** The source line of an address in a module: of the functions inlined there, the innermost that is the user's. */
export async function locate(module: Pick<Module, 'path'>, address: number): Promise<Location | undefined> {
  const frames = (await runTool('addr2line', ['--inlines', '--exe', module.path, address.toString(16)]))
    .split('\n')
    .flatMap((frame) => {
      const [, file, line] = /^(.+):([1-9]\d*)(?: \(discriminator \d+\))?$/.exec(frame) ?? [];
      return file ? [{ file, line: Number(line) }] : [];
    });
  return frames.find(({ file }) => !isSystemHeader(file)) ?? frames[0];
}

export async function demangle(symbol: string): Promise<string> {
  return symbol.startsWith('_Z') ? (await runTool('c++filt', [symbol])).trim() : symbol;
}
