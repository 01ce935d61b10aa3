import { arithmeticFault, failOnUndefined } from '../../harness/hooks/arithmetic.js';
import { withPostcondition } from '../../harness/hooks/condition.js';
import { withHooks } from '../../harness/hooks/hook.js';
import { unseenMemory } from '../../harness/hooks/old-memory.js';
import { errorScorer } from '../../objectives/coverage.js';
import { Ledger } from '../../objectives/ledger.js';
import type { Finding, RoutineResult } from '../../result/schema.js';
import { prepareStrategy } from '../../search/registry.js';
import { toJson } from '../../space/json.js';
import { readSubject } from '../../subject/read.js';
import { LongpoleError } from '../../support/errors.js';
import { shortPath } from '../../support/files.js';
import { locationOf } from '../../target/fault-log.js';
import type { TaskContext } from '../context.js';
import type { Guidance } from '../exploration.js';
import { faultFindings, faultNotes } from '../findings.js';
import { readGuidance } from '../input-files.js';
import type { Routine } from '../options.js';
import { identityOf } from '../workbench.js';
import { Campaign } from './campaign.js';
import { effortOf, type GoalBench, meetCondition, unmetPrecondition, withTargets, witnessOf } from './quest.js';
import { type Specification, specificationOf } from './specification.js';

/** Once it has found an error, a hunt ends when this share of the budget has brought no other. */
const patience = 0.2;

export async function withSpecification<Value>(
  routine: Routine,
  context: TaskContext,
  use: (bench: GoalBench, specification: Specification) => Promise<Value>,
): Promise<Value> {
  const read = await readSubject(routine.description, context.cacheRoot);
  const specification = await specificationOf(read, routine.ensure);
  const { require, ensure } = specification;
  if (routine.satisfy && !ensure)
    throw new LongpoleError('usage', '--satisfy needs the condition to meet. Give it with --ensure.');
  const plain = { ...read, require };
  const hooked = ensure
    ? await withPostcondition(plain, ensure, routine.satisfy === true)
    : withHooks(plain, failOnUndefined);
  const criterion = ensure ? 'guidance' : 'errors';
  return withTargets(routine, context, { plain, hooked, criterion }, (bench) => use(bench, specification));
}

/** Aims at every branch, index, divisor and signed operation, and leaves alone the lines that have already failed. */
export function huntErrors(bench: GoalBench, guidance: Guidance, endsAtFault: boolean): Promise<Campaign> {
  const { host, routine, survey } = bench;
  const { log } = host.screen.triage;
  const ledger = new Ledger(host, survey.targets);
  let latest = { errors: 0, evaluations: 0, seconds: 0 };
  const isEnough = async ({ evaluations, seconds }: Campaign): Promise<boolean> => {
    for (const entry of log.entries.slice(latest.errors)) {
      const { file, line } = (await locationOf(entry, host.subject.sources[0].cwd)) ?? {};
      for (const [probe, target] of survey.targets.entries())
        if (target?.risk && target.risk.file === file && target.risk.line === line) ledger.drop(probe);
      latest = { errors: latest.errors + 1, evaluations, seconds };
    }
    const isIdle =
      evaluations - latest.evaluations > patience * (routine.evals ?? Infinity) ||
      seconds - latest.seconds > patience * (routine.budget ?? Infinity);
    return latest.errors > 0 && isIdle;
  };
  const progress = () => ({ value: log.entries.length, unit: 'errors' });
  const score = errorScorer(ledger, endsAtFault);
  return Campaign.run(bench, ledger, { score, progress, isEnough: endsAtFault ? undefined : isEnough }, guidance);
}

/** The glue's own checks fail as assertions do. */
function reworded(finding: Finding): Finding {
  if (finding.message.includes(unseenMemory)) {
    throw new LongpoleError(
      'usage',
      'old() in --ensure takes an element of memory that is neither an input nor a named array, such as a block from ' +
        'malloc. Describe it with --input, or copy it in --setup and compare with the copy.',
    );
  }
  const fault = arithmeticFault(finding.message);
  if (fault === undefined) return finding;
  return {
    ...finding,
    kind: fault.endsWith('by zero') ? 'crash' : 'overflow',
    message: `Undefined arithmetic: ${fault}.`,
  };
}

export async function errorFindings(bench: GoalBench): Promise<Finding[]> {
  return (await faultFindings(bench, true)).map(reworded);
}

/** Which input breaks the specification? */
export async function falsifyRoutine(routine: Routine, context: TaskContext): Promise<RoutineResult> {
  prepareStrategy(routine.strategy);
  return withSpecification(routine, context, async (bench, specification) => {
    const { host, space } = bench;
    const { ensure, require } = specification;
    const guidance = await readGuidance(bench);
    const campaign = await (ensure ? meetCondition(bench, guidance) : huntErrors(bench, guidance, false));
    const record = ensure ? await witnessOf(bench, campaign) : undefined;
    const input = record && toJson(space.shape, record);
    const findings = await errorFindings(bench);
    if (input && !routine.satisfy) {
      const { file, line } = host.subject.location;
      const message = `This does not hold after the call: ${ensure}`;
      findings.unshift({ kind: 'counterexample', message, location: { file: shortPath(file), line }, input });
    }
    const undecided = !campaign.best && findings.length === 0 && !context.signal.aborted;
    const notes = [...bench.notes, ...faultNotes(host)];
    if (undecided && require) notes.push(unmetPrecondition);
    return {
      ...identityOf(host),
      ...effortOf(bench, campaign),
      specification,
      ...(routine.satisfy && { solution: input ?? null }),
      ...(input && { foundAfter: campaign.best?.foundAfter }),
      findings,
      ...(notes.length > 0 && { notes }),
      ...(undecided && { undecided }),
    };
  });
}
