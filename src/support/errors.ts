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
