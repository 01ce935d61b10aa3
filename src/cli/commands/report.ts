import { resolve } from 'node:path';
import { formatNames, render } from '../../report/formats.js';
import { shortfallOf } from '../../result/shards.js';
import { exitStatus } from '../../result/status.js';
import { LongpoleError } from '../../support/errors.js';
import { writeAtomically } from '../../support/files.js';
import type { CommandSpec } from '../command.js';
import { printNote, styleOf } from '../output.js';

export const report: CommandSpec<{ format?: string; output?: string }> = {
  name: 'report',
  summary: 'Show, merge or convert saved results',
  examples: ['report', 'report monday.json tuesday.json --format json --output both.json'],
  options: {},
  extend(command) {
    command
      .argument('[results...]', 'saved results; without any, the latest in the --out folder')
      .option('--format <NAME>', `${formatNames.join(', ')} (default: text)`)
      .option('--output <FILE>', 'write to this file in place of standard output');
  },
  async run({ json, format = json ? 'json' : 'text', output, out }, paths) {
    const { readResult } = await import('../../result/read.js');
    const { mergeResults } = await import('../../result/merge.js');
    const { latestResultPath } = await import('../../result/saved.js');
    if (json && format !== 'json' && !output) {
      throw new LongpoleError('usage', `--json takes standard output. Give --output FILE for the ${format} report.`);
    }
    const files = paths.length > 0 ? paths : [await latestResultPath(out)];
    if (output && format !== 'json' && files.some((file) => resolve(file) === resolve(output))) {
      throw new LongpoleError('usage', `--output would replace the result ${output} with a report. Name another file.`);
    }
    const results = [];
    for (const file of files) results.push(await readResult(file));
    const result = mergeResults(results[0], ...results.slice(1));
    if (output) await writeAtomically(output, await render(result, format));
    if (json || !output) process.stdout.write(await render(result, json ? 'json' : format, styleOf(process.stdout)));
    const shortfall = shortfallOf(result);
    if (shortfall) printNote(`longpole: ${shortfall} Run what is missing, and give every shard's result.`);
    return shortfall ? exitStatus.failed : exitStatus.clean;
  },
};
