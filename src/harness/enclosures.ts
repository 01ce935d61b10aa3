/**
 * A stand-alone program has all the sources in one unit, where what each kept to itself would meet: two `static int
 * count;` silently become one variable. So each source is enclosed in lines that rename what clashes and undo its macros.
 */
import type { Node } from 'web-tree-sitter';
import type { Source } from '../subject/subject.js';
import { parse } from '../subject/syntax.js';
import { readText } from '../support/files.js';

interface Names {
  /** Static variables and functions, types and enumerators. */
  private: Set<string>;
  public: Set<string>;
  /** Each with the line that defines it. */
  macros: Map<string, string>;
}

interface Enclosure {
  /** For the top of the program, since a system header reads them only once. */
  features: string[];
  before: string[];
  after: string[];
}

function declaredName(declarator: Node): string | undefined {
  if (/^(type_)?identifier$/.test(declarator.type)) return declarator.text;
  const inner = declarator.childForFieldName('declarator') ?? declarator.namedChildren[0];
  return inner && declarator.type.endsWith('declarator') ? declaredName(inner) : undefined;
}

function collect(node: Node, names: Names): void {
  const name = node.childForFieldName('name')?.text;
  if (name && /^preproc_(function_)?def$/.test(node.type)) names.macros.set(name, node.text.trimEnd());
  if (name && (node.type === 'enumerator' || (node.type.endsWith('_specifier') && node.childForFieldName('body'))))
    names.private.add(name);
  const isStatic = node.children.some(({ type, text }) => type === 'storage_class_specifier' && text === 'static');
  if (/^(declaration|function_definition|type_definition)$/.test(node.type)) {
    const scope = isStatic || node.type === 'type_definition' ? names.private : names.public;
    for (const each of node.childrenForFieldName('declarator').flatMap((part) => declaredName(part) ?? []))
      scope.add(each);
  }
  if (!/^(compound_statement|parameter_list|initializer_list|namespace_definition)$/.test(node.type))
    for (const child of node.namedChildren) collect(child, names);
}

async function namesIn({ path, language }: Source): Promise<Names> {
  // In capitals, the keyword is a macro for itself.
  const tree = await parse((await readText(path)).replace(/^STATIC\b/gm, 'static'), language);
  const names: Names = { private: new Set(), public: new Set(), macros: new Map() };
  collect(tree.rootNode, names);
  tree.delete();
  return names;
}

/** One for each source. The first comes last in the program, and keeps its names unless another source exports one. */
export async function enclosuresOf(sources: Source[]): Promise<Enclosure[]> {
  if (sources.length === 1) return [{ features: [], before: [], after: [] }];
  const all = await Promise.all(sources.map(namesIn));
  return all.map((own, index) => {
    const clashes = (name: string): boolean =>
      all.some((other) => other !== own && (other.private.has(name) ? index > 0 : other.public.has(name)));
    const renamed = [...own.private].filter(clashes);
    const macros = [...(index > 0 ? own.macros.keys() : []), ...renamed];
    return {
      features: [...own.macros].flatMap(([name, line]) => (/^_\w+_SOURCE$/.test(name) ? line : [])),
      before: [
        ...macros.map((name) => `#pragma push_macro("${name}")`),
        ...renamed.map((name) => `#define ${name} ${name}_of_unit_${index}`),
      ],
      after: macros.map((name) => `#pragma pop_macro("${name}")`),
    };
  });
}
