/** Searches for the sequence that takes each transition nearest to its deadline, or furthest past it. */
import { Mode } from '../../model/probes.js';
import { timeObjective } from '../../objectives/time.js';
import type { Budget } from '../../search/run.js';
import { Status } from '../../target/addon.js';
import type { Specimen } from '../../timing/sampler.js';
import type { Firing, Session } from './session.js';
import { hasFired } from './survey.js';

/** A sequence in which every event fires, and whose last is the one to time. */
export interface Trial extends Specimen, Pick<Firing, 'transition' | 'deadline' | 'steps'> {}

/** Time is not proportional to steps, so where the deadline varies, any of these may come nearest to it. */
const measures = {
  load: ({ steps, deadline }: Firing) => steps / deadline,
  steps: ({ steps }: Firing) => steps,
  urgency: ({ deadline }: Firing) => 1 / deadline,
};

/** A shorter sequence is worth more than a last few steps that no clock could see. */
const keptShare = 0.995;

const highest = (firings: Firing[], measure: (firing: Firing) => number): Firing | undefined =>
  firings.toSorted((a, b) => measure(b) - measure(a))[0];

export function timedTransitions(session: Session): number[] {
  const { transitions } = session.machine;
  return [...transitions.keys()].filter((index) => transitions[index].deadline.kind !== 'none');
}

/** Climbs on counted steps: for all transitions together, which checks outputs and states widely, then for each. */
export async function strain(session: Session, mark: number): Promise<void> {
  const { probes } = session;
  const timed = timedTransitions(session).filter((index) => hasFired(session, index));
  const all = timed.length > 0 ? probes.strain : probes.variety;
  await session.pursue(Mode.implementation, all, session.budget(mark, timed.length > 0 ? 0.5 : 1));
  for (const [position, index] of timed.entries())
    await session.pursue(Mode.implementation, probes.load + index, session.budget(mark, 1 / (timed.length - position)));
}

async function trialOf(
  session: Session,
  record: Uint8Array,
  pick: (firings: Firing[]) => Firing | undefined,
): Promise<Trial | undefined> {
  const { sequences, bench } = session;
  const firings = session.firingsOf(await session.read(record, Mode.implementation));
  const last = pick(firings);
  if (!last) return undefined;
  const events = firings.slice(0, firings.indexOf(last) + 1).map(({ event }) => event);
  const kept = sequences.inMode(sequences.select(record, events), Mode.implementation);
  if ((await bench.host.screen.examine(kept)) !== Status.Ok) return undefined;
  return {
    record: kept,
    call: events.length - 1,
    transition: last.transition,
    deadline: last.deadline,
    steps: last.steps,
  };
}

/** The few sequences worth timing for one transition. */
export async function trialsOf(session: Session, transition: number): Promise<Trial[]> {
  const trials: Trial[] = [];
  for (const name of ['load', 'steps', 'urgency'] as const) {
    if (name !== 'load' && session.machine.transitions[transition].deadline.kind === 'fixed') break;
    const own = (firings: Firing[]) => firings.filter((firing) => firing.transition === transition);
    const record = await session.witnessOf(session.probes[name] + transition, Mode.implementation, keptShare);
    const trial = record && (await trialOf(session, record, (firings) => highest(own(firings), measures[name])));
    const isOutdone = ({ steps, deadline }: Trial) => trial && steps >= trial.steps && deadline <= trial.deadline;
    if (trial && !trials.some(isOutdone)) trials.push(trial);
  }
  return trials;
}

/**
 * Climbs on measured time from a trial, since one path can take different times. Only events with a deadline as short
 * as the trial's compete, so a slower one is nearer to its deadline too.
 */
export async function slowerThan(session: Session, trial: Trial, budget: Budget): Promise<Trial | undefined> {
  const { bench, sequences } = session;
  const competes = ({ transition, deadline }: Firing) => transition === trial.transition && deadline <= trial.deadline;
  const pick = (firings: Firing[]) => highest(firings.filter(competes), measures.steps);
  const callOf = (slot: number): number | undefined => {
    const firings = session.firingsOf(session.readingsAt(slot));
    const firing = pick(firings);
    return firing && firings.indexOf(firing);
  };
  const outcome = await session.search({
    space: sequences.spaceIn(Mode.implementation | Mode.trace),
    objective: timeObjective(bench.host, await bench.sampler(), 'worst', callOf),
    budget,
    starts: [trial.record],
  });
  return outcome?.best && outcome.history.length > 1 ? trialOf(session, outcome.best.record, pick) : undefined;
}
