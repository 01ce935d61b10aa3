import { planFacts } from '../../facts/gather.js';
import type { Survey } from '../../facts/survey.js';
import type { Finding, RoutineResult } from '../../result/schema.js';
import { prepareStrategy } from '../../search/registry.js';
import { fromJson } from '../../space/json.js';
import { readSubject } from '../../subject/read.js';
import type { Subject } from '../../subject/subject.js';
import { LongpoleError } from '../../support/errors.js';
import { after, outset } from '../budgets.js';
import type { TaskContext } from '../context.js';
import { readGuidance } from '../input-files.js';
import type { Routine } from '../options.js';
import { attackLimitsOnTarget } from '../target/limits.js';
import { identityOf, withWorkbench } from '../workbench.js';
import { attackLimits, limitsOf, untried } from './costs.js';
import { doubted, isFault } from './faults.js';
import { attackFacts, judgeFacts, tryOnFacts } from './flow.js';
import { type Part, withShare } from './part.js';
import { type ProbedBench, withProbes } from './probed.js';

/** With no flow fact to attack, loops are only listed, and get this much of what each limit gets. */
const listingWeight = 0.1;
/** Of the inputs that went furthest on the probes, this many start the search for a limit. Each has to be timed. */
const mostStarts = 16;

function refuseGuesses({ guesses }: Subject): void {
  if (guesses.length === 0) return;
  throw new LongpoleError(
    'input',
    `A bound can be judged only on the real lengths of the inputs, and these were guessed:\n  ${guesses.join('\n  ')}\n` +
      'Give those options with your own limits.',
  );
}

/** Each search meets the same faults. */
function withoutRepeats(findings: Finding[]): Finding[] {
  const firsts = new Map<string, Finding>();
  for (const finding of findings) {
    const key = JSON.stringify([finding.kind, finding.location, isFault(finding) || finding.message]);
    if (!firsts.has(key)) firsts.set(key, finding);
  }
  return [...firsts.values()];
}

function answerOf(parts: Part[]): Omit<RoutineResult, 'name'> {
  const notes = [...new Set(parts.flatMap((part) => part.notes))];
  const error = parts.find((part) => part.error)?.error;
  const ran = parts.some((part) => part.ran);
  if (!ran)
    notes.push('No input ran cleanly, so no bound was put to the test. Check the inputs, --setup and --require.');
  const findings = withoutRepeats(parts.flatMap((part) => part.findings));
  const faults = findings.filter(isFault);
  const bounds = parts.flatMap((part) => part.bounds).map((bound) => doubted(bound, faults));
  if (ran && faults.length > 0) {
    notes.push(
      'Inputs that fault are not counted, and may break bounds that stand here. Mend the faults and run again.',
    );
  }
  const undecided = !ran || bounds.some(({ status }) => status === 'undecided' || status === 'unchecked');
  return {
    ...parts.reduce(after, outset),
    bounds,
    findings,
    ...(ran && faults.length === 0 && parts.every((part) => part.exact) && { exact: true }),
    ...(notes.length > 0 && { notes }),
    ...(undecided && { undecided }),
    ...(error && { error }),
  };
}

/** Does an input break a static bound? Flow facts, time and stack each get a search, and share the budget. */
export async function boundsRoutine(routine: Routine, context: TaskContext): Promise<RoutineResult> {
  prepareStrategy(routine.strategy);
  context.onProgress({ kind: 'building' });
  const subject = await readSubject(routine.description, context.cacheRoot);
  refuseGuesses(subject);
  const { facts: files = [], loops = {}, recursion = {} } = routine;
  const { instrument, gather } = await planFacts(subject, files, { loops, recursion });
  const groups = limitsOf(routine);

  const { flow, guidance, share } = await withProbes(routine, context, { subject, instrument }, async (bench) => {
    const facts = await gather(bench.data);
    const weight = facts.some(({ kind }) => kind !== 'unchecked') ? 1 : listingWeight;
    const guidance = await readGuidance(bench);
    const own = withShare(routine, weight / (weight + groups.length));
    const flow = await attackFacts({ ...bench, routine: own }, facts, guidance);
    return { flow, guidance, share: 1 / (weight + groups.length) };
  });
  const parts: Part[] = [];
  const starts = [...(guidance.starts ?? []), ...flow.outcome.records.slice(-mostStarts)];
  for (const { metric, limits } of groups) {
    const own = withShare({ ...routine, metric, goal: 'worst' }, share);
    const from = { ...guidance, starts };
    if (context.signal.aborted || parts.some(({ error }) => error)) parts.push(untried(limits));
    else if (routine.target) parts.push(await attackLimitsOnTarget(own, context, subject, limits, from));
    else parts.push(await withWorkbench(own, context, (bench) => attackLimits(bench, limits, from), { subject }));
  }
  // The worst input for a limit often runs some loop longer than any that the search of the facts met.
  const worst = parts
    .flatMap(({ bounds }) => bounds)
    .flatMap(({ input }) => (input ? [fromJson(subject.shape, input)] : []));
  const recheck = (bench: ProbedBench<Survey>) => tryOnFacts(bench, flow, worst, parts.reduce(after, flow.outcome));
  const isRechecked = worst.length > 0 && !context.signal.aborted;
  const checked = isRechecked ? await withProbes(routine, context, { subject, instrument }, recheck) : flow;
  return {
    ...identityOf({ subject }),
    strategy: routine.strategy.name,
    ...answerOf([judgeFacts(subject.shape, checked), ...parts]),
    ...(context.signal.aborted && { interrupted: true }),
  };
}
