import { type CommandSpec, describing, running, searchingOnOneCore, takesRoutines } from '../command.js';

export const cover: CommandSpec = {
  name: 'cover',
  summary: 'Find a few inputs that cover every branch, path or mutant',
  examples: ['cover parse.c --fn parse --export tests', 'cover gcd.c --fn gcd --criterion path --loop-limit 3'],
  options: {
    Routine: describing,
    Coverage: ['criterion', 'loop-limit', 'export'],
    Search: ['strategy', ...searchingOnOneCore],
    Run: running,
  },
  tolerated: ['jobs'],
  extend: takesRoutines,
  run: async (flags, sources) => (await import('../run-task.js')).runTask('cover', flags, sources),
};
