import type { Fact } from '../../facts/fact.js';
import { type Claim, claimsOf } from '../../facts/judge.js';
import { withSuggestions } from '../../facts/suggest.js';
import type { Survey } from '../../facts/survey.js';
import { withoutUncalled } from '../../facts/uncalled.js';
import type { Location } from '../../harness/module.js';
import type { Bound, Finding } from '../../result/schema.js';
import { toJson } from '../../space/json.js';
import { shortPath } from '../../support/files.js';
import type { Guidance } from '../exploration.js';
import { type AttackOutcome, attack } from './attack.js';
import type { Part } from './part.js';
import type { ProbedBench } from './probed.js';

const shown = ({ file, line }: Location): Location => ({ file: shortPath(file), line });

function judged(
  { space }: ProbedBench<Survey>,
  claim: Claim,
  outcome: AttackOutcome,
): { bound: Bound; findings: Finding[] } {
  const inputFor = (probe?: number): Bound['input'] => {
    const record = probe === undefined ? undefined : outcome.witness(probe);
    return record && toJson(space.shape, record);
  };
  const { bound, witness, breaches } = claim.judge(outcome.readings);
  const location = bound.location && shown(bound.location);
  const [brokenAfter] = claim.aims
    .flatMap((aim) => outcome.brokenAfter.get(aim) ?? [])
    .sort((a, b) => a.evaluations - b.evaluations);
  const kind = bound.kind.startsWith('loop') ? 'loop-bound' : 'flow-fact';
  const findings = breaches.map(
    ({ probe, ...breach }): Finding => ({ kind, ...breach, location, input: inputFor(probe) }),
  );
  return { bound: { ...bound, location, input: inputFor(witness), brokenAfter }, findings };
}

/** Attacks every flow fact on a build that has the probes they need. `records` are the inputs that went furthest. */
export async function attackFacts(
  bench: ProbedBench<Survey>,
  facts: Fact[],
  guidance: Guidance,
): Promise<Part & { records: Uint8Array[] }> {
  const { routine, context, space, objective, firstProbe, data: survey } = bench;
  const claims = claimsOf(survey, facts);
  const outcome = await attack({
    ...guidance,
    space,
    objective,
    firstProbe,
    aims: claims.flatMap(({ aims }) => aims),
    strategy: routine.strategy,
    budget: { seconds: routine.budget, evaluations: routine.evals },
    seed: context.seed,
    signal: context.signal,
    onProgress: (moment) => context.onProgress({ kind: 'searching', ...moment }),
  });
  const { listed, notes } = withoutUncalled(claims, outcome.readings);
  const verdicts = listed.map((claim) => judged(bench, claim, outcome));
  const gaps = survey.gaps.map(({ location, reason }) => `${shown(location).file}:${location.line}: ${reason}.`);
  return {
    bounds: withSuggestions(verdicts.map(({ bound }) => bound)),
    findings: [...verdicts.flatMap(({ findings }) => findings), ...(await bench.findings())],
    notes: [...gaps, ...notes, ...bench.notes()],
    evaluations: outcome.evaluations,
    seconds: outcome.seconds,
    ran: outcome.cleanRuns > 0,
    exact: outcome.exact && bench.isSure(),
    records: outcome.records,
  };
}
