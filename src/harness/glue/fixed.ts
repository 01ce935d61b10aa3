/** A pointer's one value may be something that only another source knows, such as a callback. That source hands it over. */
import { type FixedPart, fixedPartsOf, type Variable } from '../../subject/parts.js';
import { fingerprint } from '../../support/cache.js';
import { declareAccessor } from './c-text.js';

const accessorOf = ({ expression }: FixedPart): string => `longpole_fixed_${fingerprint(expression)}`;

/** The value, as the first unit spells it. */
export function fixedValue(part: FixedPart): string {
  return part.source === 0 ? `(void *)(${part.expression})` : `${accessorOf(part)}()`;
}

/** What the unit of the source `index` needs at file scope, to take such values or to give them. */
export function fixedAccessors(variables: Variable[], index: number): string[] {
  const lines = fixedPartsOf(variables).flatMap((part) => {
    if (part.source === 0) return [];
    const name = accessorOf(part);
    if (index === 0) return declareAccessor(name);
    return part.source === index
      ? `${declareAccessor(name)} void *${name}(void) { return (void *)(${part.expression}); }`
      : [];
  });
  return [...new Set(lines)];
}
