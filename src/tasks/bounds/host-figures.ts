import { type Figure, type Limit, repeatedFigure } from '../../facts/limits.js';
import type { MeasuredCase } from '../../result/schema.js';
import { toJson } from '../../space/json.js';
import { describeClock } from '../../timing/clock.js';
import { finalistsOf, timeCases } from '../cases.js';
import type { Exploration } from '../exploration.js';
import type { Workbench } from '../workbench.js';

/** The highest cost found for each kind of limit that the measurement serves. */
type Figures = Partial<Record<Limit['kind'], Figure>>;

const seconds = { choosing: 0.6, measuring: 0.5 };
const repeats = 2;

/** Times the candidates with cold caches, then the slowest again, so that a lucky sample is not its own confirmation. */
export async function hostTimes(bench: Workbench, { candidates }: Exploration): Promise<Figures> {
  const { signal } = bench.context;
  const cases = (await finalistsOf(bench, candidates)).map(({ found }) => found);
  const cold = ({ states }: MeasuredCase): number => states?.cold.estimate ?? 0;
  const colds =
    cases.length > 1 ? (await timeCases(bench, cases, { seconds: seconds.choosing, signal })).map(cold) : [0];
  const slowest = cases[colds.indexOf(Math.max(...colds))];
  const measured: MeasuredCase[] = [];
  while (slowest && measured.length < repeats)
    measured.push(...(await timeCases(bench, [slowest], { seconds: seconds.measuring, signal })));
  const measurements = measured.flatMap(({ states }) => states?.cold ?? []);
  if (measurements.length < repeats) return {};

  const sampler = await bench.sampler();
  const { name, unit } = describeClock(sampler);
  const [{ input }] = measured;
  const remark = `Held against this machine's ${name}, with cold caches.`;
  const warning = `Its ${unit === 'core-cycles' ? 'cycles are not' : 'ticks are neither core cycles nor'} another chip's.`;
  return {
    cycles: { ...repeatedFigure(measurements), unit, input, remark: `${remark} ${warning}` },
    time: { ...repeatedFigure(measurements, 1e9 / sampler.runner.ticksPerSecond), unit: 'ns', input, remark },
  };
}

export async function hostStack(bench: Workbench, { candidates }: Exploration): Promise<Figures> {
  const [deepest] = (await finalistsOf(bench, candidates)).map(({ found }) => found);
  if (deepest?.stackBytes === undefined) return {};
  const input = toJson(bench.space.shape, deepest.record);
  const remark = `Held against the build for this machine (${process.arch}). Frames differ on another processor.`;
  return { stack: { observed: deepest.stackBytes, unit: 'bytes', input, remark } };
}
