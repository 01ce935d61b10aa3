import { LongpoleError } from '../support/errors.js';
import type { Result } from './schema.js';

type Shards = NonNullable<Result['shards']>;

/** The shards that these results hold together, if any is one. */
export function mergeShards(results: Result[]): Shards | undefined {
  const all = results.flatMap(({ shards }) => shards ?? []);
  if (all.length === 0) return undefined;
  const [{ count }] = all;
  const refuse = (cause: string) => new LongpoleError('usage', `${cause} Give the results of one run, each once.`);
  const other = all.find((shards) => shards.count !== count);
  if (other) throw refuse(`Some results are shards of ${count}, and some of ${other.count}.`);
  const present = all.flatMap((shards) => shards.present).sort((a, b) => a - b);
  const twice = present.find((index, position) => index === present[position - 1]);
  if (twice) throw refuse(`Shard ${twice}/${count} is given twice.`);
  return { count, present, pending: all.reduce((sum, { pending }) => sum + pending, 0) };
}

const mostNamed = 20;

/** What a sharded result lacks, in a sentence; undefined when it is whole. */
export function shortfallOf({ shards }: Result): string | undefined {
  if (!shards) return undefined;
  const { count, present, pending } = shards;
  const missing: string[] = [];
  for (let index = 1; index <= count && missing.length < mostNamed; index++) {
    if (!present.includes(index)) missing.push(`${index}/${count}`);
  }
  if (count - present.length > mostNamed) missing.push(`${count - present.length - mostNamed} more`);
  const parts = [
    ...(missing.length > 0 ? [`no result for shard ${missing.join(', ')}`] : []),
    ...(pending > 0 ? [`a shard ended with ${pending} of its routines still to run`] : []),
  ];
  return parts.length > 0 ? `The run is incomplete: ${parts.join('; ')}.` : undefined;
}
