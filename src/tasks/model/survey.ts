/** What the model alone can do: which transitions fire, and which guards hold together. */
import { depthsOf, endOf, rivalsOf } from '../../model/graph.js';
import { Mode } from '../../model/probes.js';
import type { ModelResult } from '../../result/model.js';
import type { Finding } from '../../result/schema.js';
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

/** Searches for every transition at once, then for each that is left, then for each pair of rivals. */
export async function survey(session: Session, mark: number): Promise<void> {
  const { machine, probes } = session;
  const depths = transitionDepths(session);
  const possible = [...depths.keys()].filter((index) => depths[index] < Infinity).sort((a, b) => depths[a] - depths[b]);
  const pursueEach = async (wanted: number[], share: number, patience?: number): Promise<void> => {
    for (const [position, probe] of wanted.entries()) {
      const left = wanted.slice(position).filter((each) => session.highest(each) < 1).length;
      if (session.highest(probe) === 1) continue;
      await session.pursue(Mode.model, probe, session.budget(mark, share / left, patience), 1);
    }
  };
  await session.pursue(Mode.model, probes.variety, session.budget(mark, 0.15, patience), possible.length);
  await pursueEach(
    possible.map((index) => probes.near + index),
    0.7,
  );
  const rivals = rivalsOf(machine).flatMap((pair, index) =>
    pair.every((each) => depths[each] < Infinity) ? probes.overlap + index : [],
  );
  await pursueEach(rivals, 1, patience);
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
