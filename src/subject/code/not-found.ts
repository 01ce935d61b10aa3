import { LongpoleError } from '../../support/errors.js';
import { shortPath } from '../../support/files.js';
import { didYouMean } from '../../support/suggest.js';
import { splitOutside } from './brackets.js';
import type { FunctionName } from './overloads.js';
import type { Definition, Preprocessed } from './preprocessed.js';

function cannotCall(name: FunctionName, definitions: Definition[], reason: string): string {
  const withoutDefaults = ({ parameters }: Definition) =>
    splitOutside(parameters, ',').map((piece) => splitOutside(piece, '=')[0]);
  const choices = new Set(
    definitions.map((definition) => `\n  --fn '${name.qualified}(${withoutDefaults(definition).join(', ')})'`),
  );
  if (/overload|longpole_of|deduce/.test(reason) && (choices.size > 1 || name.parameters !== undefined)) {
    return `${name.qualified} is overloaded. Choose one of:${[...choices].join('')}`;
  }
  const remedy = /private|protected/.test(reason)
    ? 'Add -fno-access-control to --cflags.'
    : 'Name it as code outside would, with its namespace, class and template arguments.';
  return `${name.qualified} cannot be called: ${reason}. ${remedy}`;
}

function explain(name: FunctionName, codes: Preprocessed[], reason: string | undefined): string {
  const files = codes.map((code) => shortPath(code.source.path)).join(', ');
  const cpp = codes.filter((code) => code.source.language === 'c++' && code.functionNames().includes(name.base));
  const definitions = cpp.flatMap((code) => code.definitions(name.base));
  if (reason !== undefined && definitions.length > 0) return cannotCall(name, definitions, reason);
  if (reason === undefined && codes.some((code) => code.mentions(name.base))) {
    return `${name.qualified} is not defined as a function in ${files}. Add the source that defines it, or the -D that enables it.`;
  }
  const names = codes.flatMap((code) => code.functionNames());
  const listed =
    names.length > 0 ? ` Defined there: ${names.slice(0, 12).join(', ')}${names.length > 12 ? ', …' : '.'}` : '';
  return `There is no function ${name.qualified} in ${files}.${didYouMean(name.base, names) || listed}`;
}

/** Why no source gave the function. `reason` is the compiler's, when it refused to take the function's address. */
export function notFound(name: FunctionName, codes: Preprocessed[], reason: string | undefined): LongpoleError {
  return new LongpoleError('input', explain(name, codes, reason));
}
