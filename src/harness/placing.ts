import { type Assembly, rewriteAssembly } from './assembly.js';

/**
 * Starts every function on a 16-byte boundary, as -O2 does and -Os and -O0 do not. An edit to one function then moves
 * the others only by multiples of 16, which a grid of placements can average away.
 */
export function alignFunctions(unit: Assembly): string {
  return rewriteAssembly(unit, ({ text, isEntry }) => (isEntry ? `.p2align 4\n${text}` : undefined));
}
