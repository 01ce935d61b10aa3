import type { Type } from '../code/types.js';
import type { Role, Variable } from '../parts.js';
import type { Domain } from './domain.js';
import type { Program } from './program.js';
import { refusal } from './refusal.js';
import { type Planner, type Site, statedAlignment } from './site.js';

/** Plans one variable from the top. */
export async function variableOf(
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

/** The number in brackets, where it cannot depend on an input. */
export async function constantExtent(text: string | undefined, domain: Domain, program: Program): Promise<number> {
  const known = await program.constant(text ?? '');
  if ('value' in known && known.value > 0 && Number.isInteger(Number(known.value))) return Number(known.value);
  throw refusal(domain.input, `[${text ?? ''}] must hold a constant above zero.${program.suggestion(text ?? '')}`);
}
