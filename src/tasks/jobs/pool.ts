import { once } from 'node:events';
import { join } from 'node:path';
import { MessageChannel, type MessagePort, Worker } from 'node:worker_threads';
import { LongpoleError } from '../../support/errors.js';
import { packageRoot } from '../../support/paths.js';
import { allowedCpus, type CpuClaim, claimCpu } from '../../target/cpu.js';
import type { TaskContext } from '../context.js';
import type { Exploration, Guidance } from '../exploration.js';
import type { Workbench } from '../workbench.js';
import { mergeExplorations } from './merge.js';
import { type FromJob, type JobOrder, sharingOver, type ToJob } from './messages.js';

interface Job {
  worker: Worker;
  records: MessagePort;
}

/** Far enough apart that the jobs of one seed are not those of the next. */
const seedSpacing = 1_000_003;

async function replyOf<Kind extends FromJob['kind']>({ worker }: Job): Promise<FromJob & { kind: Kind }> {
  const [reply] = await once(worker, 'message');
  if (reply.kind === 'failed') throw new LongpoleError(reply.code, reply.message);
  return reply;
}

/**
 * Runs `explore` here and in `jobs - 1` threads, each on its own CPU with its own seed and share of the evaluations.
 * They have all ended when this returns, so the final measurement runs alone.
 */
export async function exploreTogether(
  bench: Workbench,
  guidance: Guidance,
  explore: (bench: Workbench, guidance: Guidance) => Promise<Exploration>,
): Promise<Exploration> {
  const { host, context } = bench;
  const { evals, jobs: wanted } = bench.routine;
  const available = (await allowedCpus()).length;
  if (wanted > available) {
    throw new LongpoleError(
      'usage',
      `--jobs ${wanted}: each job needs a CPU of its own, and this process may use ${available}.`,
    );
  }
  const count = Math.min(wanted, evals ?? Infinity);
  const routineOf = (job: number) => ({
    ...bench.routine,
    jobs: 1,
    evals: evals && Math.floor((evals + count - 1 - job) / count),
  });
  const evaluations = new Float64Array(new SharedArrayBuffer(8 * count));
  const claims: CpuClaim[] = [];
  const jobs: Job[] = [];
  const tell = (message: ToJob): void => {
    for (const { worker } of jobs) worker.postMessage(message);
  };
  const stop = (): void => tell('stop');

  try {
    for (let job = 1; job < count; job++) {
      const claim = await claimCpu(undefined, [host.cpu, ...claims.map(({ cpu }) => cpu)]);
      claims.push(claim);
      const { port1, port2 } = new MessageChannel();
      const workerData: JobOrder = {
        routine: { ...routineOf(job), cpu: claim.cpu },
        // A sweep searches a part of the routine's inputs.
        subject: { ...host.subject, shape: bench.space.shape },
        guidance,
        seed: context.seed + job * seedSpacing,
        cacheRoot: context.cacheRoot,
        records: port2,
        evaluations: evaluations.subarray(job),
      };
      const worker = new Worker(join(packageRoot, 'dist/tasks/jobs/worker.js'), {
        workerData,
        transferList: [port2],
        execArgv: [],
      });
      jobs.push({ worker, records: port1 });
    }
    await Promise.all(jobs.map(replyOf<'ready'>));
    tell(context.signal.aborted ? 'stop' : 'start');
    context.signal.addEventListener('abort', stop);

    const onProgress: TaskContext['onProgress'] = (event) => {
      const others = evaluations.reduce((sum, each) => sum + each);
      context.onProgress(event.kind === 'searching' ? { ...event, evaluations: event.evaluations + others } : event);
    };
    const here = { ...bench, routine: routineOf(0), context: { ...context, onProgress } };
    const replies = Promise.all(jobs.map(replyOf<'done'>));
    // Looked at only once this thread's own search is over.
    replies.catch(() => {});
    const own = await explore(here, { ...guidance, ...sharingOver(jobs.map(({ records }) => records)) });
    if (own.exact) stop();
    const others = await replies;
    for (const { tally, reached } of others) {
      host.screen.triage.absorb(tally);
      for (const [block, mark] of reached.entries()) host.screen.slots.reached[block] |= mark;
    }
    return mergeExplorations([own, ...others.map(({ exploration }) => exploration)], bench.routine);
  } finally {
    context.signal.removeEventListener('abort', stop);
    for (const { records } of jobs) records.close();
    await Promise.all(jobs.map(({ worker }) => worker.terminate()));
    for (const claim of claims) claim.release();
  }
}
