import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Finding, RoutineResult } from '../../result/schema.js';
import { Random } from '../../space/random.js';
import { Space } from '../../space/space.js';
import { LongpoleError } from '../../support/errors.js';
import { loadAddon, Status } from '../../target/addon.js';
import { claimCpu } from '../../target/cpu.js';
import { nativeFolder } from '../../target/native-build.js';
import type { TaskContext } from '../../tasks/context.js';
import { type FaultSource, findingsOf } from '../../tasks/findings.js';
import { begin, prepareNative } from '../../tasks/run.js';
import { describeClock } from '../../timing/clock.js';
import { Sampler } from '../../timing/sampler.js';
import { type Inputs, shapeOf } from '../inputs.js';
import { type ResultFor, resultFor, type Settings, settingsOf } from '../request.js';
import { savedOf } from '../values.js';
import type { Callee, FunctionFault } from './protocol.js';
import type { SearchFunctionRequest } from './request.js';
import { FunctionRunner } from './runner.js';

interface MetFault {
  fault: FunctionFault;
  record: Uint8Array;
  occurrences: number;
}

/** A function that is loaded and ready to be timed. */
export interface FunctionBench {
  routine: Settings;
  context: TaskContext;
  space: Space;
  runner: FunctionRunner;
  sampler: Sampler;
  /** Each distinct fault so far, on the input that first met it. */
  faults: Map<string, MetFault>;
  /** The last fault met. */
  latest?: MetFault;
  /** Aborts at the first hang. */
  hung: AbortSignal;
}

/** A message often quotes the input, so only the place and the error's name tell two faults apart. */
const keyOf = ({ kind, location, message }: FunctionFault): string =>
  `${kind} ${location?.file}:${location?.line} ${/^It threw \w*Error/.exec(message) ?? ''}`;

export function functionFindings(bench: FunctionBench, shrinking: boolean): Promise<Finding[]> {
  const source: FaultSource<MetFault> = {
    faults: bench.faults.values(),
    identify: async ({ fault }) => ({ key: keyOf(fault), location: fault.location }),
    describe: async ({ fault, record }) => ({ ...fault, input: savedOf(bench.space.shape, record) }),
    async meet({ fault }, record) {
      // Each try of a fault that is not a throw would cost a new worker.
      if (fault.kind !== 'crash' && fault.kind !== 'assertion') return undefined;
      const [ticks] = await callEach(bench, record, bench.context.signal);
      const { latest } = bench;
      return Number.isNaN(ticks) && latest && keyOf(latest.fault) === keyOf(fault) ? latest : undefined;
    },
  };
  return findingsOf(bench, source, shrinking);
}

/** Calls the function once on each record, and gives the ticks, or NaN for a fault. Fewer come back after `signal`. */
export async function callEach(
  { runner, space }: FunctionBench,
  records: Uint8Array,
  signal: AbortSignal,
): Promise<number[]> {
  const { slots, capacity } = runner;
  const ticks: number[] = [];
  for (let at = 0; at < records.length && !signal.aborted; at += capacity * space.stride) {
    const part = records.subarray(at, at + capacity * space.stride);
    const count = part.length / space.stride;
    slots.records.set(part);
    slots.focus.fill(0, 0, count);
    for (let slot = 0; slot < count; slot++) slots.record[slot] = slot;
    let next = 0;
    while (next < count && !signal.aborted) next = await runner.run(next, count, { signal });
    for (let slot = 0; slot < next; slot++)
      ticks.push(slots.status[slot] === Status.Ok ? slots.cost[slot] : Number.NaN);
  }
  return ticks;
}

function calleeOf(fn: unknown, module: string | URL | undefined, cwd: string): Callee {
  const url = module && String(/^file:/.test(String(module)) ? module : pathToFileURL(resolve(cwd, String(module))));
  if (typeof fn === 'function') return { module: url, text: String(fn) };
  if (typeof fn === 'string' && url) return { module: url, exportName: fn };
  throw new LongpoleError('usage', 'Give fn: a function, or the name of one together with the module that exports it.');
}

type Answer = Omit<RoutineResult, 'name'>;

export async function withFunction<I extends Inputs>(
  command: string,
  { name, inputs, module, fn, cwd = '.', out, ...request }: SearchFunctionRequest<I>,
  use: (bench: FunctionBench) => Promise<Answer>,
): Promise<ResultFor<I>> {
  const callee = calleeOf(fn, module, cwd);
  const space = new Space(shapeOf(inputs));
  const routine = settingsOf<I>(request, space);
  const [result, context] = await begin(command, routine.seed, { ...request, cwd, out });
  const finish = (answer: Answer): ResultFor<I> =>
    resultFor(
      result,
      { name: name ?? (typeof fn === 'string' ? fn : fn.name || 'fn'), goal: routine.goal, ...answer },
      context.signal,
    );
  context.onProgress({ kind: 'building' });
  await prepareNative(context);
  if (context.signal.aborted) return finish({ evaluations: 0, seconds: 0, findings: [] });

  const claim = await claimCpu(routine.cpu);
  const faults: FunctionBench['faults'] = new Map();
  const hang = new AbortController();
  const runner = new FunctionRunner({
    callee,
    shape: space.shape,
    cpu: claim.cpu,
    nativeFolder: await nativeFolder(),
    cacheRoot: context.cacheRoot,
    timeout: routine.callTimeout,
    ticksPerSecond: (await loadAddon()).Stopwatch.ticksPerSecond(),
    onFault(fault, record) {
      bench.latest = { fault, record: record.slice(), occurrences: 0 };
      const met = faults.get(keyOf(fault)) ?? bench.latest;
      met.occurrences++;
      faults.set(keyOf(fault), met);
      if (fault.kind === 'hang') hang.abort();
    },
  });
  let bench: FunctionBench;
  try {
    await runner.run(0, 0, context);
    if (context.signal.aborted) return finish({ evaluations: 0, seconds: 0, findings: [] });
    const sampler = await Sampler.calibrated(runner, new Random(context.seed));
    const compiler = `Node.js ${process.versions.node}`;
    context.recordEnvironment({ pinnedTo: claim.cpu, clock: describeClock(sampler), compiler });
    bench = { routine, context, space, runner, sampler, faults, hung: hang.signal };
    return finish({ compiler, ...(await use(bench)) });
  } finally {
    await runner.restart();
    claim.release();
  }
}
