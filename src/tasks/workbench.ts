import type { Instrumenter } from '../harness/module.js';
import type { RoutineResult } from '../result/schema.js';
import { Random } from '../space/random.js';
import { Space } from '../space/space.js';
import { readSubject } from '../subject/read.js';
import type { Subject } from '../subject/subject.js';
import { Status } from '../target/addon.js';
import { Host } from '../target/host.js';
import type { Sampler } from '../timing/sampler.js';
import type { TaskContext } from './context.js';
import type { Routine } from './options.js';

/** A routine that is built and ready to run on this machine. */
export interface Workbench<Data = unknown> {
  routine: Routine;
  context: TaskContext;
  space: Space;
  host: Host<Data>;
  /** Calibrates the clock on first use, and records it in the environment. */
  sampler(): Promise<Sampler>;
}

export interface WorkbenchOptions<Data> {
  /** Default: read from the routine's description. */
  subject?: Subject;
  instrument?: Instrumenter<Data>;
  /** Default: when the metric is stack or heap. */
  metered?: boolean;
}

/** A random input that is quick and clean. The user did not ask about these, so their faults are not logged. */
async function drawDecoy({ counted, options }: Host, space: Space, seed: number): Promise<Uint8Array | undefined> {
  const [random, record] = [new Random(seed + 2), new Uint8Array(space.stride)];
  for (let draws = 0; draws < 8; draws++) {
    space.drawUniform(record, 0, random);
    const status = await counted.runOne(record, { stepLimit: 1e6, cutPromptly: true, signal: options.signal });
    if (status === Status.Ok) return record;
    if (status === Status.TimedOut) break;
  }
  return undefined;
}

export async function withWorkbench<Value, Data = undefined>(
  routine: Routine,
  context: TaskContext,
  use: (bench: Workbench<Data>) => Promise<Value>,
  options: WorkbenchOptions<Data> = {},
): Promise<Value> {
  const { cacheRoot, signal } = context;
  const { clock, cpu, callTimeout, metric } = routine;
  const { instrument, metered = metric === 'stack' || metric === 'heap' } = options;
  context.onProgress({ kind: 'building' });
  const subject = options.subject ?? (await readSubject(routine.description, cacheRoot));
  return Host.use(subject, { cacheRoot, clock, cpu, callTimeout, metered, instrument, signal }, (host) => {
    const space = new Space(subject.shape);
    // Statistics take a while to load, and the first evaluation does not need them.
    const calibrate = async (): Promise<Sampler> => {
      const [{ Sampler }, { describeClock }] = await Promise.all([
        import('../timing/sampler.js'),
        import('../timing/clock.js'),
      ]);
      const sampler = await Sampler.calibrated(
        host.timed,
        new Random(context.seed),
        await drawDecoy(host, space, context.seed),
      );
      context.recordEnvironment({ pinnedTo: host.cpu, clock: describeClock(sampler) });
      return sampler;
    };
    let calibrated: Promise<Sampler> | undefined;
    return use({
      routine,
      context,
      space,
      host,
      sampler: () => (calibrated ??= calibrate()),
    });
  });
}

/** After Ctrl-C, there is still until this signal to measure what was found. */
export const lastWord = (): AbortSignal => AbortSignal.timeout(1500);

/** An interrupted bench, working again for that moment. */
export function withLastWord<Data>(bench: Workbench<Data>): Workbench<Data> {
  const signal = lastWord();
  bench.host.screen.interruptOn(signal);
  return { ...bench, context: { ...bench.context, signal } };
}

/** The part of a result that says which routine ran, and how it was built. */
export function identityOf({
  subject,
}: Pick<Host, 'subject'>): Pick<RoutineResult, 'name' | 'location' | 'compiler' | 'flags' | 'guesses'> {
  const { name, location, compilerVersion, sources, guesses } = subject;
  return { name, location, compiler: compilerVersion, flags: sources[0].flags, ...(guesses.length > 0 && { guesses }) };
}
