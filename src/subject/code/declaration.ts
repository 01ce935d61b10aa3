import { literal, splitOutside, wordPattern } from './brackets.js';

const literalOrComment = new RegExp(`${literal}|${/\/\*[\s\S]*?\*\/|\/\/(?:\\\r?\n|.)*/.source}`, 'g');

/**
 * In a source as it was written, the `static` declaration that has `name` on `line`, and the index just past its
 * semicolon. There is none if the variable is automatic, or if a macro declares it.
 */
export function staticDeclaration(text: string, name: string, line: number): { code: string; end: number } | undefined {
  const code = text.replace(literalOrComment, (token) => token.replace(/[^\n]/g, ' '));
  const lines = code.split('\n');
  const lineStart = lines.slice(0, line - 1).reduce((sum, { length }) => sum + length + 1, 0);
  const lineEnd = lineStart + (lines[line - 1]?.length ?? 0);
  // The declaration may start on an earlier line. In capitals, the keyword is a macro for itself.
  for (const { index: start } of [...code.slice(0, lineEnd).matchAll(/\b(static|STATIC)\b/g)].reverse()) {
    const end = start + splitOutside(code.slice(start), ';')[0].length;
    if (end < lineStart) return undefined;
    const declarators = splitOutside(code.slice(start, end), ',').map((piece) => splitOutside(piece, '=')[0]);
    const isFunction = /\)\s*\{/.test(declarators[0].replace(/__attribute__\s*\(\(.*?\)\)/g, ''));
    if (!isFunction && declarators.some((piece) => wordPattern(name).test(piece)))
      return { code: code.slice(Math.min(start, lineStart), end), end: code.indexOf(';', end) + 1 };
  }
  return undefined;
}
