/** Finds the old version of a routine, and builds it beside the new one. */
import { existsSync } from 'node:fs';
import { buildModule } from '../../harness/build.js';
import { shortName } from '../../result/revision.js';
import type { Subject } from '../../subject/subject.js';
import { LongpoleError } from '../../support/errors.js';
import { shortPath } from '../../support/files.js';
import type { Both } from '../../timing/paired-verdict.js';
import type { Routine } from '../options.js';
import { type Project, type ProjectRequest, resolveProject } from '../project.js';
import type { GateOptions } from './gate.js';
import { areIdentical, buildGrid, sectioned } from './grid.js';
import { oldBuildError, readOldSubject } from './old-subject.js';
import { checkOwnFiles, sharedFiles } from './shared.js';
import { isSameFile, pathIn, type Tree } from './tree.js';

interface Pairing extends Pick<GateOptions, 'tree' | 'shared' | 'identical'> {
  subjects: Both<Subject>;
}

/** Undefined for a routine that was added since: the old tree's longpole.yaml does not list it, nor its code define it. */
type PairingReader = (tree: Tree, routine: Routine, today: Subject, cacheRoot: string) => Promise<Pairing | undefined>;

/**
 * Fills the cache with the host's builds, and says whether the two versions have the same machine code. Once a version
 * is open this thread is pinned, and every compiler that it starts would share that one core.
 */
async function buildAhead(subjects: Both<Subject>, isTimed: boolean, cacheRoot: string): Promise<boolean> {
  const builds = [subjects.new, subjects.old].flatMap((subject) =>
    (['counted', 'timed'] as const).map((variant) => buildModule(subject, { variant, cacheRoot })),
  );
  // Opening a version that failed says which it is, and why.
  const isBuilt = (await Promise.allSettled(builds)).every(({ status }) => status === 'fulfilled');
  if (!isBuilt || !isTimed) return false;
  if (await areIdentical(subjects, cacheRoot)) return true;
  await buildGrid(subjects, cacheRoot);
  return false;
}

/** `config` is today's longpole.yaml, if one is used. `mayBeNew` is false where the old version is the accepted one. */
export function pairingReader(request: ProjectRequest, config: string | undefined, mayBeNew: boolean): PairingReader {
  let last: { path: string; project: Project } | undefined;
  /** The old tree's own longpole.yaml, with this run's flags laid over it. */
  const formerProject = async (tree: Tree): Promise<Project | undefined> => {
    const path = config && pathIn(tree, config);
    if (!path || !existsSync(path)) return undefined;
    if (last?.path !== path) {
      const project = await resolveProject('regress', { ...request, config: path, only: [], shard: undefined }).catch(
        (error: unknown) => Promise.reject(error instanceof LongpoleError ? oldBuildError(tree, error) : error),
      );
      last = { path, project };
    }
    return last.project;
  };

  return async (tree, routine, today, cacheRoot) => {
    const { name, fn } = routine.description;
    const project = await formerProject(tree);
    const former = project?.routines.find(({ description }) => description.name === name)?.description;
    const old = await readOldSubject(tree, routine.description, former, cacheRoot);
    if (!old && project && mayBeNew) return undefined;
    if (!old) {
      throw new LongpoleError(
        'usage',
        `There is nothing to compare with: the old version (${shortName(tree.label)}) has no function ${fn}. ` +
          'Give --against a version that has it. Or run `longpole regress --update`, and from then on leave out --against.',
      );
    }
    const { subject, borrowed } = old;
    checkOwnFiles(subject, tree);
    const sameConfig = config && (!project || isSameFile(pathIn(tree, config), config)) ? [config] : [];
    const shared = [...sharedFiles(subject, today, tree), ...borrowed, ...sameConfig].map(shortPath);
    const isTimed = routine.metric === 'time' && !routine.target;
    const subjects = isTimed ? { old: sectioned(subject), new: sectioned(today) } : { old: subject, new: today };
    const identical = !routine.target && (await buildAhead(subjects, isTimed, cacheRoot));
    return { tree, subjects, shared, identical };
  };
}
