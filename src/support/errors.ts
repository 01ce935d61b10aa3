/** `code` is the `error.code` of `--json` output. */
export type ErrorCode = 'usage' | 'config' | 'input' | 'limit' | 'build' | 'tool' | 'target' | 'file';

/** A failure the user can mend. The message names the cause and the remedy, and is shown without a stack trace. */
export class LongpoleError extends Error {
  override readonly name = 'LongpoleError';

  constructor(
    readonly code: ErrorCode,
    message: string,
  ) {
    super(message);
  }
}

/** Any failure as results and `--json` show it. Only a fault in longpole itself comes with its stack. */
export function describeError(error: unknown): { code: ErrorCode | 'internal'; message: string } {
  if (error instanceof LongpoleError) return { code: error.code, message: error.message };
  const detail = error instanceof Error ? error.stack : String(error);
  return { code: 'internal', message: `This is a fault in longpole, not in your code. Please report it.\n${detail}` };
}
