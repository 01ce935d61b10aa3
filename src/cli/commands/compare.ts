import { type CommandSpec, describing, running, takesRoutines } from '../command.js';

export const compare: CommandSpec = {
  name: 'compare',
  summary: 'Compare search strategies on the same routines and seeds',
  examples: [
    'compare sort.c --fn sort --strategies annealing,genetic --runs 30',
    'compare --strategies random,genetic --indicator complexity=19,76 --weights evaluations=2,complexity=1',
    'compare triangle.c --fn triangle --criterion path --strategies genetic,random',
  ],
  options: {
    Routine: describing,
    Comparison: ['strategies', 'runs', 'reach', 'weights', 'indicators'],
    'Other goals': ['task', 'ensure', 'satisfy', 'criterion', 'loop-limit'],
    'Each run': ['goal', 'metric', 'evals', 'budget', 'starts', 'dictionaries', ...running],
  },
  tolerated: ['jobs'],
  extend(command) {
    command.optionsGroup('Other goals:').option('--condition <CONDITION>', 'compare on solving this C condition');
    takesRoutines(command);
  },
  run: async (flags, sources) => (await import('../run-task.js')).runTask('compare', flags, sources),
};
