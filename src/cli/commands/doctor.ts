import type { CommandSpec } from '../command.js';

export const doctor: CommandSpec = {
  name: 'doctor',
  summary: 'Show whether this machine can measure, and how finely',
  examples: ['doctor', 'doctor --cpu 3 --clock cycles'],
  options: { Run: ['clock', 'cpu'] },
  tolerated: ['seed'],
  async run(flags) {
    const { attended, printResult, requestOf } = await import('../run-task.js');
    const { doctor } = await import('../../index.js');
    return printResult(await attended((controls) => doctor({ ...requestOf(flags, []), ...controls })), flags);
  },
};
