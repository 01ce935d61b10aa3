import { LongpoleError } from '../../support/errors.js';
import { shortPath } from '../../support/files.js';
import type { Source } from '../subject.js';

/** A heading, the compiler's own words, and the remedy if they are about inline assembly. */
export function buildError(heading: string, words: string): LongpoleError {
  const remedy = /Assembler messages|inline asm|in 'asm'|in asm/.test(words)
    ? '\nIf this is assembly for another machine, switch it off with -D or a header of your own, found first by -I.'
    : '';
  return new LongpoleError('build', `${heading}:\n${words.trimEnd()}${remedy}`);
}

export function compileError({ path }: Source, words: string): LongpoleError {
  return buildError(`${shortPath(path)} does not compile`, words);
}

export function changedError({ path }: Source): LongpoleError {
  return new LongpoleError('file', `${shortPath(path)}, or a header of it, changed during the run. Run it again.`);
}
