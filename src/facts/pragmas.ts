import { didYouMean } from '../support/suggest.js';

export interface Term {
  weight: number;
  name: string;
}

/** A TACLeBench pragma. Each pair of a restriction says that the first sum is at most the second. */
export type FlowPragma =
  | { kind: 'loopbound'; min?: number; max: number }
  | { kind: 'marker'; name: string }
  | { kind: 'flowrestriction'; pairs: [Term[], Term[]][] }
  | { kind: 'entrypoint' }
  | { kind: 'mistake'; reason: string };

const keywords = ['loopbound', 'marker', 'flowrestriction', 'entrypoint'];

function expected(form: string): FlowPragma {
  return { kind: 'mistake', reason: `It should have the form "${form}".` };
}

function readLoopBound(rest: string): FlowPragma {
  const [, min, max] = /^(?:min\s+(\d+)\s+)?max\s+(\d+)$/.exec(rest) ?? [];
  if (max === undefined) return expected('loopbound min 1 max 9');
  if (Number(min) > Number(max)) return { kind: 'mistake', reason: 'Its min is above its max.' };
  return { kind: 'loopbound', min: min === undefined ? undefined : Number(min), max: Number(max) };
}

function readSum(side: string): Term[] | undefined {
  const terms = side.split('+').map((term) => /^\s*(?:(\d+)\s*\*\s*)?([\w-]+)\s*$/.exec(term));
  if (!terms.every((term) => term !== null)) return undefined;
  return terms.map(([, weight = '1', name]) => ({ weight: Number(weight), name }));
}

function readRestriction(rest: string): FlowPragma {
  const [first, comparator, second = '', extra] = rest.split(/(<=|>=|==?)/);
  const [left, right] = [readSum(first), readSum(second)];
  if (!left || !right || extra) return expected('flowrestriction 1*inner <= 55*outer');
  const pairs: [Term[], Term[]][] = [];
  if (comparator !== '>=') pairs.push([left, right]);
  if (comparator !== '<=') pairs.push([right, left]);
  return { kind: 'flowrestriction', pairs };
}

/** Reads what follows `#pragma`. Pragmas that are not, and do not look like, flow facts give nothing. */
export function readPragma(text: string): FlowPragma | undefined {
  const [, word, rest] = /^(\w*)\s*(.*)$/s.exec(text) ?? [];
  if (word === 'loopbound') return readLoopBound(rest);
  if (word === 'flowrestriction') return readRestriction(rest);
  if (word === 'marker') return /^[\w-]+$/.test(rest) ? { kind: 'marker', name: rest } : expected('marker NAME');
  if (word === 'entrypoint') return { kind: 'entrypoint' };
  // "#pragma mark" is Xcode's.
  if (word === 'mark') return undefined;
  const [twoWords] = /^\w+[\s-]+\w+/.exec(text) ?? [''];
  const hint =
    didYouMean(word, keywords) ||
    didYouMean(twoWords, ['loopbound', 'flowrestriction', 'entrypoint']) ||
    (/\bmin\s+\d+\s+max\s+\d+/.test(text) ? ' Did you mean loopbound?' : '');
  return hint ? { kind: 'mistake', reason: `No analyser knows this pragma.${hint}` } : undefined;
}
