import { type MessagePort, receiveMessageOnPort } from 'node:worker_threads';
import type { Subject } from '../../subject/subject.js';
import type { ErrorCode } from '../../support/errors.js';
import type { Tally } from '../../target/triage.js';
import type { Exploration, Guidance } from '../exploration.js';
import type { Routine } from '../options.js';

export interface JobOrder {
  routine: Routine & { cpu: number };
  subject: Subject;
  guidance: Guidance;
  seed: number;
  cacheRoot: string;
  /** Carries records to and from the first job, which passes on those that improve its own best. */
  records: MessagePort;
  /** Where the job keeps its evaluations so far, in memory that all jobs share. */
  evaluations: Float64Array;
}

export type ToJob = 'start' | 'stop';

export type FromJob =
  | { kind: 'ready' }
  | { kind: 'done'; exploration: Exploration; tally: Tally; reached: Uint8Array }
  | { kind: 'failed'; code: ErrorCode; message: string };

/** An early search improves thousands of times a second, so a job sends only its latest best when it next listens. */
export function sharingOver(ports: MessagePort[]): Required<Pick<Guidance, 'onImprovement' | 'immigrants'>> {
  let unsent: Uint8Array | undefined;
  return {
    onImprovement({ record }) {
      unsent = record;
    },
    immigrants() {
      if (unsent) for (const port of ports) port.postMessage(unsent);
      unsent = undefined;
      return ports.flatMap((port) => {
        let latest: Uint8Array | undefined;
        for (let next = receiveMessageOnPort(port); next; next = receiveMessageOnPort(port)) latest = next.message;
        return latest ? [latest] : [];
      });
    },
  };
}
