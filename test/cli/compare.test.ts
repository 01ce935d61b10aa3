import { expect, test } from 'vitest';
import { longpole, longpoleJson } from '../support/command.js';
import { workspace } from '../support/workspace.js';

// Random inputs almost never climb all the way; any local search does.
const files = {
  'ramp.c': `int ramp(const unsigned char a[6]) {
    volatile int total = 0;
    for (int i = 0; i < 6; i++) for (int j = 0; j < a[i] / 16; j++) total++;
    return total;
  }
  int flat(const unsigned char a[6]) { return a[0]; }`,
  'longpole.yaml': `
defaults: { sources: ramp.c, strategies: [random, "annealing:chains=1"], runs: 6, evals: 3000, seed: 5 }
routines: { ramp: { indicators: { complexity: [19, 76] } }, flat: {} }`,
};

test('tells a climber from random search, and finds no difference where there is none', async () => {
  const cwd = workspace(files);
  const { status, json } = await longpoleJson(cwd, 'compare');
  const [ramp, flat] = json.routines.map(({ comparison }) => comparison);
  expect(status).toBe(0);
  expect(ramp.pairs).toEqual([
    { better: 'annealing:chains=1', worse: 'random', effect: 1, p: expect.closeTo(2 / 924, 9) },
  ]);
  expect(ramp.strategies[0].normalised.share.complexity).toBe(0.8);
  for (const { runs } of ramp.strategies) expect(runs.map(({ seed }) => seed)).toEqual([5, 6, 7, 8, 9, 10]);
  expect(flat.pairs).toMatchObject([{ effect: 0.5, p: 1 }]);
  expect((await longpole(cwd, 'report')).stdout).toMatch(
    /annealing:chains=1 beats random.*not told apart.*Mean aggregate over 2/s,
  );
});

test('a run is the search that its seed gives', async () => {
  const cwd = workspace(files);
  const [{ comparison }] = (await longpoleJson(cwd, 'compare', '--only', 'ramp', '--runs', '2')).json.routines;
  const flags = ['--only', 'ramp', '--metric', 'steps', '--strategy', 'random', '--seed', '6'];
  const [{ best }] = (await longpoleJson(cwd, 'search', ...flags)).json.routines;
  expect(comparison.strategies[0].runs[1].cost).toBe(best.steps);
});

test('on time, the winners of all runs are measured together', async () => {
  const { json } = await longpoleJson(workspace(files), 'compare', '--only', 'ramp', '--metric', 'time', '--runs', '2');
  const { unit, target, strategies } = json.routines[0].comparison;
  expect(unit).toBe('ticks');
  expect(target).toBeCloseTo(0.98 * Math.max(...strategies.map(({ bestCost }) => bestCost)), 6);
});

test('a misspelt strategy is refused', async () => {
  const { status, stderr } = await longpole(
    workspace(files),
    'compare',
    '--only',
    'ramp',
    '--strategies',
    'random,genetik',
  );
  expect([status, stderr]).toEqual([2, expect.stringContaining('Did you mean genetic?')]);
});
