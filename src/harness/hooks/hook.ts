import type { Hook, Subject } from '../../subject/subject.js';
import { fingerprint } from '../../support/cache.js';

/** The subject with these additions to its glue, in their order. */
export function withHooks(subject: Subject, ...parts: Partial<Hook>[]): Subject {
  const all = [subject.hook ?? {}, ...parts] as Partial<Hook>[];
  const joined = (key: Exclude<keyof Hook, 'probeCount'>): string[] => all.flatMap((part) => part[key] ?? []);
  const hook: Hook = {
    outside: joined('outside'),
    start: joined('start'),
    before: joined('before'),
    after: joined('after'),
    flags: joined('flags'),
    probeCount: Math.max(...all.map(({ probeCount = 0 }) => probeCount)),
  };
  return { ...subject, hook, fingerprint: fingerprint(subject.fingerprint, hook, subject.require, subject.callee) };
}
