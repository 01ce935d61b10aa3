import { resolve } from 'node:path';
import { LongpoleError } from '../../support/errors.js';
import type { Callee } from '../subject.js';
import { closing, splitOutside, wordPattern } from './brackets.js';
import type { Entry } from './dwarf.js';
import { notFound } from './not-found.js';
import { cppAddress, directCall, type FunctionName, parseFunctionName, usingDirectives } from './overloads.js';
import { type Definition, isWeak, type Preprocessed } from './preprocessed.js';
import type { Probe, Reply } from './probe.js';
import { identityOf, spellAssignable, underlying } from './type-names.js';
import { type Type, typeOf } from './types.js';

export interface Parameter {
  name: string;
  type: Type;
  /** How C declares it. C++ deduces that from the function. */
  spelling: string;
  /** For `m[rows][4]`, which debug information reduces to a pointer: the text in each pair of brackets. */
  declared: string[];
}

export interface Routine {
  name: string;
  /** The namespaces and classes around it. */
  scope: string[];
  /** Of the source that defines it. */
  probe: Probe;
  location: { file: string; line: number };
  callee: Callee;
  parameters: Parameter[];
  isVariadic: boolean;
}

function parametersOf(entry: Entry): Entry[] {
  return entry.children.flatMap((child) =>
    child.tag === 'GNU_formal_parameter_pack' ? parametersOf(child) : child.tag === 'formal_parameter' ? child : [],
  );
}

/** The entry of the function whose address is the answer, if the source defines it. */
function subprogramOf(reply: Reply, name: FunctionName, language: string): Entry | undefined {
  if ('error' in reply || reply.undefinedSymbol !== undefined) return undefined;
  const { entries, type } = reply;
  const defined = entries.filter(
    (entry) =>
      entry.tag === 'subprogram' &&
      ['low_pc', 'ranges', 'inline'].some((attribute) => entry.attributes.has(attribute)) &&
      (entry.name === name.base || entry.name?.startsWith(`${name.base}<`)),
  );
  if (language === 'c') return defined[0];
  const signature = (entry?: Entry) =>
    entry &&
    parametersOf(entry)
      .map((parameter) => identityOf(parameter.type))
      .join();
  // Old versions of gcc describe a pointer to a member function as the structure that implements it.
  const pointer = underlying(type)?.children.find((member) => member.name === '__pfn')?.type ?? type;
  const matching = defined.filter((entry) => signature(entry) === signature(underlying(underlying(pointer)?.type)));
  return matching.find((entry) => entry.scope.join().replace(/<.*>/, '') === name.scope.join()) ?? matching[0];
}

async function declaredExtents(
  name: string,
  type: Type,
  definition: Definition | undefined,
  probe: Probe,
): Promise<string[]> {
  if (!definition || type.kind !== 'pointer' || type.isReference) return [];
  const declarator = wordPattern(name, '\\s*$');
  const text =
    splitOutside(definition.parameters, ',').find((piece) => declarator.test(piece.replace(/\[.*/, ''))) ?? '';
  const extents: string[] = [];
  let rest = text.split(wordPattern(name, '\\s*(?=\\[)'))[1] ?? '';
  while (rest.startsWith('[')) {
    const close = closing(rest, 0);
    extents.push(
      rest
        .slice(1, close)
        .replace(/\b(static|const|volatile|_*restrict_*)\b/g, '')
        .trim(),
    );
    rest = rest.slice(close + 1).trimStart();
  }
  if (extents.length > 0 || !/^[\w\s:]+$/.test(text)) return extents;
  // With neither a star nor brackets, the type's name may hide an array.
  const reply = await probe.type(text.replace(declarator, '').replace(/\bregister\b/, ''));
  const named = 'error' in reply ? undefined : typeOf(reply.type);
  return named?.kind === 'array' && named.count !== undefined ? [String(named.count)] : [];
}

/** Follows `#define old_name new_name`. */
function unaliased(name: FunctionName, code: Preprocessed): FunctionName {
  let { base } = name;
  for (const seen = new Set<string>(); !seen.has(base); ) {
    seen.add(base);
    base = /^\w+$/.exec(code.macro(base) ?? '')?.[0] ?? base;
  }
  return { ...name, base };
}

interface Found extends Pick<Callee, 'preface' | 'address'> {
  entry: Entry;
  definition: Definition | undefined;
  location: Routine['location'];
  /** The symbol table of a build that holds it. */
  symbols: string[];
}

/** The function of that name, if this source defines it. */
export async function findFunction(probe: Probe, written: FunctionName): Promise<Found | { error?: string }> {
  const { code } = probe;
  const { language, path, cwd } = code.source;
  const name = unaliased(written, code);
  const { preface, address } =
    language === 'c'
      ? { preface: `extern __typeof__(${name.base}) ${name.base};`, address: `&${name.base}` }
      : cppAddress(written, code);
  const reply = await probe.constant(address, preface);
  if ('error' in reply) return reply;
  let entry = subprogramOf(reply, name, language);
  if (!entry && underlying(reply.type)?.tag !== 'pointer_type') {
    entry = subprogramOf(await probe.constant(address, `${preface}\n${directCall(name, address)}`), name, language);
  }
  if (!entry) return {};
  const line = entry.number('decl_line') ?? 1;
  const definitions = code.definitions(name.base);
  const definition = definitions.toSorted((a, b) => Math.abs(a.line - line) - Math.abs(b.line - line)).at(0);
  const location = { file: resolve(cwd, definition?.file ?? path), line: definition?.line ?? line };
  return { entry, preface, address, definition, location, symbols: reply.symbols };
}

async function readFrom(probe: Probe, written: FunctionName): Promise<Routine | { error?: string }> {
  const found = await findFunction(probe, written);
  if (!('entry' in found)) return found;
  const { entry, preface, address, definition, location } = found;
  const { language } = probe.code.source;
  probe.context = usingDirectives(entry.scope, probe.code);

  const formal = parametersOf(entry);
  const isMethod = formal[0]?.has('artificial') ?? false;
  const parameters = formal.map(async (parameter, i): Promise<Parameter> => {
    const isShared = formal.some((other) => other !== parameter && other.name === parameter.name);
    const own = isMethod && i === 0 ? 'self' : parameter.name && !isShared ? parameter.name : `arg${i + 1}`;
    const type = typeOf(parameter.type);
    const spelling = language === 'c' ? spellAssignable(parameter.type) : '';
    return { name: own, type, spelling, declared: await declaredExtents(own, type, definition, probe) };
  });
  // A C99 inline definition has no address until it is redeclared. Another source may do so too, hence weak.
  const isInline = entry.has('external') && /\b_*inline_*\b/.test(definition?.head ?? '');
  const cPreface = isInline ? preface.replace(/;$/, ' __attribute__((__weak__));') : '';
  const returned = typeOf(entry.type);
  const isScalar = returned.kind === 'pointer' ? !returned.isReference : ['int', 'float'].includes(returned.kind);
  return {
    name: written.qualified,
    scope: written.scope,
    probe,
    location,
    callee: {
      preface: language === 'c' ? cPreface : `${preface}\n${probe.context}`,
      address,
      isMethod,
      returns: returned.kind === 'void' ? 'void' : isScalar ? 'scalar' : 'object',
      resultSpelling: language === 'c' ? spellAssignable(entry.type) : '',
    },
    parameters: await Promise.all(parameters),
    isVariadic: entry.all('unspecified_parameters').length > 0,
  };
}

/** Finds the function among the sources, and reads its parameters. */
export async function readRoutine(fn: string, probes: Probe[]): Promise<Routine> {
  const name = parseFunctionName(fn);
  if (!name)
    throw new LongpoleError('usage', `--fn takes the name of a function, such as parse or 'ns::f(int)', not ${fn}.`);
  const definitionsIn = ({ code }: Probe) => code.definitions(unaliased(name, code).base);
  const defining = probes.filter((probe) => definitionsIn(probe).length > 0);
  const strong = defining.filter((probe) => !definitionsIn(probe).every(isWeak));
  const mentioning = probes.filter(({ code }) => code.mentions(name.base));
  const reasons: (string | undefined)[] = [];
  for (const probe of new Set([...strong, ...defining, ...mentioning])) {
    const found = await readFrom(probe, name);
    if ('callee' in found) return found;
    reasons.push(found.error);
  }
  throw notFound(
    name,
    probes.map(({ code }) => code),
    defining.length === 0 && reasons.includes(undefined) ? undefined : reasons[0],
  );
}
