import { join } from 'node:path';
import { model } from '../../src/index.js';
import { workspace } from '../support/workspace.js';

/** A lock that opens with its code, and jams after three wrong ones. */
export const lock = `states: [shut, open, jammed]
variables:
  wrong: 0
inputs:
  key: { code: any }
  close:
outputs:
  click:
  refused: [count]
transitions:
  unlock:
    from: shut
    to: open
    input: key
    input-guard: code == 271828
    do: wrong = 0;
    output: click
  refuse:
    from: shut
    input: key
    input-guard: code != 271828
    domain-guard: wrong < 2
    do: wrong++;
    output: refused(wrong)
  jam:
    from: shut
    to: jammed
    input: key
    input-guard: code != 271828
    domain-guard: wrong == 2
  relock:
    from: open
    to: shut
    input: close
`;

export const key = (code: number) => ({ input: 'key', code });

/** Runs `model` on lock.yaml among these files, and gives its one routine. */
export async function run(files: Record<string, string>, options = {}) {
  const cwd = workspace(files);
  const result = await model({ file: join(cwd, 'lock.yaml'), cwd, seed: 1, evals: 20_000, ...options });
  const [routine] = result.routines;
  if (!routine.model) throw new Error('the result has no model');
  return { ...routine, model: routine.model, result };
}
