/** Control characters, and those that reorder the text around them. */
const unsafe = /[\p{Cc}\p{Bidi_Control}]/gu;

/** Users' text for one line of a terminal, with whatever could drive the terminal spelt out. */
export function printable(text: string): string {
  return text.replace(unsafe, (character) => {
    const code = character.charCodeAt(0).toString(16);
    return code.length <= 2 ? `\\x${code.padStart(2, '0')}` : `\\u${code.padStart(4, '0')}`;
  });
}

/** The same for text of several lines, such as a compiler's message, whose tabs line up with its carets. */
export function printableLines(text: string): string[] {
  return text.split(/\r?\n/).map((line) => line.split('\t').map(printable).join('\t'));
}
