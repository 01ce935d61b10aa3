import type { Objective } from '../search/objective.js';
import type { Host } from '../target/host.js';
import { type Goal, signOf } from '../timing/goal.js';
import { screenedObjective } from './screened.js';

/** The basic blocks that the dearest call executes. */
export function stepsObjective({ screen }: Host, goal: Goal): Objective {
  const sign = signOf(goal);
  const steps = screen.slots.cost;
  return screenedObjective(screen, ({ count, costs }) => {
    for (let i = 0; i < count; i++) if (costs[i] === 0) costs[i] = sign * steps[i];
    return 0;
  });
}
