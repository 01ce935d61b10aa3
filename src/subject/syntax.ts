import { fileURLToPath } from 'node:url';
import type { Parser, Tree } from 'web-tree-sitter';

type Language = 'c' | 'c++';

const grammarFiles: Record<Language, string> = { c: 'tree-sitter-c.wasm', 'c++': 'tree-sitter-cpp.wasm' };
const parsers: Partial<Record<Language, Promise<Parser>>> = {};
let runtime: ReturnType<typeof loadRuntime> | undefined;

async function loadRuntime() {
  const treeSitter = await import('web-tree-sitter');
  await treeSitter.Parser.init();
  return treeSitter;
}

async function loadParser(language: Language): Promise<Parser> {
  runtime ??= loadRuntime();
  const { Language, Parser } = await runtime;
  const grammar = new URL(`../../dist/grammars/${grammarFiles[language]}`, import.meta.url);
  return new Parser().setLanguage(await Language.load(fileURLToPath(grammar)));
}

/**
 * Parses C or C++. Text that the grammar rejects becomes error nodes, never an exception. Node indices count UTF-16
 * units, as `text.slice` does. The tree lives in WebAssembly memory: call `delete()` on it when done.
 */
export async function parse(text: string, language: Language): Promise<Tree> {
  parsers[language] ??= loadParser(language);
  const tree = (await parsers[language]).parse(text);
  if (!tree) throw new Error(`the ${language} parser has no grammar`);
  return tree;
}

/** The grammar can read `x == (y) && z` as a cast of `& &z`. These are the parentheses that it took for casts so. */
export function falseCasts({ rootNode }: Tree): { start: number; end: number }[] {
  return rootNode.descendantsOfType('cast_expression').flatMap((cast) => {
    const end = cast.children.find(({ type }) => type === ')')?.endIndex;
    return end && cast.childForFieldName('value')?.text.startsWith('&&') ? { start: cast.startIndex, end } : [];
  });
}
