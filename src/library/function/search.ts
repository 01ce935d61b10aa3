import type { RoutineResult } from '../../result/schema.js';
import type { Found } from '../../search/run.js';
import { leftOf } from '../../tasks/budgets.js';
import { drawRandom } from '../../tasks/draws.js';
import type { Candidate, Exploration } from '../../tasks/exploration.js';
import { climb, explorationOf } from '../../tasks/explore.js';
import { pickWinner } from '../../timing/finalists.js';
import type { Inputs } from '../inputs.js';
import type { ResultFor } from '../request.js';
import { callEach, type FunctionBench, functionFindings, withFunction } from './bench.js';
import { timeObjective } from './objective.js';
import type { SearchFunctionRequest } from './request.js';
import { settle, timeInputs } from './timing.js';

const seconds = { ranking: 0.4, timing: 0.6 };
/** Of a budget of evaluations, the most that goes on waiting for the JIT. */
const settlingShare = 0.25;
const mostChampions = 3;
const mostDraws = 31;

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
    const { clean: draws, typical } = await drawRandom(bench, {
      wanted: Math.min(mostDraws, Math.floor(allowed / 2)),
      async costOf(record) {
        const ticks = (await callEach(bench, record, signal)).at(0);
        return Number.isNaN(ticks) ? 'faulted' : (ticks ?? 'paused');
      },
    });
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
    const left = leftOf(budget, start);
    const outcome = await climb(bench, objective, 'ticks', { ...guidance, budget: left, signal, onImprovement }, start);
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

export function searchFunction<I extends Inputs>(request: SearchFunctionRequest<I>): Promise<ResultFor<I>> {
  return withFunction('search', request, async (bench) => {
    const { candidates, typical, evaluations, seconds, history } = await explore(bench);
    const { routine, context, hung } = bench;
    const endedByHang = hung.aborted && routine.goal === 'worst';
    context.onProgress({ kind: 'measuring' });
    const conclusion = await conclude(bench, candidates, typical);
    const findings = await functionFindings(bench, true);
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
