import type { Probe } from './probe.js';

/**
 * The file-scope static variables that the glue must read. clang deletes the work that goes into one which nothing
 * reads, and unlike gcc it has no flag against that.
 */
export async function staticsToKeep(probe: Probe): Promise<string[]> {
  if (probe.code.macro('__clang__') === undefined) return [];
  const reply = await probe.type('int');
  return ('entries' in reply ? reply.entries : []).flatMap((entry) => {
    const isStatic = entry.tag === 'variable' && entry.parent?.tag === 'compile_unit' && !entry.has('external');
    const name = isStatic && !entry.origin && entry.has('location') && entry.name;
    return name && probe.code.macro(name) === undefined ? name : [];
  });
}
