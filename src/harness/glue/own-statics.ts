/**
 * A function's own static variable has no name outside it, and the optimiser may fold or split it. So its source is
 * copied with a pointer to it after the declaration, on the same line, which keeps every line number.
 */
import { existsSync, readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { staticDeclaration } from '../../subject/code/declaration.js';
import type { Source, Subject } from '../../subject/subject.js';
import { changedError } from '../../subject/toolchain/errors.js';
import { includeLine } from '../../subject/toolchain/sources.js';
import { decodeUnit } from '../probes/decode.js';
import { alias } from './c-text.js';

const pointerName = (index: number): string => `longpole_own_${index}`;

/** How code at file scope gets the address of the subject's variable `index`. */
export function addressOfOwnStatic(index: number): { declarations: string[]; address: string } {
  const address = `longpole_own_address_${index}`;
  return {
    declarations: [`extern void *${address} __asm__("${address}");`, alias(address, pointerName(index))],
    address,
  };
}

/** A copy is no longer beside the headers that its source finds there. */
function withHeadersLocated(text: string, source: Source): string {
  return text.replace(/^[ \t]*#[ \t]*include[ \t]*"([^"\n]+)"/gm, (line, name) => {
    const path = resolve(dirname(source.path), name);
    return existsSync(path) ? includeLine({ ...source, path }) : line;
  });
}

/** What brings the subject's source `index` into its unit: an `#include`, unless one of its inputs needs a copy. */
export function sourceText({ sources, variables }: Subject, index: number): string {
  const source = sources[index];
  let text: string | undefined;
  for (const [i, variable] of variables.entries()) {
    if (variable.role !== 'global' || variable.source !== index || !variable.owner) continue;
    text ??= decodeUnit(readFileSync(source.path))
      .replace(/^\uFEFF/, '')
      .replace(/\r\n?/g, '\n');
    const end = staticDeclaration(text, variable.expression, variable.owner.line)?.end;
    if (end === undefined) throw changedError(source);
    const pointer = `static void *${pointerName(i)} __asm__("${pointerName(i)}") __attribute__((__used__))`;
    text = `${text.slice(0, end)} ${pointer} = (void *)&${variable.expression};${text.slice(end)}`;
  }
  if (text === undefined) return includeLine(source);
  return `#line 1 ${JSON.stringify(source.path)}\n${withHeadersLocated(text, source)}\n\n#line 1 "<longpole>"`;
}
