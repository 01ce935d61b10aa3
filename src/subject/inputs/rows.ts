import { mentions } from '../code/brackets.js';
import { arrayOf, type Type } from '../code/types.js';
import { leadingExtents, type Step } from './place.js';
import type { Planner, Site } from './site.js';

function product(extents: string[]): string {
  return extents.includes('') ? '' : extents.map((text) => (/^[\w *]+$/.test(text) ? text : `(${text})`)).join(' * ');
}

/** Joins the first `count` dimensions into one, as they lie in memory. */
function flatten(site: Site, count: number): Site {
  const join = (steps: Step[]): Step[] => {
    const extents = leadingExtents(steps).slice(0, count);
    return extents.length < count ? steps : [{ kind: 'elements', extent: product(extents) }, ...steps.slice(count)];
  };
  const wishes = site.wishes.map((wish) => ({ ...wish, steps: join(wish.steps) }));
  const declared = site.declared ?? [];
  return {
    ...site,
    wishes,
    declared: declared.length < count ? [] : [product(declared.slice(0, count))],
    partner: undefined,
  };
}

/**
 * What a pointer to a matrix points at. Rows of constant length stay rows, even behind a plain `float *`; with rows
 * whose length is an input, `m[rows][cols]` becomes `m[rows * cols]`.
 */
export async function rowsBehind(target: Type, site: Site, planner: Planner): Promise<[Type, Site]> {
  let element = target;
  let dimensions = 1;
  for (; element.kind === 'array' && element.size === 0; element = element.element) dimensions++;
  if (dimensions > 1) return [element, flatten(site, dimensions)];
  if (target.kind === 'array' || target.kind === 'pointer' || target.size === 0) return [target, site];

  const [, ...inner] = site.wishes
    .map(({ steps }) => leadingExtents(steps))
    .reduce((a, b) => (b.length > a.length ? b : a), []);
  const known = await Promise.all(
    inner.map((text) =>
      planner.locals.some((name) => mentions(text, name)) ? undefined : planner.program.constant(text),
    ),
  );
  const lengths = known.flatMap((length) =>
    length && 'value' in length && length.value > 0 ? Number(length.value) : [],
  );
  return lengths.length < inner.length
    ? [target, flatten(site, inner.length + 1)]
    : [lengths.reduceRight<Type>(arrayOf, target), site];
}
