import type { Finding, RoutineResult } from '../../result/schema.js';
import type { Found } from '../../search/run.js';
import { Random } from '../../space/random.js';
import { shrink } from '../../space/shrink.js';
import type { Exploration } from '../../tasks/exploration.js';
import { climb, explorationOf } from '../../tasks/explore.js';
import { pickWinner } from '../../timing/finalists.js';
import type { Inputs } from '../inputs.js';
import type { ResultFor } from '../request.js';
import { callEach, type FunctionBench, findingOf, keyOf, type MetFault, withFunction } from './bench.js';
import { timeObjective } from './objective.js';
import type { SearchFunctionRequest } from './request.js';
import { settle, timeInputs } from './timing.js';

const seconds = { drawing: 0.3, ranking: 0.4, timing: 0.6, shrinking: 1 };
/** Of a budget of evaluations, the most that goes on waiting for the JIT. */
const settlingShare = 0.25;
const mostChampions = 3;
const mostShrunk = 5;

type Candidate = Exploration['candidates'][number];

/** Random inputs that run cleanly, the quickest first. */
async function drawClean(bench: FunctionBench, most: number, signal: AbortSignal): Promise<Uint8Array[]> {
  const random = new Random(bench.context.seed + 1);
  const clean: { record: Uint8Array; ticks: number }[] = [];
  const deadline = performance.now() + seconds.drawing * 1000;
  for (let draws = 0; draws < most && performance.now() < deadline && !signal.aborted; draws++) {
    const record = new Uint8Array(bench.space.stride);
    bench.space.drawUniform(record, 0, random);
    const [ticks] = await callEach(bench, record, signal);
    if (ticks >= 0) clean.push({ record, ticks });
  }
  return clean.sort((a, b) => a.ticks - b.ticks).map(({ record }) => record);
}

/** Stops at the first hang when it seeks the worst case, since nothing slower can be measured. */
async function explore(bench: FunctionBench): Promise<Exploration & { typical?: Uint8Array }> {
  const { routine, context, runner, hung } = bench;
  const { budget, guidance, goal } = routine;
  const started = performance.now();
  const elapsed = () => ({ evaluations: runner.calls, seconds: (performance.now() - started) / 1000 });
  const end = new AbortController();
  const signal = AbortSignal.any([context.signal, end.signal, ...(goal === 'worst' ? [hung] : [])]);
  const timer = budget.seconds && setTimeout(() => end.abort(), Math.min(2 ** 31 - 1, budget.seconds * 1000));
  try {
    const allowed = (budget.evaluations ?? Infinity) * settlingShare;
    const draws = await drawClean(bench, Math.min(31, Math.floor(allowed / 2)), signal);
    const specimens = draws.slice(0, runner.capacity - 1).map((record) => ({ record, call: 0 }));
    if (draws.length > 0) await settle(bench, specimens, signal, allowed / 2);

    const start = elapsed();
    const champions: Candidate[] = [];
    const onImprovement = ({ record }: Found): void => {
      champions.unshift({ record, foundAfter: elapsed() });
      champions.splice(mostChampions);
    };
    // A slow input takes long to win its race, and the budget may end first.
    let slowest: (Candidate & { ticks: number }) | undefined;
    const objective = timeObjective(bench, signal, (record, ticks) => {
      if (goal === 'worst' && ticks > (slowest?.ticks ?? 0))
        slowest = { record: record.slice(), ticks, foundAfter: elapsed() };
    });
    const left = {
      seconds: budget.seconds && budget.seconds - start.seconds,
      evaluations: budget.evaluations && budget.evaluations - start.evaluations,
    };
    const outcome = await climb(bench, objective, 'ticks', { ...guidance, budget: left, signal, onImprovement }, start);
    const typical = draws.at(draws.length >> 1);
    const fallback = champions.length === 0 && draws.at(goal === 'worst' ? -1 : 0);
    const candidates = [
      ...champions,
      ...(slowest ? [slowest] : []),
      ...(fallback ? [{ record: fallback, foundAfter: start }] : []),
    ];
    return { ...explorationOf(outcome, start), ...elapsed(), candidates, typical };
  } finally {
    clearTimeout(timer);
  }
}

async function conclude(
  bench: FunctionBench,
  candidates: Candidate[],
  typical?: Uint8Array,
): Promise<Pick<RoutineResult, 'best' | 'typical'>> {
  const { sampler, routine, context } = bench;
  const { signal } = context;
  if (candidates.length === 0) return { best: null };
  const finalists = candidates
    .filter(
      ({ record }, index) => candidates.findIndex((other) => Buffer.compare(other.record, record) === 0) === index,
    )
    .map((candidate) => ({ ...candidate, call: 0, steps: 0 }));
  // An input that is far behind after one call is not worth the seconds that a slow one takes to rank.
  const once = await callEach(bench, Buffer.concat(finalists.map(({ record }) => record)), signal);
  const longest = Math.max(0, ...once.filter((ticks) => ticks >= 0));
  const isSlow = routine.goal === 'worst' && longest > 0.02 * sampler.runner.ticksPerSecond;
  if (!isSlow) await settle(bench, finalists, signal);
  const winner = isSlow
    ? finalists[once.indexOf(longest)]
    : await pickWinner(sampler, finalists, routine.goal, seconds.ranking, signal);
  const timed = await timeInputs(bench, typical ? [winner.record, typical] : [winner.record], seconds.timing, signal);
  const [best, usual] = timed.map(({ rank: _, ...measured }) => measured);
  return { best: { ...best, foundAfter: winner.foundAfter }, ...(usual?.cycles && { typical: usual }) };
}

/** A throw is shown on the simplest input found to cause it. Each try of any other fault would cost a new worker. */
async function shrunk(bench: FunctionBench, met: MetFault): Promise<MetFault> {
  if (met.fault.kind !== 'crash' && met.fault.kind !== 'assertion') return met;
  const signal = AbortSignal.any([bench.context.signal, AbortSignal.timeout(seconds.shrinking * 1000)]);
  let simplest = met;
  const holds = async (record: Uint8Array): Promise<boolean> => {
    const [ticks] = await callEach(bench, record, signal);
    if (!Number.isNaN(ticks) || !bench.latest || keyOf(bench.latest.fault) !== keyOf(met.fault)) return false;
    simplest = bench.latest;
    return true;
  };
  await shrink(bench.space, met.record, holds, 3000);
  return { ...simplest, occurrences: met.occurrences };
}

export function searchFunction<I extends Inputs>(request: SearchFunctionRequest<I>): Promise<ResultFor<I>> {
  return withFunction('search', request, async (bench) => {
    const { candidates, typical, evaluations, seconds, history } = await explore(bench);
    const { routine, context, hung } = bench;
    const endedByHang = hung.aborted && routine.goal === 'worst';
    context.onProgress({ kind: 'measuring' });
    const conclusion = await conclude(bench, candidates, typical);
    const findings: Finding[] = [];
    for (const met of [...bench.faults.values()].map((each) => ({ ...each }))) {
      findings.push(findingOf(bench, findings.length < mostShrunk ? await shrunk(bench, met) : met));
    }
    return {
      metric: 'time',
      strategy: routine.strategy.name,
      evaluations,
      seconds,
      ...conclusion,
      history,
      findings,
      ...(endedByHang && { notes: ['The search ended at the hang, since no input that finishes can be slower.'] }),
    };
  });
}
