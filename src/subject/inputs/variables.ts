import { mentions } from '../code/brackets.js';
import type { Parameter, Routine } from '../code/routine.js';
import { arrayOf, type Type, typeOf } from '../code/types.js';
import type { Description } from '../description.js';
import type { Role, Variable } from '../parts.js';
import { anyValue, type Domain, initialValue, isKept, parseDomain } from './domain.js';
import { locateGlobal, locateStub } from './globals.js';
import { partnerOf } from './partners.js';
import { parsePlace, type Root } from './place.js';
import { TypePlanner } from './plan.js';
import type { Program } from './program.js';
import { refusal } from './refusal.js';
import { scalarShape } from './scalars.js';
import { arrive, type Planner, type Site, statedAlignment, statedExtent, stepInside, type Wish } from './site.js';

interface Named {
  root: Root;
  wishes: Wish[];
}

/** The inputs, gathered under the variable that each starts from. */
function gather({ inputs, setup }: Description): Map<string, Named> {
  const named = new Map<string, Named>();
  for (const input of inputs) {
    const { root, steps } = parsePlace(input);
    const domain = parseDomain(input);
    if (domain.kind === 'setup' && !setup?.trim())
      throw refusal(input, 'there is no --setup to assign it. Add one, or use out for zeroed storage.');
    if (domain.afterwards !== undefined && root.kind !== 'stub')
      throw refusal(input, "then is for the values of a stub, as in 'ready()[8]=0|1 then 1'.");
    const key = root.kind === 'stub' ? `${root.name}()` : root.name;
    const earlier = named.get(key);
    if (earlier?.root.kind === 'new' && root.kind === 'new')
      throw refusal(input, `${key} is declared twice. Give its type only once.`);
    named.set(key, {
      root: earlier?.root.kind === 'new' ? earlier.root : root,
      wishes: [...(earlier?.wishes ?? []), { steps, domain }],
    });
  }
  return named;
}

async function variableOf(
  name: string,
  role: Role,
  type: Type,
  given: Partial<Site> & Pick<Site, 'wishes' | 'domain'>,
  planner: Planner,
): Promise<Variable> {
  const site = { place: name, enclosing: [], ...given };
  const alignment = type.kind === 'pointer' ? type.alignment : Math.max(type.alignment, statedAlignment(site));
  return { ...role, name, size: type.size, alignment, part: await planner.plan(type, site) };
}

function planParameter(parameters: Parameter[], index: number, wishes: Wish[], planner: Planner): Promise<Variable> {
  const { name, type: passed, spelling, declared } = parameters[index];
  const type = passed.kind === 'pointer' && passed.isReference ? passed.target() : passed;
  const site: Site = {
    place: name,
    wishes,
    domain: anyValue,
    declared,
    partner: partnerOf(parameters, index),
    enclosing: [],
  };
  const { domain } = arrive(site);
  const isObject = !['int', 'float', 'pointer'].includes(type.kind);
  const isPlainC = planner.program.main.code.source.language === 'c';
  const isConstructed = domain.kind === 'setup' || (type.kind === 'opaque' && isKept(domain));
  const holding = !isObject ? 'scalar' : isPlainC ? 'local' : isConstructed ? 'constructed' : 'storage';
  return variableOf(name, { role: 'parameter', spelling, holding }, type, site, planner);
}

async function constantExtent(text: string | undefined, domain: Domain, program: Program): Promise<number> {
  const known = await program.constant(text ?? '');
  if ('value' in known && known.value > 0 && Number.isInteger(Number(known.value))) return Number(known.value);
  throw refusal(domain.input, `[${text ?? ''}] must hold a constant above zero.${program.suggestion(text ?? '')}`);
}

async function planNew(
  root: Root & { kind: 'new' },
  wishes: Wish[],
  routine: Routine,
  planner: Planner,
): Promise<Variable> {
  const { program } = planner;
  const { steps, domain } =
    wishes.find((wish) => mentions(wish.domain.input?.place ?? '', root.type.split(/\W/)[0])) ?? wishes[0];
  if (root.isArgument && !routine.isVariadic)
    throw refusal(domain.input, `${routine.name} takes no further arguments. Leave out the dots.`);
  const spelling = program
    .withStandardNames(root.type.includes('*') ? root.type : root.type.replace(/\bconst\b/, ''))
    .trim();
  const reply = await program.main.type(spelling);
  const base = 'error' in reply ? undefined : typeOf(reply.type);
  if (!base?.size)
    throw refusal(
      domain.input,
      `${root.type} is not a complete type in the routine's source.${program.suggestion(root.type)}`,
    );
  const extents = steps.slice(
    0,
    steps.findLastIndex((_, i) => steps.slice(0, i + 1).every(({ kind }) => kind === 'elements')) + 1,
  );
  // For `char *s[8]=text` the brackets give the string's length, as they would for a parameter.
  const dimensions = base.kind === 'pointer' && extents.length > 0 ? extents.length - 1 : extents.length;
  const inner = await Promise.all(
    extents.slice(1, dimensions).map((step) => constantExtent('extent' in step ? step.extent : '', domain, program)),
  );
  const type = dimensions === 0 ? base : arrayOf(inner.reduceRight<Type>(arrayOf, base), undefined);
  const variable = await variableOf(
    root.name,
    { role: 'new', spelling, dimensions, isArgument: root.isArgument },
    type,
    { wishes, domain: anyValue },
    planner,
  );
  return dimensions > 0 && isKept(domain) ? { ...variable, alignment: Math.max(16, variable.alignment) } : variable;
}

async function planStub(name: string, wishes: Wish[], planner: Planner): Promise<Variable> {
  const { program } = planner;
  const { domain } = wishes[0];
  const key = `${name}()`;
  const { symbol, returns } = await locateStub(name, domain.input, program);
  if (returns.kind === 'void') {
    const part = { kind: 'kept', place: key, domain: domain.text, size: 0, isNamed: true } as const;
    return { role: 'stub', symbol, name: key, size: 0, alignment: 1, part };
  }
  if (returns.kind !== 'int' && returns.kind !== 'float' && returns.kind !== 'pointer') {
    throw refusal(
      domain.input,
      `${name} returns a ${returns.name}. Define it in a source of your own, and name a global that it returns.`,
    );
  }
  const extent = statedExtent({ wishes, place: key });
  const type = extent === undefined ? returns : arrayOf(returns, await constantExtent(extent, domain, program));
  let afterwards = domain.afterwards;
  if (afterwards !== undefined && returns.kind !== 'pointer') {
    const { domain: values } = await scalarShape(
      returns,
      { ...domain, kind: 'values', terms: [[afterwards]] },
      program,
    );
    const [value] = values.kind === 'choice' ? values.values : [];
    afterwards = typeof value === 'bigint' ? `${BigInt.asUintN(64, value)}ULL` : String(value);
  }
  const { kind, size } = returns;
  const role: Role = {
    role: 'stub',
    symbol,
    returns: { kind, size, signed: kind === 'int' && returns.signed },
    afterwards: afterwards?.replace(/^NULL$/, '0'),
  };
  return variableOf(key, role, type, { wishes, domain: anyValue }, planner);
}

async function planGlobal({ root, wishes }: Named, planner: Planner): Promise<Variable> {
  const { role, type, isBehindPointer } = await locateGlobal(root, wishes, planner.program, planner.locals);
  const through = { place: `(*${root.name})`, fieldPrefix: `${root.name}->`, wishes: stepInside(wishes) };
  return variableOf(root.name, role, type, { wishes, domain: initialValue, ...(isBehindPointer && through) }, planner);
}

/** The parameters, then whatever else the description names, each with what it holds. Lengths are not yet tied. */
export async function planVariables(description: Description, routine: Routine, program: Program): Promise<Variable[]> {
  const named = gather(description);
  const { parameters } = routine;
  const declared = [...named.values()].filter(({ root }) => root.kind === 'new').map(({ root }) => root.name);
  const planner = new TypePlanner(program, [...parameters.map(({ name }) => name), ...declared]);
  const planned = parameters.map(({ name }, i) => {
    const own = named.get(name);
    named.delete(name);
    if (own?.root.kind !== 'new') return async () => planParameter(parameters, i, own?.wishes ?? [], planner);
    throw refusal(own.wishes[0].domain.input, `${name} is a parameter already. Write it without its type.`);
  });
  const others = [...named.values()].map(({ root, wishes }) => async () => {
    if (root.kind === 'new') return planNew(root, wishes, routine, planner);
    return root.kind === 'stub' ? planStub(root.name, wishes, planner) : planGlobal({ root, wishes }, planner);
  });
  // A misspelt name often leaves a parameter undescribed too, so its error is the one to show.
  const results = await Promise.allSettled([...planned, ...others].map((plan) => plan()));
  const failed = [...results.slice(planned.length), ...results].find((result) => result.status === 'rejected');
  if (failed) throw failed.reason;
  return results.flatMap((result) => (result.status === 'fulfilled' ? result.value : []));
}
