import { LongpoleError } from '../../support/errors.js';
import { secondsToTime } from '../../timing/measurement.js';
import type { Inputs } from '../inputs.js';
import type { ResultFor } from '../request.js';
import { recordOf, savedOf } from '../values.js';
import { callEach, functionFindings, withFunction } from './bench.js';
import type { MeasureFunctionRequest } from './request.js';
import { timeInputs } from './timing.js';

export async function measureFunction<I extends Inputs>({
  cases,
  ...request
}: MeasureFunctionRequest<I>): Promise<ResultFor<I>> {
  if (!cases?.length) throw new LongpoleError('usage', 'There is nothing to measure. Give cases: a list of inputs.');
  return withFunction('measure', request, async (bench) => {
    const { space, context, runner } = bench;
    const records = cases.map((input, index) => recordOf(space.shape, input, `Case ${index + 1}`));
    context.onProgress({ kind: 'measuring' });
    const started = performance.now();
    const ticks = await callEach(bench, Buffer.concat(records), context.signal);
    const clean = records.filter((_, index) => ticks[index] >= 0);
    const timed = await timeInputs(bench, clean, secondsToTime(clean.length), context.signal);
    return {
      evaluations: runner.calls,
      seconds: (performance.now() - started) / 1000,
      cases: records.map((record) => timed[clean.indexOf(record)] ?? { input: savedOf(space.shape, record) }),
      findings: await functionFindings(bench, false),
    };
  });
}
