import type { Preprocessed } from './preprocessed.js';

/** The parts of `--fn`: `ns::f`, and for one of several overloads `ns::f(int, int)` or `C::f(int) const`. */
export interface FunctionName {
  qualified: string;
  scope: string[];
  /** Without scope or template arguments. */
  base: string;
  parameters?: string;
  isConst: boolean;
}

const functionName =
  /^(?:::)?(?<qualified>(?<scope>(?:[\p{ID_Continue}$]+(?:<[^()]*>)?::)*)(?<base>operator\s*(?:\(\)|[^\w\s()]+)|[\p{ID_Continue}$]+)(?:<[^()]*>)?)\s*(?:\((?<parameters>[^;{}]*)\)\s*(?<isConst>const)?)?$/u;

export function parseFunctionName(text: string): FunctionName | undefined {
  const groups = functionName.exec(text.trim())?.groups;
  if (!groups) return undefined;
  const scope = groups.scope.replace(/<.*>/, '').split('::').slice(0, -1);
  return {
    qualified: groups.qualified,
    scope,
    base: groups.base,
    parameters: groups.parameters,
    isConst: Boolean(groups.isConst),
  };
}

/** Deduces the one overload that has the given parameters. The last argument breaks a tie over `const`. */
const picker = `template <class> struct longpole_pick;
template <class... longpole_A> struct longpole_pick<void(longpole_A...)> {
  template <class longpole_R>
  static constexpr auto longpole_of(longpole_R (*longpole_f)(longpole_A...), ...) -> decltype(longpole_f) { return longpole_f; }
  template <class longpole_R, class longpole_C>
  static constexpr auto longpole_of(longpole_R (longpole_C::*longpole_f)(longpole_A...), int) -> decltype(longpole_f) { return longpole_f; }
  template <class longpole_R, class longpole_C>
  static constexpr auto longpole_of(longpole_R (longpole_C::*longpole_f)(longpole_A...) const, long) -> decltype(longpole_f) { return longpole_f; }
};`;

/** Makes the names of the namespaces around a function visible, as they are inside it. */
export function usingDirectives(scope: string[], code: Preprocessed): string {
  const firstClass = scope.findIndex(
    (name) => !/^\w+$/.test(name) || !new RegExp(`\\bnamespace\\s+(\\w+::)*${name}\\b`).test(code.text),
  );
  const namespaces = firstClass < 0 ? scope : scope.slice(0, firstClass);
  return namespaces.map((_, i) => `using namespace ::${namespaces.slice(0, i + 1).join('::')};`).join(' ');
}

/** A C++ expression for the function's address, and the declarations that it needs. */
export function cppAddress(name: FunctionName, code: Preprocessed): { preface: string; address: string } {
  if (name.parameters === undefined) return { preface: '', address: `&::${name.qualified}` };
  return {
    preface: `${picker}\nnamespace longpole_scope { ${usingDirectives(name.scope, code)} typedef void longpole_signature(${name.parameters}); }`,
    address: `longpole_pick<longpole_scope::longpole_signature>::longpole_of(&::${name.qualified}, ${name.isConst ? '0L' : '0'})`,
  };
}

/** Declarations that make the compiler emit a virtual function, whose address alone only names a slot in a table. */
export function directCall({ base }: FunctionName, address: string): string {
  const emitter = (qualifier: string) => `template <class longpole_R, class longpole_C, class... longpole_A>
auto longpole_emitter(longpole_R (longpole_C::*)(longpole_A...)${qualifier}) -> longpole_R (*)() {
  return [] () -> longpole_R { return longpole_some<longpole_C${qualifier} &>().longpole_C::${base}(longpole_some<longpole_A>()...); };
}`;
  return `extern void (*longpole_anything)();
template <class longpole_T> longpole_T longpole_some() { return reinterpret_cast<longpole_T (*)()>(longpole_anything)(); }
${emitter('')}
${emitter(' const')}
__attribute__((__used__)) auto longpole_emitted = longpole_emitter(${address});`;
}
