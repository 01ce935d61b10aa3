import { isDeepStrictEqual } from 'node:util';
import type { Result } from './schema.js';
import { mergeShards } from './shards.js';

/** One result with the routines of all. Each keeps its own seed and environment where they differ from the first's. */
export function mergeResults(first: Result, ...others: Result[]): Result {
  const added = others.flatMap(({ routines, seed, environment }) =>
    routines.map((routine) => ({
      ...(seed === first.seed ? {} : { seed }),
      ...(isDeepStrictEqual(environment, first.environment) ? {} : { environment }),
      ...routine,
    })),
  );
  const shards = mergeShards([first, ...others]);
  return {
    ...first,
    ...(shards && { shards }),
    command: others.every(({ command }) => command === first.command) ? first.command : 'report',
    routines: [...first.routines, ...added],
    ...(others.some(({ interrupted }) => interrupted) && { interrupted: true }),
  };
}
