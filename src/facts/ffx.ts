import type { Location } from '../harness/module.js';
import { LongpoleError } from '../support/errors.js';
import { readText, shortPath } from '../support/files.js';
import { didYouMean } from '../support/suggest.js';
import { type Fact, type Limits, type LoopFact, unchecked } from './fact.js';
import { findLoop } from './find-loop.js';
import type { Survey } from './survey.js';

/** An element of an OTAWA flow fact file. */
interface FfxElement {
  name: string;
  attributes: Record<string, string | undefined>;
  location: Location;
  /** The names of the elements around it. */
  within: string[];
}

type XmlNode = Record<string | symbol, unknown>;

const counts = { mincount: 'min', maxcount: 'max', totalcount: 'total' } as const;
/** Elements that limit what is inside them to some of a loop's entries. */
const contexts = ['call', 'context', 'case', 'iteration'];

export async function readFfx(file: string): Promise<FfxElement[]> {
  const { XMLParser, XMLValidator } = await import('fast-xml-parser');
  const text = await readText(file);
  const verdict = XMLValidator.validate(text);
  if (verdict !== true) {
    throw new LongpoleError('config', `${shortPath(file)}:${verdict.err.line}: not an FFX file. ${verdict.err.msg}`);
  }
  const options = { preserveOrder: true, ignoreAttributes: false, attributeNamePrefix: '', captureMetaData: true };
  const elements: FfxElement[] = [];
  let [line, counted] = [1, 0];
  const visit = (node: XmlNode, within: string[]): void => {
    const name = Object.keys(node).find((key) => key !== ':@') ?? '';
    if (/^[?#]/.test(name)) return;
    const { startIndex } = node[XMLParser.getMetaDataSymbol() as symbol] as { startIndex: number };
    for (; counted < startIndex; counted++) if (text[counted] === '\n') line++;
    elements.push({
      name,
      attributes: (node[':@'] ?? {}) as FfxElement['attributes'],
      location: { file, line },
      within,
    });
    for (const child of node[name] as XmlNode[]) visit(child, [...within, name]);
  };
  for (const node of new XMLParser(options).parse(text)) visit(node, []);
  if (elements[0]?.name !== 'flowfacts') {
    throw new LongpoleError('config', `${shortPath(file)} is not an FFX file: it should start with <flowfacts>.`);
  }
  return elements;
}

function limitsOf({ attributes }: FfxElement): Limits | string {
  const limits: Limits = {};
  for (const [name, value = ''] of Object.entries(attributes)) {
    if (name in counts) {
      // NOCOMP marks a bound that oRange could not compute.
      if (value === 'NOCOMP') continue;
      if (!/^\s*(\d+|0x[\da-f]+)\s*$/i.test(value)) return `Its ${name} is not a whole number.`;
      limits[counts[name as keyof typeof counts]] = Number(value);
      continue;
    }
    const hint = /^(max|min|total)$/.test(name) ? ` Did you mean ${name}count?` : didYouMean(name, Object.keys(counts));
    if (hint) return `OTAWA has no attribute ${name}.${hint}`;
  }
  return limits;
}

function loopFact(survey: Survey, element: FfxElement): LoopFact | string {
  const { source, line = '' } = element.attributes;
  if (!source || !/^\d+$/.test(line.trim())) return 'It has no source and line. Addresses belong to another build.';
  const limits = limitsOf(element);
  if (typeof limits === 'string') return limits;
  const loop = findLoop(survey, source, Number(line));
  const isPartial = element.within.some((name) => contexts.includes(name));
  const remark = isPartial ? 'It is given for one context, and held against every entry to the loop.' : undefined;
  return typeof loop === 'string' ? loop : { kind: 'loop', loop, format: 'ffx', remark, ...limits };
}

function problemOf(survey: Survey, { name, attributes }: FfxElement): string | undefined {
  if (name === 'not-all') return 'Conflicts between paths are not checked.';
  const hint = didYouMean(name, ['loop']);
  if (hint) return `OTAWA has no element ${name}.${hint}`;
  const named = name === 'function' && attributes.extern !== 'true' ? (attributes.name ?? attributes.label) : undefined;
  if (named === undefined || named.startsWith('_Z') || survey.functionNames.includes(named)) return undefined;
  return `The sources define no function ${named}.${didYouMean(named, survey.functionNames)}`;
}

/** A bound given once for each call site holds, wherever the loop is called from, only as the loosest of them. */
function acrossContexts(facts: LoopFact[]): LoopFact {
  const combined = (key: keyof Limits, combine: (a: number, b: number) => number): number | undefined => {
    const values = facts.map((fact) => fact[key]);
    return values.every((value) => value !== undefined) ? values.reduce((a, b) => combine(a, b)) : undefined;
  };
  const remark = facts.length > 1 ? `The loosest of ${facts.length} contexts is checked.` : facts[0].remark;
  const total = combined('total', (a, b) => a + b);
  return { ...facts[0], min: combined('min', Math.min), max: combined('max', Math.max), total, remark };
}

/** A count that some of a loop's contexts lack bounds nothing, since the probes do not tell contexts apart. */
function partialCounts(survey: Survey, facts: LoopFact[]): Fact[] {
  const reason = "Only some of the loop's contexts have one, and contexts are not told apart.";
  return Object.entries(counts).flatMap(([name, key]) => {
    const given = facts.filter((fact) => fact[key] !== undefined).length;
    return given > 0 && given < facts.length ? unchecked(name, survey.loops[facts[0].loop].location, reason) : [];
  });
}

export function ffxFacts(survey: Survey, elements: FfxElement[]): Fact[] {
  const problems: Fact[] = [];
  const byLoop = new Map<number, LoopFact[]>();
  for (const element of elements.filter(({ within }) => !within.includes('not-all'))) {
    const read = element.name === 'loop' ? loopFact(survey, element) : problemOf(survey, element);
    if (typeof read === 'object') byLoop.set(read.loop, [...(byLoop.get(read.loop) ?? []), read]);
    else if (read) problems.push(unchecked(`<${element.name}>`, element.location, read));
  }
  const loops = [...byLoop.values()].map(acrossContexts);
  const partial = [...byLoop.values()].flatMap((facts) => partialCounts(survey, facts));
  return [...loops.filter(({ min, max, total }) => (min ?? max ?? total) !== undefined), ...partial, ...problems];
}
