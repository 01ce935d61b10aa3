import { LongpoleError } from './errors.js';
import { shortPath } from './files.js';

export type Json = string | number | boolean | null | Json[] | { [key: string]: Json };

/** Parses the text of the file `path`. An integer that a double would round becomes a string of its digits. */
export async function parseJson(text: string, path: string): Promise<Json> {
  const { parse, isInteger } = await import('lossless-json');
  const parseNumber = (digits: string): number | string =>
    isInteger(digits) && !Number.isSafeInteger(Number(digits)) ? digits : Number(digits);
  try {
    return parse(text, null, parseNumber) as Json;
  } catch (cause) {
    const { message } = cause as Error;
    const [, reason = message, position] = /^(.*) at position (\d+)$/s.exec(message) ?? [];
    const line = position ? `:${text.slice(0, Number(position)).split('\n').length}` : '';
    throw new LongpoleError('file', `${shortPath(path)}${line}: not valid JSON. ${reason}.`);
  }
}
