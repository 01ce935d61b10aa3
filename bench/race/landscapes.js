// Harman and McMinn's experiment: where crossover pays, and where local search does. Run `npm run build` first.
import { fileURLToPath } from 'node:url';
import { compare, render } from '../../dist/index.js';

// Binary mutation flips one flag. The typed moves would fill the array at once, and leave crossover nothing to show.
const genetic = 'genetic:encoding=binary,population=128';
const strategies = [genetic, `${genetic},crossover=headless-chicken`, 'avm'];

for (const fn of ['royal_road', 'smooth']) {
  const sources = [fileURLToPath(new URL(`landscapes/${fn}.c`, import.meta.url))];
  const result = await compare({ sources, fn, strategies, metric: 'steps', runs: 30, evals: 5000, seed: 1 });
  console.log(await render(result, 'text'));
}
