import { printableLines } from '../report/printable.js';
import type { TextStyle } from '../report/terminal.js';
import { fileError } from '../support/files.js';

export function styleOf(stream: NodeJS.WriteStream): TextStyle {
  if (!stream.isTTY) return { colour: false, columns: 100 };
  return { colour: stream.hasColors(), columns: Math.min(Math.max(stream.columns || 100, 60), 140) };
}

/** A reader such as `head` may leave early. The run still ends as it would have, with its result saved. */
export function ignoreClosedPipes(): void {
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error: NodeJS.ErrnoException) => {
      if (error.code !== 'EPIPE' && error.code !== 'EIO') throw fileError('write', 'the output', error);
    });
  }
}

export function printNote(message: string): void {
  process.stderr.write(`${printableLines(message).join('\n')}\n`);
}

export function printError(error: { code: string; message: string }, asJson: boolean): void {
  printNote(`longpole: ${error.message}`);
  if (asJson) process.stdout.write(`${JSON.stringify({ error })}\n`);
}
