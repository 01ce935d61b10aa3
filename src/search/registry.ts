import { LongpoleError } from '../support/errors.js';
import { didYouMean } from '../support/suggest.js';
import { auto } from './auto/auto.js';
import { readParameters, type Settings } from './parameters.js';
import { annealing } from './strategies/annealing.js';
import { avm } from './strategies/avm.js';
import { randomDescent, steepestDescent } from './strategies/descent.js';
import { genetic } from './strategies/genetic.js';
import { memetic } from './strategies/memetic.js';
import { randomSearch } from './strategies/random.js';
import { tabu } from './strategies/tabu.js';
import type { SearchContext, Strategy, StrategyDefinition } from './strategy.js';

export const strategies: Readonly<Record<string, StrategyDefinition>> = {
  auto,
  random: randomSearch,
  'random-descent': randomDescent,
  'steepest-descent': steepestDescent,
  annealing,
  tabu,
  genetic,
  avm,
  memetic,
};

export interface StrategyRequest {
  name: string;
  parameters?: Settings;
  /** A strategy of the caller's own, in place of the built-in one of that name. */
  definition?: StrategyDefinition;
}

/** Checks the name and the parameters now, so that a mistake is refused before anything is built. */
export function prepareStrategy({
  name,
  parameters = {},
  definition,
}: StrategyRequest): (context: SearchContext) => Strategy {
  if (!definition && !Object.hasOwn(strategies, name)) {
    const names = Object.keys(strategies);
    throw new LongpoleError(
      'usage',
      `There is no strategy ${name}: use one of ${names.join(', ')}.${didYouMean(name, names)}`,
    );
  }
  const chosen = definition ?? strategies[name];
  const values = readParameters(name, chosen.parameters, parameters);
  return (context) => chosen.create(context, values);
}
