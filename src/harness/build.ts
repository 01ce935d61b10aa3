import { join } from 'node:path';
import type { Subject } from '../subject/subject.js';
import { cached, fingerprint } from '../support/cache.js';
import { type Assembly, addressWindows } from './assembly.js';
import { type Compiled, type CompileOptions, compile } from './compile.js';
import { countBlocks } from './counting.js';
import { type Architecture, dialects } from './dialects.js';
import { link } from './link.js';
import { meterStack } from './metering.js';
import type { Instrumenter, Module, Variant } from './module.js';
import { alignFunctions } from './placing.js';

export interface BuildOptions<Data = unknown> {
  variant: Variant;
  cacheRoot: string;
  instrument?: Instrumenter<Data>;
  /** Bytes by which to move all code and data from a 64-byte boundary. When it is given, functions are aligned to 16. */
  placement?: number;
  /** Modules that share a runner need different positions, from 0 to 7, to be loaded below 4 GB. */
  position?: number;
  /** Default: this machine's. */
  architecture?: Architecture;
}

const fileName = 'routine.so';

/** The routine's assembly, which every placement and the map of its code share. */
export async function compileOnce<Data>(
  subject: Subject,
  cacheRoot: string,
  options: CompileOptions<Data>,
): Promise<Compiled<Data>> {
  const key = fingerprint(subject.fingerprint, options.architecture, options.variant, options.instrument?.key);
  const { value } = await cached(cacheRoot, `compiled-${key}`, (into) => compile(subject, into, options));
  return value as Compiled<Data>;
}

/** Builds the routine with its glue, or finds that build in the cache. */
export async function buildModule<Data = undefined>(
  subject: Subject,
  options: BuildOptions<Data>,
): Promise<Module<Data>> {
  const { variant, cacheRoot, instrument, placement, position = 0 } = options;
  const architecture = options.architecture ?? (process.arch as Architecture);
  const dialect = dialects[architecture];
  const counted = variant === 'counted';
  const key = `${variant}-${fingerprint(subject.fingerprint, architecture, instrument?.key, placement, position)}`;
  const { folder, value } = await cached(cacheRoot, key, async (scratch) => {
    const { units, probeCount, data } = await compileOnce(subject, cacheRoot, { variant, architecture, instrument });
    const placed = (unit: Assembly): string => (placement === undefined ? unit.text : alignFunctions(unit));
    const { texts, blocks } = counted
      ? countBlocks(units, dialect)
      : { texts: units.map((unit) => (variant === 'metered' ? meterStack(unit, dialect) : placed(unit))), blocks: [] };
    const { pageSize } = dialect;
    const support = {
      variant,
      blockCount: blocks.length,
      probeCount,
      windows: addressWindows(units),
      placement,
      pageSize,
    };
    const undefinedSymbols = await link(subject, { texts, support, position, output: join(scratch, fileName) });
    return { variant, blocks, probeCount, undefinedSymbols, data };
  });
  return { ...value, path: join(folder, fileName) };
}
