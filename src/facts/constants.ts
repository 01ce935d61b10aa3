import type { Node } from 'web-tree-sitter';
import type { Source } from '../subject/subject.js';
import { parse } from '../subject/syntax.js';
import { runTool } from '../support/tool.js';

const operations: Record<string, ((a: number, b: number) => number) | undefined> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => Math.trunc(a / b),
  '%': (a, b) => a % b,
  '<<': (a, b) => a * 2 ** b,
  '>>': (a, b) => Math.floor(a / 2 ** b),
};

function evaluate(node: Node | null | undefined): number {
  if (node?.type === 'parenthesized_expression') return evaluate(node.firstNamedChild);
  if (node?.type === 'number_literal') return Number(node.text.replace(/[ul]+$/i, '').replace(/^0(?=\d)/, '0o'));
  const operation = node?.type === 'binary_expression' && operations[node.child(1)?.text ?? ''];
  return operation ? operation(evaluate(node.firstChild), evaluate(node.lastChild)) : Number.NaN;
}

async function macrosOf({ compiler, flags, path, cwd, language }: Source): Promise<Map<string, string>> {
  const definitions = await runTool(compiler, [...flags, '-E', '-dM', '-x', language, path], { cwd });
  return new Map([...definitions.matchAll(/^#define (\w+) (.*)/gm)].map(([, name, body]) => [name, body]));
}

/** Gives the value of integer arithmetic on literals and on the macros of a source, or nothing for other text. */
export function constantsOf(source: Source): (text: string) => Promise<number | undefined> {
  let macros: Promise<Map<string, string>> | undefined;
  const names = /\b[A-Za-z_]\w*/g;
  return async (text) => {
    if (text.search(names) >= 0) macros ??= macrosOf(source);
    const bodies = await macros;
    const expanded = (code: string, open: string[]): string =>
      code.replace(names, (name) =>
        open.includes(name) ? name : expanded(bodies?.get(name) ?? name, [...open, name]),
      );
    const tree = await parse(`(${expanded(text, [])});`, 'c');
    const value = tree.rootNode.hasError ? Number.NaN : evaluate(tree.rootNode.firstChild?.firstChild);
    tree.delete();
    return Number.isSafeInteger(value) && value >= 0 ? value : undefined;
  };
}
