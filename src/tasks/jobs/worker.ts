/** One of the further jobs of `--jobs`: a thread with its own CPU, runners and search. */
import { once } from 'node:events';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { LongpoleError } from '../../support/errors.js';
import { loadAddon } from '../../target/addon.js';
import type { TaskContext } from '../context.js';
import { explore } from '../explore.js';
import { withWorkbench } from '../workbench.js';
import { type FromJob, type JobOrder, sharingOver, type ToJob } from './messages.js';

const { routine, subject, guidance, seed, cacheRoot, records, evaluations } = workerData as JobOrder;
const parent = parentPort as MessagePort;
const send = (message: FromJob): void => parent.postMessage(message);

const stop = new AbortController();
const started = once(parent, 'message');
parent.on('message', (message: ToJob) => message === 'stop' && stop.abort());
const context: TaskContext = {
  seed,
  cacheRoot,
  signal: stop.signal,
  onProgress(event) {
    if (event.kind === 'searching') evaluations[0] = event.evaluations;
  },
  recordEnvironment() {},
};

try {
  // A thread starts out confined to the CPU of the one that made it.
  (await loadAddon()).pinThread([routine.cpu]);
  const outcome = await withWorkbench(
    routine,
    context,
    async (bench) => {
      send({ kind: 'ready' });
      await started;
      const exploration = await explore(bench, { ...guidance, ...sharingOver([records]) });
      const { triage, slots } = bench.host.screen;
      return { exploration, tally: triage.tally, reached: slots.reached.slice() };
    },
    { subject },
  );
  send({ kind: 'done', ...outcome });
} catch (error) {
  if (!(error instanceof LongpoleError)) throw error;
  send({ kind: 'failed', code: error.code, message: error.message });
}
