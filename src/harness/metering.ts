import { type Assembly, rewriteAssembly } from './assembly.js';
import type { Dialect } from './dialects.js';

/** Watches the stack pointer in code that is otherwise the timed build's, so the frames are the real ones. */
export function meterStack(unit: Assembly, dialect: Dialect): string {
  // A marker takes the probe, so that the instruction itself stays in the unit's own syntax.
  const marker = '\t/*longpole*/';
  const marked = unit.text.replace(/^.*$/gm, (line) => (dialect.lowersStack.test(line) ? `${line}\n${marker}` : line));
  return rewriteAssembly({ ...unit, text: marked }, ({ text, isEntry, inGlue }) => {
    const due = !inGlue && (isEntry || text === marker);
    return due ? `${text}\n${dialect.watchStack}` : undefined;
  });
}
