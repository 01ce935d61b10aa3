import { z } from 'zod';
import { LongpoleError } from '../support/errors.js';
import { readText, shortPath } from '../support/files.js';
import { type Json, parseJson } from '../support/json.js';
import { mergeResults } from './merge.js';
import { type Result, resultSchema } from './schema.js';
import { shortfallOf } from './shards.js';

const failureSchema = z.object({ error: z.object({ code: z.string(), message: z.string() }) });

/** Tells a result from an input object, whose keys are the user's own. */
export function looksLikeResult(json: Json): json is { [key: string]: Json } {
  return typeof json === 'object' && json !== null && ['format', 'command', 'routines'].every((key) => key in json);
}

/** Checks what was read from the file `path`. Fields that a later version added are kept. */
export function asResult(json: Json, path: string): Result {
  const refuse = (reason: string): LongpoleError => new LongpoleError('file', `${shortPath(path)} ${reason}`);
  const failure = failureSchema.safeParse(json).data;
  if (failure) throw refuse(`holds no result, since its run failed: ${failure.error.message}`);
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

/**
 * Reads and merges results. A shard that was killed or could not start leaves a file with no result in it. That counts
 * as a missing shard, so that the others are still reported.
 */
export async function readMerged(paths: string[], note: (message: string) => void): Promise<Result> {
  const results: Result[] = [];
  const failures: LongpoleError[] = [];
  for (const path of paths) {
    try {
      results.push(await readResult(path));
    } catch (error) {
      if (!(error instanceof LongpoleError)) throw error;
      failures.push(error);
    }
  }
  const merged = results.length > 0 ? mergeResults(results[0], ...results.slice(1)) : undefined;
  if (!merged || (failures.length > 0 && !shortfallOf(merged))) throw failures[0];
  for (const { message } of failures) note(message);
  return merged;
}
