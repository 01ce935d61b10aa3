import { LongpoleError } from '../support/errors.js';
import { readText, shortPath } from '../support/files.js';
import { type Json, parseJson } from '../support/json.js';
import { type Result, resultSchema } from './schema.js';

/** Tells a result from an input object, whose keys are the user's own. */
export function looksLikeResult(json: Json): json is { [key: string]: Json } {
  return typeof json === 'object' && json !== null && ['format', 'command', 'routines'].every((key) => key in json);
}

/** Checks what was read from the file `path`. Fields that a later version added are kept. */
export function asResult(json: Json, path: string): Result {
  const refuse = (reason: string): LongpoleError => new LongpoleError('file', `${shortPath(path)} ${reason}`);
  if (!looksLikeResult(json))
    throw refuse('is not a longpole result. Give a file that a run saved, or its --json output.');
  if (json.format !== 1)
    throw refuse(`has format ${JSON.stringify(json.format)}, and this longpole reads 1. Upgrade it.`);
  const issue = resultSchema.safeParse(json).error?.issues[0];
  if (issue) throw refuse(`is damaged at ${issue.path.join('.')}. ${issue.message}.`);
  return json as Result;
}

export async function readResult(path: string): Promise<Result> {
  return asResult(await parseJson(await readText(path), path), path);
}
