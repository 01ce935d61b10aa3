import { resolve } from 'node:path';
import { split } from 'shlex';
import { type ChipName, chips } from '../../harness/avr/chips.js';

export interface RigCommand {
  kind: 'command';
  program: string;
  args: string[];
  /** Where the option was written: the rig runs there. */
  cwd: string;
}

/** Where a routine runs, when that is not the host. */
export type Target = { kind: 'chip'; chip: ChipName } | RigCommand;

export const targetNames = `host, ${Object.keys(chips).join(', ')} or command:PROGRAM`;

/** The program and its arguments are split as a shell would split them, and nothing in them is expanded. */
export function readTarget(text: string): Target | { kind: 'host' } | undefined {
  const name = text.toLowerCase();
  if (name === 'host') return { kind: 'host' };
  if (Object.hasOwn(chips, name)) return { kind: 'chip', chip: name as ChipName };
  try {
    const [program, ...args] = split(/^command:(.*)$/s.exec(text)?.[1] ?? '');
    return program ? { kind: 'command', program, args, cwd: '.' } : undefined;
  } catch {
    return undefined;
  }
}

export function anchoredTarget(target: Target | { kind: 'host' }, folder: string): typeof target {
  return target.kind === 'command' ? { ...target, cwd: resolve(folder, target.cwd) } : target;
}
