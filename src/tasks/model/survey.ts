/** What the model alone can do: which transitions fire, and which guards hold together. */
import { depthsOf, endOf, rivalsOf } from '../../model/graph.js';
import { Mode } from '../../model/probes.js';
import type { Event } from '../../model/sequences.js';
import { narrowed } from '../../objectives/narrowed.js';
import type { ModelResult } from '../../result/model.js';
import type { Finding } from '../../result/schema.js';
import type { Budget } from '../../search/run.js';
import { shortPath } from '../../support/files.js';
import type { Session } from './session.js';

const patience = 0.25;

/** By transition, the fewest that must fire before it, whatever the guards say. */
export function transitionDepths({ machine }: Session): number[] {
  const depths = depthsOf(machine);
  return machine.transitions.map(({ from }) => Math.min(...from.map((state) => depths[state])));
}

export const hasFired = (session: Session, transition: number): boolean =>
  session.highest(session.probes.near + transition) === 1;

/** The shortest sequence found that fires a transition. */
export async function firingOf(session: Session, transition: number): Promise<Event[] | undefined> {
  const record =
    hasFired(session, transition) && (await session.witnessOf(session.probes.near + transition, Mode.model));
  return record ? session.sequences.toEvents(record) : undefined;
}

/** Keeps the events of the nearest miss so far and searches their parameters, which a long sequence would dilute. */
async function tune(session: Session, probe: number, budget: Budget): Promise<void> {
  const nearest = await session.witnessOf(probe, Mode.model);
  const openings = nearest ? session.sequences.parametersOf(nearest) : [];
  if (nearest && openings.length > 0)
    await session.search({ ...narrowed(session.aimedAt(probe, 1), nearest, openings), budget });
}

/** Divides `share` of a stage's budget among the probes that do not read 1 yet. */
async function pursueEach(session: Session, wanted: number[], mark: number, share: number): Promise<void> {
  const isOpen = (probe: number): boolean => session.highest(probe) < 1;
  for (const [position, probe] of wanted.entries()) {
    const own = share / wanted.slice(position).filter(isOpen).length;
    if (isOpen(probe)) await tune(session, probe, session.budget(mark, own / 3, patience));
    if (isOpen(probe)) await session.pursue(Mode.model, probe, session.budget(mark, own / 2), 1);
    if (isOpen(probe)) await tune(session, probe, session.budget(mark, own / 3, patience));
  }
}

/** Searches for every transition at once, then for each that is left, then for each pair of rivals. */
export async function survey(session: Session, mark: number): Promise<void> {
  const { machine, probes } = session;
  const depths = transitionDepths(session);
  const possible = [...depths.keys()].filter((index) => depths[index] < Infinity).sort((a, b) => depths[a] - depths[b]);
  await session.pursue(Mode.model, probes.variety, session.budget(mark, 0.15, patience), possible.length);
  const nearness = possible.map((index) => probes.near + index);
  // One transition may be the way to another that was tried before it.
  for (let round = 0; round < 2; round++) await pursueEach(session, nearness, mark, 0.4);
  const rivals = rivalsOf(machine).flatMap((pair, index) =>
    pair.every((each) => depths[each] < Infinity) ? probes.overlap + index : [],
  );
  await pursueEach(session, rivals, mark, 1);
}

export function statesOf(session: Session): ModelResult['states'] {
  const { states, transitions, initial } = session.machine;
  const depths = depthsOf(session.machine);
  const entered = transitions.flatMap((transition, index) =>
    hasFired(session, index) ? endOf(transition, initial) : [],
  );
  return states.map(({ name }, state) => {
    const missed = depths[state] < Infinity ? 'not-found' : 'unreachable';
    return { name, status: state === initial || entered.includes(state) ? 'reached' : missed };
  });
}

export function unreachableFindings({ machine }: Session): Finding[] {
  const { states, initial, file } = machine;
  const depths = depthsOf(machine);
  return states
    .filter((_, state) => depths[state] === Infinity)
    .map(({ name, line }) => ({
      kind: 'unreachable',
      message: `No chain of transitions leads from ${states[initial].name} to ${name}, whatever the guards say.`,
      location: { file: shortPath(file), line },
    }));
}

export async function overlapFindings(session: Session): Promise<Finding[]> {
  const { machine, probes, sequences } = session;
  const findings: Finding[] = [];
  for (const [index, pair] of rivalsOf(machine).entries()) {
    const probe = probes.overlap + index;
    const record = session.highest(probe) === 1 && (await session.witnessOf(probe, Mode.model));
    if (!record) continue;
    const [earlier, later] = pair.map((each) => machine.transitions[each]);
    findings.push({
      kind: 'overlap',
      message: `The guards of ${earlier.name} and ${later.name} both hold on ${machine.inputs[later.input].name} in this sequence.`,
      location: { file: shortPath(machine.file), line: later.line },
      input: sequences.toEvents(record),
    });
  }
  return findings;
}
