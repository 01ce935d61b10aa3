import type { Fact } from '../../facts/fact.js';
import { type Claim, claimsOf } from '../../facts/judge.js';
import { withSuggestions } from '../../facts/suggest.js';
import type { Survey } from '../../facts/survey.js';
import { withoutUncalled } from '../../facts/uncalled.js';
import type { Location } from '../../harness/module.js';
import type { Bound, Finding } from '../../result/schema.js';
import type { Moment } from '../../search/gateway.js';
import { toJson } from '../../space/json.js';
import type { InputShape } from '../../space/shape.js';
import { shortPath } from '../../support/files.js';
import type { Guidance } from '../exploration.js';
import { type AttackOptions, type AttackOutcome, attack, withInputs } from './attack.js';
import type { Part } from './part.js';
import type { ProbedBench } from './probed.js';

const shown = ({ file, line }: Location): Location => ({ file: shortPath(file), line });

function judged(shape: InputShape, claim: Claim, outcome: AttackOutcome): { bound: Bound; findings: Finding[] } {
  const inputFor = (probe?: number): Bound['input'] => {
    const record = probe === undefined ? undefined : outcome.witness(probe);
    return record && toJson(shape, record);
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

/** A search for inputs that break flow facts, before they are judged. Its findings are the faults that it met. */
interface FactSearch extends Pick<Part, 'findings' | 'notes' | 'exact'> {
  claims: Claim[];
  outcome: AttackOutcome;
}

function optionsFor(
  { routine, context, space, objective, firstProbe }: ProbedBench<Survey>,
  claims: Claim[],
): AttackOptions {
  return {
    space,
    objective,
    firstProbe,
    aims: claims.flatMap(({ aims }) => aims),
    strategy: routine.strategy,
    budget: { seconds: routine.budget, evaluations: routine.evals },
    seed: context.seed,
    signal: context.signal,
    onProgress: (moment) => context.onProgress({ kind: 'searching', ...moment }),
  };
}

/** Attacks every flow fact on a build that has the probes they need. */
export async function attackFacts(bench: ProbedBench<Survey>, facts: Fact[], guidance: Guidance): Promise<FactSearch> {
  const claims = claimsOf(bench.data, facts);
  const outcome = await attack({ ...guidance, ...optionsFor(bench, claims) });
  const gaps = bench.data.gaps.map(({ location, reason }) => `${shown(location).file}:${location.line}: ${reason}.`);
  const findings = await bench.findings();
  return { claims, outcome, findings, notes: [...gaps, ...bench.notes()], exact: outcome.exact && bench.isSure() };
}

/** Holds the facts against inputs that other searches had found by `now`. */
export async function tryOnFacts(
  bench: ProbedBench<Survey>,
  search: FactSearch,
  records: Uint8Array[],
  now: Moment,
): Promise<FactSearch> {
  const outcome = await withInputs(search.outcome, optionsFor(bench, search.claims), records, now);
  return { ...search, outcome, notes: [...search.notes, ...bench.notes()] };
}

export function judgeFacts(shape: InputShape, { claims, outcome, findings, notes, exact }: FactSearch): Part {
  const { listed, notes: unlisted } = withoutUncalled(claims, outcome.readings);
  const verdicts = listed.map((claim) => judged(shape, claim, outcome));
  return {
    bounds: withSuggestions(verdicts.map(({ bound }) => bound)),
    findings: [...verdicts.flatMap((verdict) => verdict.findings), ...findings],
    notes: [...unlisted, ...notes],
    evaluations: outcome.evaluations,
    seconds: outcome.seconds,
    ran: outcome.cleanRuns > 0,
    exact,
  };
}
