import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { acceptancesOf, entryPath, readEntry } from '../../result/store.js';
import { prepareStrategy } from '../../search/registry.js';
import type { Description } from '../../subject/description.js';
import { readSubject } from '../../subject/read.js';
import type { Subject } from '../../subject/subject.js';
import { LongpoleError } from '../../support/errors.js';
import { shortPath } from '../../support/files.js';
import type { Task, TaskContext } from '../context.js';
import { readGuidance } from '../input-files.js';
import type { Routine } from '../options.js';
import { type Project, type ProjectRequest, resolveProject } from '../project.js';
import { identityOf } from '../workbench.js';
import { accept, committedRevision, survey } from './accept.js';
import { acceptedTree, treeAgainst } from './baseline.js';
import { type Gated, type GateOptions, gate } from './gate.js';
import { fitStored } from './inputs.js';
import { oldBuildError, readOldSubject, sharedSourceNotes } from './old-subject.js';
import { pathIn, type Tree } from './tree.js';
import { type Version, withVersion } from './version.js';

export interface RegressOptions {
  /** A git revision, or a folder with the same relative paths. Default: the revision in the store. */
  against?: string;
  /** Accepts the present commit. With `against`, only if it passes. */
  update?: boolean;
}

const defaultStore = 'longpole-store';

/** Looks up routines in the old tree's own longpole.yaml, with this run's flags laid over it. */
function formerDescriptions(request: ProjectRequest): (tree: Tree, name: string) => Promise<Description | undefined> {
  const cwd = resolve(request.cwd ?? '.');
  let last: { config: string; project: Project | undefined } | undefined;
  return async (tree, name) => {
    const config = pathIn(tree, resolve(cwd, request.config ?? 'longpole.yaml'));
    if ([request.sources ?? []].flat().length > 0 || !existsSync(config)) return undefined;
    if (last?.config !== config)
      last = { config, project: await resolveProject('regress', { ...request, config, only: [], shard: undefined }) };
    return last.project?.routines.find(({ description }) => description.name === name)?.description;
  };
}

async function gateAgainst(newer: Version, oldSubject: Subject, options: GateOptions): Promise<Gated> {
  const { routine, context, bench } = newer;
  let isBuilt = false;
  try {
    return await withVersion({ ...routine, cpu: bench?.host.cpu }, context, oldSubject, (old) => {
      isBuilt = true;
      return gate({ old, new: newer }, options);
    });
  } catch (error) {
    throw !isBuilt && error instanceof LongpoleError ? oldBuildError(options.tree, error) : error;
  }
}

/** Half a comparison says nothing, so a routine that is interrupted reports only how far it got. */
function interruptible(task: Task): Task {
  return async (routine, context) => {
    const reached = { evaluations: 0, seconds: 0 };
    const onProgress: TaskContext['onProgress'] = (event) => {
      if (event.kind === 'searching')
        Object.assign(reached, { evaluations: event.evaluations, seconds: event.seconds });
      context.onProgress(event);
    };
    try {
      return await task(routine, { ...context, onProgress });
    } catch (error) {
      if (!context.signal.aborted) throw error;
      const notes = ['There is no verdict, and the store was left as it was.'];
      return { name: routine.description.name, ...reached, findings: [], notes, interrupted: true };
    }
  };
}

/** Did the worst case get slower? */
export async function regressTask(request: ProjectRequest, { against, update = false }: RegressOptions): Promise<Task> {
  // The chance of a false alarm is shared by the whole project, however it is split among machines.
  const routines = (await resolveProject('regress', { ...request, shard: undefined })).routines.length;
  const formerOf = formerDescriptions(request);

  return interruptible(async (given, context) => {
    const routine: Routine = { ...given, goal: 'worst' };
    const { description, store = join(description.cwd, defaultStore) } = routine;
    const { cacheRoot } = context;
    prepareStrategy(routine.strategy);
    const entry = await readEntry(store, description.name);
    context.onProgress({ kind: 'building' });
    const subject = await readSubject(description, cacheRoot);
    const revision = update ? await committedRevision(subject) : null;
    let tree: Tree | undefined;
    if (against !== undefined) tree = await treeAgainst(description, against, resolve(request.cwd ?? '.'), cacheRoot);
    else if (!update) tree = await acceptedTree(description, entry, store, cacheRoot);
    const oldSubject =
      tree && (await readOldSubject(tree, description, await formerOf(tree, description.name), cacheRoot));

    return withVersion(routine, context, subject, async (version) => {
      const file = shortPath(entryPath(store, description.name));
      const { fitting, notes } = fitStored(
        subject.shape,
        entry?.inputs ?? [],
        ({ target }) => target === description.mcu,
        file,
      );
      const guidance = await readGuidance(version);
      const stored = fitting.map(({ record }) => record);
      const gated =
        tree && oldSubject
          ? await gateAgainst(version, oldSubject, { tree, stored, guidance, routines })
          : await survey(version, fitting, guidance);
      const { answer } = gated;
      const passed = answer.verdict !== 'regressed' && answer.verdict !== 'undecided' && answer.best !== null;
      const accepted = update && passed ? await accept(version, gated, { store, revision, entry, fitting }) : undefined;
      if (update && !passed) notes.push('The store was left as it was.');
      notes.push(...(oldSubject ? sharedSourceNotes(oldSubject, subject) : []), ...(answer.notes ?? []));
      return {
        ...identityOf(version),
        goal: 'worst',
        metric: routine.metric,
        ...answer,
        accepted,
        acceptances: acceptancesOf(entry, routine.metric, description.mcu),
        notes: notes.length > 0 ? notes : undefined,
      };
    });
  });
}
