import { exitStatus } from '../result/status.js';

/** Under `npm start` or `npx`, one Ctrl-C arrives twice: from the terminal, and forwarded by npm. */
const echoMs = 200;

/** A signal that aborts on Ctrl-C, SIGTERM or a closed terminal. A second one ends the process at once. */
export function interruptSignal(onInterrupt: () => void): AbortSignal {
  const controller = new AbortController();
  let first = 0;
  const handle = (): void => {
    if (controller.signal.aborted) {
      if (performance.now() - first > echoMs) process.exit(exitStatus.interrupted);
      return;
    }
    first = performance.now();
    onInterrupt();
    controller.abort();
  };
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, handle);
  return controller.signal;
}
