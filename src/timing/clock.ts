import type { Clock } from '../result/schema.js';
import type { Sampler } from './sampler.js';

/** The clock that a sampler reads, as results name it. */
export function describeClock({ runner, grain, overhead }: Sampler): Clock {
  const timestamp =
    process.arch === 'arm64'
      ? ({ name: 'generic timer', unit: 'timer-ticks' } as const)
      : ({ name: 'timestamp counter', unit: 'tsc-ticks' } as const);
  const counter =
    runner.options.clock === 'cycles' ? ({ name: 'core cycle counter', unit: 'core-cycles' } as const) : timestamp;
  const ticksPerSecond = Number(runner.ticksPerSecond.toPrecision(4));
  return { ...counter, ticksPerSecond, step: grain.step, overhead: Number(overhead.toFixed(1)) };
}
