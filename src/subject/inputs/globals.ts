import { shortPath } from '../../support/files.js';
import type { Probe } from '../code/probe.js';
import { arrayOf, type Type, typeOf } from '../code/types.js';
import type { InputDescription } from '../description.js';
import type { Role } from '../parts.js';
import type { Root } from './place.js';
import type { Program } from './program.js';
import { asOption, refusal } from './refusal.js';
import type { Wish } from './site.js';

export interface Located {
  role: Role;
  type: Type;
  /** Whether `type` is what the named pointer points at, because the pointer itself cannot be assigned. */
  isBehindPointer?: boolean;
}

interface Sighting {
  source: number;
  type: Type;
  isAssignable: boolean;
  missingSymbol?: string;
}

async function sight(name: string, probe: Probe, source: number): Promise<Sighting | { error: string }> {
  const [pointer, address] = await Promise.all([probe.type(`&(${name})`), probe.constant(`&(${name})`)]);
  const reply = 'error' in pointer ? await probe.type(name) : pointer;
  if ('error' in reply) return reply;
  const found = typeOf(reply.type);
  const type = reply === pointer && found.kind === 'pointer' ? found.target() : found;
  return {
    source,
    type,
    isAssignable: reply === pointer,
    missingSymbol: 'error' in address ? undefined : address.undefinedSymbol,
  };
}

/** The source that defines a name, or failing that the first that declares it. */
async function find(name: string, program: Program): Promise<Sighting | { error?: string }> {
  const words = name.match(/(?<![\w.])[A-Za-z_]\w*/g) ?? [];
  const asked = program.probes.flatMap((probe, i) =>
    words.every((word) => probe.code.mentions(word) || word === 'volatile') || (i === 0 && /[(*]/.test(name))
      ? sight(name, probe, i)
      : [],
  );
  const replies = await Promise.all(asked);
  const sightings = replies.filter((reply) => 'type' in reply);
  return sightings.find(({ missingSymbol }) => missingSymbol === undefined) ?? sightings[0] ?? replies[0] ?? {};
}

function unknownName(
  root: Root,
  reason: string | undefined,
  input: InputDescription | undefined,
  program: Program,
  locals: string[],
): Error {
  const suggestion = program.suggestion(root.name, locals);
  if (root.kind === 'expression') return refusal(input, `${reason}.${suggestion}`);
  const listed = locals.length > 0 ? ` The parameters are ${locals.join(', ')}.` : '';
  const hint =
    reason === undefined ? listed : " A function's own static variables cannot be named; --calls reaches their states.";
  return refusal(input, `${root.name} is neither a parameter nor a global.${suggestion || hint}`);
}

/** Resolves a global, a `static` variable of any source, or a register. */
export async function locateGlobal(root: Root, wishes: Wish[], program: Program, locals: string[]): Promise<Located> {
  const { input } = wishes[0].domain;
  const name = root.kind === 'expression' ? program.withStandardNames(root.name) : root.name;
  const found = await find(name, program);
  if (!('type' in found)) throw unknownName(root, found.error, input, program, locals);
  const { source, type, missingSymbol } = found;
  if (type.kind === 'function')
    throw refusal(
      input,
      `${name} is a function. For what it returns, write ${asOption(`${name}()`, wishes[0].domain.text)}.`,
    );

  const isRegister =
    type.isVolatile && (root.kind === 'expression' || program.probes[source].code.macro(name) !== undefined);
  const isWritable = found.isAssignable && (!type.isConst || isRegister || missingSymbol !== undefined);
  if (isWritable) return { role: { role: 'global', source, expression: name, missingSymbol }, type };

  const target = type.kind === 'pointer' && wishes.every(({ steps }) => steps.length > 0) ? type.target() : undefined;
  if (!target || target.size === 0 || (target.isConst && !target.isVolatile)) {
    const what = found.isAssignable ? 'is const, so the compiler builds its value into the code' : 'is not a variable';
    throw refusal(input, `${name} ${what}. To try other values, change its definition or use -D.`);
  }
  const hasElements = wishes.some(({ steps }) => steps[0].kind === 'elements');
  return {
    role: { role: 'global', source, expression: `*(${name})` },
    type: hasElements ? arrayOf(target, undefined) : target,
    isBehindPointer: !hasElements,
  };
}

/** Resolves a function that the sources declare and none defines. */
export async function locateStub(
  name: string,
  input: InputDescription | undefined,
  program: Program,
): Promise<{ symbol: string; returns: Type }> {
  const found = await find(name, program);
  if (!('type' in found)) {
    const problem =
      found.error === undefined
        ? `no source declares ${name}.${program.suggestion(name)}`
        : `${found.error}. It needs one declaration, which -include can supply.`;
    throw refusal(input, problem);
  }
  if (found.type.kind !== 'function')
    throw refusal(input, `${name} is not a function. Write it without the parentheses.`);
  if (found.missingSymbol === undefined) {
    const file = shortPath(program.probes[found.source].code.source.path);
    throw refusal(
      input,
      `${name} is defined in ${file}, so it cannot be a stub. Leave that source out, or describe what ${name} reads.`,
    );
  }
  return { symbol: found.missingSymbol, returns: found.type.returns };
}
