/** A string or a character, which may hold anything. A quote after a digit only groups digits. */
export const literal = /"(?:[^"\\\n]|\\.)*"|(?<!\w{2}|\d)'(?:[^'\\\n]|\\.)+'/.source;
const literalOrBracket = `${literal}|[()[\\]{}]`;

/** The index of the bracket that closes the one at `open`, or -1. */
export function closing(text: string, open: number): number {
  const pattern = new RegExp(literalOrBracket, 'g');
  pattern.lastIndex = open;
  let depth = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    if ('([{'.includes(match[0])) depth++;
    else if (')]}'.includes(match[0]) && --depth === 0) return match.index;
  }
  return -1;
}

export function isBalanced(text: string): boolean {
  return closing(`(${text})`, 0) === text.length + 1;
}

/** Splits C text at each `separator` that is outside brackets and literals, and trims the pieces. */
export function splitOutside(text: string, separator: string): string[] {
  const pieces: string[] = [];
  const pattern = new RegExp(`${literalOrBracket}|${separator.replace(/[.|+*]/g, '\\$&')}`, 'g');
  let depth = 0;
  let start = 0;
  for (const { 0: token, index } of text.matchAll(pattern)) {
    if (token === separator && depth === 0) {
      pieces.push(text.slice(start, index));
      start = index + token.length;
    } else if ('([{'.includes(token)) depth++;
    else if (')]}'.includes(token)) depth--;
  }
  return [...pieces, text.slice(start)].map((piece) => piece.trim());
}

/** Matches `name` as a whole identifier. */
export function wordPattern(name: string, suffix = '', flags = ''): RegExp {
  return new RegExp(`(?<![\\w$])${name.replace(/[^\w\s]/g, '\\$&')}(?![\\w$])${suffix}`, flags);
}

export function mentions(text: string, name: string): boolean {
  return wordPattern(name).test(text);
}
