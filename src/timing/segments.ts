import { median } from 'simple-statistics';
import { stampFields, stampSlots } from '../harness/probes/segment-probes.js';
import { Status } from '../target/addon.js';
import type { Runner } from '../target/runner.js';

/** From one run of a build with `segmentStamps`: the ticks of one execution of each segment that ran, by its index. */
export function segmentTicks(readings: Map<number, number>): Map<number, number> {
  const read = (slot: number, name: keyof typeof stampFields): number =>
    readings.get(slot * stampFields.count + stampFields[name]) ?? 0;
  const overhead = read(stampSlots.empty, 'ticks') / Math.max(1, read(stampSlots.empty, 'intervals'));
  const ticks = new Map<number, number>();
  for (const probe of readings.keys()) {
    const slot = Math.floor(probe / stampFields.count);
    if (probe % stampFields.count !== stampFields.executions || slot < stampSlots.firstSegment) continue;
    const net = read(slot, 'ticks') - overhead * read(slot, 'intervals');
    ticks.set(slot - stampSlots.firstSegment, Math.max(0, net) / read(slot, 'executions'));
  }
  return ticks;
}

/**
 * Runs each record once on a build with `segmentStamps`, and gives each segment's median over the runs that reached
 * it, which leaves interrupts out. A stamp drains the pipeline, so these are latencies, and add up to more than a call.
 */
export async function timeSegments(
  runner: Runner,
  records: Uint8Array[],
  expired: () => boolean,
): Promise<{ ticks: Map<number, number>; executions: number }> {
  const { starts, features, values } = runner.slots;
  const samples = new Map<number, number[]>();
  let executions = 0;
  for (const record of records) {
    if (expired()) break;
    executions++;
    if ((await runner.runOne(record)) !== Status.Ok) continue;
    const probes = Array.from(
      features.subarray(starts[0], starts[1]),
      (probe, at) => [probe, values[starts[0] + at]] as const,
    );
    for (const [segment, ticks] of segmentTicks(new Map(probes)))
      samples.set(segment, [...(samples.get(segment) ?? []), ticks]);
  }
  return { ticks: new Map([...samples].map(([segment, all]) => [segment, median(all)])), executions };
}
