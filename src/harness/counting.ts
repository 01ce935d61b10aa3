import { type Assembly, type AssemblyLine, definedSymbols, rewriteAssembly } from './assembly.js';
import { aside, type Dialect } from './dialects.js';
import type { Location } from './module.js';

const blockHook = '__sanitizer_cov_trace_pc';
const comparisonHook = /^__sanitizer_cov_trace_(?:cmp|const_cmp|switch)/;

/** The compiler would turn these into code that is neither counted nor traced. */
export const keptAsCalls = ['memcmp', 'bcmp', 'strcmp', 'strncmp', 'strcasecmp', 'strncasecmp', 'strlen'];

/** native/runner/hooks.cpp has a stand-in for each, which counts the bytes that it covers. */
const libraryCalls = new Set([
  ...keptAsCalls,
  ...['memcpy', 'memmove', 'memset', 'memchr', 'memmem', 'strnlen', 'strcpy', 'stpcpy', 'strncpy', 'strcat'],
  ...['strncat', 'strdup', 'strndup', 'strchr', 'strrchr', 'strstr', 'strspn', 'strcspn', 'strpbrk'],
]);

/** With `_FORTIFY_SOURCE`, a call whose destination has a known size takes that size as one more argument. */
const checkedCall = /^__(memcpy|memmove|memset|strcpy|stpcpy|strncpy|strcat|strncat)_chk$/;

/**
 * Turns the compiler's coverage callbacks into inline code. A callback for each block would be five times slower than
 * the routine itself; an add is nearly free.
 */
export function countBlocks(
  units: Assembly[],
  dialect: Dialect,
): { texts: string[]; blocks: (Location | undefined)[] } {
  const defined = definedSymbols(units);
  const blocks: (Location | undefined)[] = [];
  let labels = 0;
  const newLabel = (): string => `.Llongpole${labels++}`;

  const inPlaceOfHook = (name: string, { inGlue, location }: AssemblyLine): string => {
    if (inGlue) return '';
    return name === blockHook
      ? dialect.count(blocks.push(location) - 1)
      : dialect.callIfTracing(labels, name, newLabel());
  };

  const rewrite = (line: AssemblyLine): string | undefined => {
    const [, instruction, name] = dialect.transfer.exec(line.text) ?? [];
    if (!name) return undefined;
    if (name === blockHook || comparisonHook.test(name)) {
      const code = inPlaceOfHook(name, line);
      if (dialect.isCall(instruction)) return code;
      // A tail call, perhaps conditional: the hook would have returned for the function.
      const label = newLabel();
      return `${instruction} ${label}\n${aside(label, `${name === blockHook ? code : ''}\nret`)}`;
    }
    const plain = checkedCall.exec(name)?.[1] ?? name;
    if (defined.has(plain)) return plain === name ? undefined : dialect.transferTo(instruction, plain);
    if (line.inGlue || !libraryCalls.has(plain)) return undefined;
    return `${dialect.markSite(blocks.push(line.location) - 1)}\n${dialect.transferTo(instruction, `longpole_${plain}${plain === name ? '' : '_checked'}`)}`;
  };
  return { texts: units.map((unit) => rewriteAssembly(unit, rewrite)), blocks };
}
