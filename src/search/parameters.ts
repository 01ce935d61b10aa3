import { LongpoleError } from '../support/errors.js';
import { didYouMean } from '../support/suggest.js';

interface NumberParameter {
  readonly about: string;
  readonly default: number;
  readonly low: number;
  readonly high: number;
  readonly whole?: boolean;
}

interface ChoiceParameter {
  readonly about: string;
  /** The first is the default. */
  readonly choices: readonly string[];
}

export type Parameters = Readonly<Record<string, NumberParameter | ChoiceParameter>>;

type ValueOf<P> = P extends ChoiceParameter ? P['choices'][number] : number;
export type ValuesOf<P extends Parameters> = { readonly [Name in keyof P]: ValueOf<P[Name]> };

/** Parameters as the user gave them. */
export type Settings = Readonly<Record<string, string | number>>;

function describeValues(parameter: Parameters[string]): string {
  if ('choices' in parameter) return `one of ${parameter.choices.join(', ')}`;
  return `a ${parameter.whole ? 'whole ' : ''}number from ${parameter.low} to ${parameter.high}`;
}

function readValue(parameter: Parameters[string], given: string | number | undefined): string | number | undefined {
  if ('choices' in parameter) return parameter.choices.find((choice) => given === undefined || choice === given);
  const value = given === '' ? Number.NaN : Number(given ?? parameter.default);
  const valid = value >= parameter.low && value <= parameter.high && (!parameter.whole || Number.isInteger(value));
  return valid ? value : undefined;
}

/** Every parameter of the strategy `owner` with its value, given or default. */
export function readParameters(owner: string, declared: Parameters, settings: Settings): ValuesOf<Parameters> {
  const names = Object.keys(declared);
  for (const name of Object.keys(settings)) {
    if (names.includes(name)) continue;
    const known = names.length > 0 ? `it has ${names.join(', ')}` : 'it has none';
    throw new LongpoleError(
      'usage',
      `The strategy ${owner} has no parameter ${name}: ${known}.${didYouMean(name, names)}`,
    );
  }
  return Object.fromEntries(
    Object.entries(declared).map(([name, parameter]) => {
      const value = readValue(parameter, settings[name]);
      if (value !== undefined) return [name, value];
      throw new LongpoleError(
        'usage',
        `${name} of the strategy ${owner} must be ${describeValues(parameter)}, not "${settings[name]}".`,
      );
    }),
  );
}
