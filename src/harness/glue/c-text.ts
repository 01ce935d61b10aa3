/** Integer types by the compiler's own macros, which need no header on any target. */
export function integerType(bytes: number, signed: boolean): string {
  return `__${signed ? '' : 'U'}INT${bytes * 8}_TYPE__`;
}

/** A static assertion that every version of C and C++ accepts. */
export function assertSize(name: string, expression: string, size: number): string {
  return `typedef char longpole_size_differs_from_debug_information_${name}[sizeof(${expression}) == ${size} ? 1 : -1];`;
}

/** Makes `symbol` another name for one of ours, out of the compiler's sight, so that no declaration can clash. */
export function alias(symbol: string, ours: string): string {
  return `__asm__(".globl ${symbol}\\n.set ${symbol}, ${ours}");`;
}

/** A function by which one unit gives another an address, whichever of them is C++. */
export function declareAccessor(name: string): string {
  return `__attribute__((__visibility__("hidden"))) void *${name}(void) __asm__("${name}");`;
}

/** The user's text, under the name of the option that it came from. */
export function fromOption(option: string, text: string): string {
  return `#line 1 "${option}"\n${text}\n`;
}
