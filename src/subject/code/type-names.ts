import type { Entry } from './dwarf.js';

const qualifierTags = /^(const|volatile|restrict|atomic)_type$/;
const keywords: Record<string, string> = { structure_type: 'struct', union_type: 'union', enumeration_type: 'enum' };

/** The type under any typedefs and qualifiers. */
export function underlying(entry: Entry | undefined): Entry | undefined {
  return entry && (entry.tag === 'typedef' || qualifierTags.test(entry.tag)) ? underlying(entry.type) : entry;
}

export function hasQualifier(entry: Entry | undefined, tag: 'const_type' | 'volatile_type'): boolean {
  if (!entry) return false;
  const isTransparent = entry.tag === 'typedef' || entry.tag === 'array_type' || qualifierTags.test(entry.tag);
  return entry.tag === tag || (isTransparent && hasQualifier(entry.type, tag));
}

/** The length of each dimension; undefined where it is open or set at run time. */
export function dimensionsOf(array: Entry): (number | undefined)[] {
  return array.all('subrange_type').map((range) => {
    const last = range.number('upper_bound');
    return range.number('count') ?? (last === undefined ? undefined : last + 1);
  });
}

/** The type as a message shows it. */
export function displayName(entry: Entry | undefined): string {
  if (!entry) return 'void';
  switch (entry.tag) {
    case 'const_type':
      return entry.type?.tag === 'pointer_type' ? displayName(entry.type) : `const ${displayName(entry.type)}`;
    case 'pointer_type':
      return entry.type?.tag === 'subroutine_type' ? 'function pointer' : `${displayName(entry.type)} *`;
    case 'reference_type':
    case 'rvalue_reference_type':
      return `${displayName(entry.type)} &`;
    case 'array_type':
      return `${displayName(entry.type)}[${dimensionsOf(entry).join('][')}]`;
    case 'subroutine_type':
      return 'function';
    default:
      if (qualifierTags.test(entry.tag)) return displayName(entry.type);
      return [
        ...entry.scope.filter((name) => !name.startsWith('__')),
        entry.name ?? keywords[entry.tag] ?? 'member pointer',
      ].join('::');
  }
}

/** The type as C spells it, in a form that can stand before a name. */
function spell(entry: Entry | undefined): string {
  if (!entry) return 'void';
  const inner = () => `__typeof__(${spell(entry.type)})`;
  switch (entry.tag) {
    case 'const_type':
    case 'volatile_type':
      return `${inner()} __${entry.tag.replace('_type', '')}__`;
    case 'pointer_type':
      return `${inner()} *`;
    case 'array_type':
      // A pointer to an array of run-time length converts from a plain pointer.
      return dimensionsOf(entry).includes(undefined)
        ? 'void'
        : `__typeof__(${inner()} [${dimensionsOf(entry).join('][')}])`;
    case 'subroutine_type': {
      const named = entry.all('formal_parameter').map((parameter) => spell(parameter.type));
      const rest = named.length > 0 && entry.all('unspecified_parameters').length > 0 ? ', ...' : '';
      return `__typeof__(${inner()} (${named.join(', ') || (entry.has('prototyped') ? 'void' : '')}${rest}))`;
    }
    case 'base_type':
      return entry.name === 'complex'
        ? `_Complex ${entry.number('byte_size') === 8 ? 'float' : 'double'}`
        : (entry.name ?? 'int').replace(/^complex /, '_Complex ');
    case 'typedef':
      return entry.name?.includes('va_list_tag') ? 'void' : (entry.name ?? inner());
    default:
      if (qualifierTags.test(entry.tag)) return inner();
      if (entry.name === undefined || entry.name.includes('va_list_tag')) return entry.type ? inner() : 'void';
      return `${keywords[entry.tag]} ${entry.name}`;
  }
}

function spellUnqualified(entry: Entry | undefined): string {
  if (entry && qualifierTags.test(entry.tag)) return spellUnqualified(entry.type);
  // A typedef may hide a const, but it may also be the only name that a struct has.
  const type = underlying(entry);
  const canUnwrap = type?.tag === 'pointer_type' || type?.name !== undefined || !type;
  return entry?.tag === 'typedef' && hasQualifier(entry, 'const_type') && canUnwrap
    ? spellUnqualified(entry.type)
    : spell(entry);
}

/** How C declares a variable of this type that can be assigned, and written through if it is a pointer. */
export function spellAssignable(entry: Entry | undefined): string {
  const type = underlying(entry);
  const isToConst = type?.tag === 'pointer_type' && hasQualifier(type.type, 'const_type');
  return isToConst ? `__typeof__(${spellUnqualified(type.type)}) *` : spellUnqualified(entry);
}

/** Equal for two parameters exactly when they have the same type. */
export function identityOf(entry: Entry | undefined): string {
  const type = underlying(entry);
  if (!type?.type || type.tag === 'enumeration_type') return displayName(type);
  const constant = hasQualifier(type.type, 'const_type') ? 'const' : '';
  return `${type.tag}${dimensionsOf(type)}(${constant} ${identityOf(type.type)})`;
}
