import { field } from '../../condition/nodes.js';
import type { Node } from 'web-tree-sitter';
import type { Program } from './program.js';
import { nameIn } from './statements.js';
import type { SourceFunction } from './unit.js';

/** The functions that a call may mean, going by its name. One in the caller's unit hides those in others. */
export function calleeFinder(program: Program): (caller: SourceFunction, call: Node) => SourceFunction[] {
  const byName = new Map<string | undefined, SourceFunction[]>();
  for (const fn of program.functions) byName.set(fn.name, [...(byName.get(fn.name) ?? []), fn]);
  return (caller, call) => {
    const named = byName.get(nameIn(field(call, 'function'))) ?? [];
    const near = named.filter((fn) => fn.unit === caller.unit);
    return near.length ? near : named;
  };
}

/** For each function, those that it can lead to by direct calls. A recursive function leads to itself. */
export function callGraph(program: Program): (from: SourceFunction) => Set<SourceFunction> {
  const calleesOf = calleeFinder(program);
  const callees = new Map(
    program.functions.map((fn) => [fn, new Set(fn.find('call_expression').flatMap((call) => calleesOf(fn, call)))]),
  );
  return (from) => {
    const reached = new Set(callees.get(from));
    for (const fn of reached) for (const callee of callees.get(fn) ?? []) reached.add(callee);
    return reached;
  };
}

/** Keeps count of the function's activations that are under way, and returns the C that reads it. */
export function trackDepth(program: Program, fn: SourceFunction, purpose: string, onLastExit = ''): string {
  const tally = program.tallies.reserve(`depth for ${purpose} ${fn.key}`);
  const depth = `longpole_tallies[${tally}]`;
  program.define(
    `void longpole_leave${tally}(double *longpole_outer)`,
    `${depth} = *longpole_outer; if (${depth} < 1) { ${onLastExit} }`,
  );
  fn.declare(`double longpole_outer${tally} __attribute__((__cleanup__(longpole_leave${tally}))) = ${depth}++;`);
  return depth;
}

/** Returns a probe that reads the most activations of the function that were under way at once. */
export function countDepth(program: Program, fn: SourceFunction): number {
  const probe = program.probes.reserve(`depth ${fn.key}`);
  fn.onEntry(program.raise(probe, trackDepth(program, fn, 'recursion')));
  return probe;
}

/**
 * Runs `begin` and `end` around each outermost call of a task. Where one task calls another, as `main` calls an
 * entry point, only the inner one is ended.
 */
export function aroundTasks(program: Program, tasks: SourceFunction[], begin: string, end: string): void {
  const open = `longpole_tallies[${program.tallies.reserve('task open')}]`;
  program.define('void longpole_begin(double longpole_depth)', `if (longpole_depth < 2) { ${open} = 1; ${begin} }`);
  program.define('void longpole_end(void)', `if (${open} > 0) { ${open} = 0; ${end} }`);
  for (const task of tasks) {
    // As an initialiser, it runs before the probes on the task's entry.
    const depth = trackDepth(program, task, 'task', 'longpole_end();');
    task.declare(`int longpole_begun __attribute__((__unused__)) = (longpole_begin(${depth}), 0);`);
  }
}
