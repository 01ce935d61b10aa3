import {
  type CallsShape,
  type IntShape,
  type Layout,
  layoutOf,
  type RecordShape,
  type Shape,
  type UnionShape,
} from './shape.js';

/** A shape and where it starts in a record. */
export interface Place<S = Shape> {
  shape: S;
  at: number;
}

/** The records around a place, innermost first: where a tied length is looked up. */
export type Scopes = readonly Place<RecordShape | UnionShape>[];

const layouts = new WeakMap<Shape | CallsShape, Layout>();

/** `layoutOf`, worked out once per shape: walks over large arrays ask for it at every element. */
export function knownLayout(shape: Shape | CallsShape): Layout {
  const layout = layouts.get(shape) ?? layoutOf(shape);
  layouts.set(shape, layout);
  return layout;
}

function follow(from: Place, path: readonly string[]): Place | undefined {
  if (path.length === 0) return from;
  const { shape, at } = from;
  if (shape.kind !== 'record' && shape.kind !== 'union') return undefined;
  const index = shape.fields.findIndex((field) => field.name === path[0]);
  if (index < 0) return undefined;
  return follow({ shape: shape.fields[index].shape, at: at + knownLayout(shape).offsets[index] }, path.slice(1));
}

export function findLength(scopes: Scopes, path: readonly string[]): Place<IntShape> {
  for (const scope of scopes) {
    const found = follow(scope, path);
    if (found?.shape.kind === 'int') return { shape: found.shape, at: found.at };
  }
  throw new Error(`the shape has no integer ${path.join('.')} to tie a length to`);
}

/** The record of the new variables, and that of call number `index`. */
export function callPlaces(shape: CallsShape, index: number): { once: Place<RecordShape>; each: Place<RecordShape> } {
  const [once, first] = knownLayout(shape).offsets;
  return {
    once: { shape: shape.once, at: once },
    each: { shape: shape.each, at: first + index * knownLayout(shape.each).size },
  };
}
