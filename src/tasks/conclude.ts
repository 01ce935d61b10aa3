import type { MeasuredCase, RoutineResult } from '../result/schema.js';
import { toJson } from '../space/json.js';
import { FaultKind } from '../target/addon.js';
import { type Case, examine, finalistsOf, timeCases, winnerAmong } from './cases.js';
import { drawOnHost } from './draws.js';
import { explain } from './explain/explain.js';
import { simplify } from './explain/simplify.js';
import type { Exploration } from './exploration.js';
import { faultFindings, faultNotes } from './findings.js';
import { type Workbench, withLastWord } from './workbench.js';

type Conclusion = Pick<RoutineResult, 'best' | 'typical' | 'findings' | 'notes' | 'explanation' | 'unreached'> & {
  /** The other cases that were timed beside the winner. */
  alongside?: MeasuredCase[];
};

interface Extras {
  /** Simplify the winner and explain it. Only for a search on the routine's metric, which is all that stays the same. */
  explained?: boolean;
  /** Cases to time beside the winner. */
  others?: Case[];
}

const seconds = { ranking: 0.6, timeMetric: 0.8, otherMetric: 0.2, interrupted: 0.15 };

async function measureWinner(
  bench: Workbench,
  { candidates, evaluations, seconds: elapsed }: Exploration,
  { explained, others = [] }: Extras,
  hurried: boolean,
): Promise<Omit<Conclusion, 'findings'>> {
  const { routine, context } = bench;
  const draws = await drawOnHost(bench);
  const finalists = await finalistsOf(bench, candidates);
  const drawn = draws.typical && (await examine(bench, draws.typical));
  const usual = typeof drawn === 'object' ? drawn : undefined;
  // An input with no pattern defeats the branch predictor, so the typical one may be the slowest of all.
  if (routine.metric === 'time' && usual && finalists.every(({ record }) => Buffer.compare(record, usual.record) !== 0))
    finalists.push({ record: usual.record, found: usual, foundAfter: { evaluations, seconds: elapsed } });
  const notes: string[] = [];
  // A missing symbol is no fault of the inputs.
  const isLinked = bench.host.screen.triage.log.entries.every(({ fault }) => fault.kind !== FaultKind.UndefinedSymbol);
  if (draws.faultShare > 0.5 && isLinked) {
    notes.push(
      `${Math.round(draws.faultShare * 100)}% of random inputs fault, so the inputs are probably described too widely. ` +
        'Narrow them with --input or --require, or prepare state with --setup.',
    );
  }
  if (finalists.length === 0) return { best: null, notes };

  const { found, foundAfter } = await winnerAmong(bench, finalists, hurried ? seconds.interrupted : seconds.ranking);
  const { winner, simplification } = explained && !hurried ? await simplify(bench, found) : { winner: found };
  const duration = hurried ? seconds.interrupted : routine.metric === 'time' ? seconds.timeMetric : seconds.otherMetric;
  const timed = await timeCases(bench, [winner, ...others, ...(usual ? [usual] : [])], {
    seconds: duration,
    signal: context.signal,
  });
  const [best, ...rest] = timed.map(({ rank: _, ...measured }) => measured);
  const { explanation, unreached } =
    explained && !hurried ? await explain(bench, winner, usual, best.states?.warm) : {};
  return {
    best: { ...best, foundAfter },
    typical: rest[others.length],
    ...(explanation && { explanation: { ...explanation, simplification }, unreached }),
    ...(others.length > 0 && { alongside: rest.slice(0, others.length) }),
    notes,
  };
}

/** Turns what a search found into what is reported: the winner, measured afresh, and the faults. */
export async function conclude(bench: Workbench, exploration: Exploration, extras: Extras = {}): Promise<Conclusion> {
  const { host, context, space } = bench;
  context.onProgress({ kind: 'measuring' });
  let conclusion = context.signal.aborted ? undefined : await measureWinner(bench, exploration, extras, false);
  if (context.signal.aborted && !conclusion?.best?.cycles) {
    const hurried = withLastWord(bench);
    conclusion = await measureWinner(hurried, exploration, extras, true);
    const [first] = exploration.candidates;
    if (!conclusion.best && first && hurried.context.signal.aborted)
      conclusion.best = { input: toJson(space.shape, first.record), foundAfter: first.foundAfter };
  }
  const findings = await faultFindings(bench, true);
  const notes = [...(conclusion?.notes ?? []), ...faultNotes(host)];
  if (!conclusion?.best && findings.length === 0 && bench.routine.description.require && !context.signal.aborted) {
    notes.push(
      'No input met --require. Check the condition against the inputs, or give one that meets it with --start.',
    );
  }
  return { ...conclusion, best: conclusion?.best ?? null, findings, notes: notes.length > 0 ? notes : undefined };
}
