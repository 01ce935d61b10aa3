import { type CommandSpec, describing, running, searching, takesRoutines } from '../command.js';

export const measure: CommandSpec = {
  name: 'measure',
  summary: 'Measure what given inputs cost',
  examples: ['measure sort.c --fn sort --case reversed.json', 'measure --only parse --case last-night.json'],
  options: { Routine: describing, Measure: ['cases', 'goal', 'metric'], Run: running },
  tolerated: [...searching, 'sweep'],
  extend: takesRoutines,
  run: async (flags, sources) => (await import('../run-task.js')).runTask('measure', flags, sources),
};
