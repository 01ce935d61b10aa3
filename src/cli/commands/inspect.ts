import { type CommandSpec, describing, running, searching, takesRoutines } from '../command.js';

export const inspect: CommandSpec = {
  name: 'inspect',
  summary: 'Show the inputs read from the code, as YAML for longpole.yaml',
  examples: ['inspect sort.c --fn sort', "inspect parse.c --fn parse --input 'msg=out' > longpole.yaml"],
  options: { Routine: describing },
  tolerated: [...running, ...searching],
  extend: takesRoutines,
  async run(flags, sources) {
    const { attended, printResult, requestOf } = await import('../run-task.js');
    const { inspect } = await import('../../index.js');
    return printResult(await attended((controls) => inspect({ ...requestOf(flags, sources), ...controls })), flags);
  },
};
