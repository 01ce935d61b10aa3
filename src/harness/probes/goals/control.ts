import type { Flow, Point } from './flow.js';

/** One way out of a point with several. */
interface Edge {
  from: Point;
  way: number;
}

function postOrder(start: Point, nextOf: (point: Point) => Point[]): Point[] {
  const order: Point[] = [];
  const seen = new Set([start]);
  for (const stack = [{ point: start, done: 0 }]; stack.length > 0; ) {
    const top = stack[stack.length - 1];
    const point = nextOf(top.point)[top.done++];
    if (!point) order.push(stack.pop()?.point as Point);
    else if (!seen.has(point)) stack.push({ point, done: 0 });
    if (point) seen.add(point);
  }
  return order;
}

/** The points that can be reached, each before those that it leads to except around a loop. */
export function pointsFrom(start: Point): Point[] {
  return postOrder(start, ({ next }) => next).reverse();
}

/** Cooper, Harvey and Kennedy's iteration, on the reversed graph. A point in an endless loop gets the exit. */
function postDominators(points: Point[], exit: Point): (point: Point) => Point {
  const before = new Map(points.map((point) => [point, [] as Point[]]));
  for (const point of points) for (const next of point.next) before.get(next)?.push(point);
  const order = postOrder(exit, (point) => before.get(point) ?? []);
  const rank = new Map(order.map((point, index) => [point, index]));
  const nearest: number[] = [];
  nearest[order.length - 1] = order.length - 1;
  const common = (first: number, second: number): number => {
    let [a, b] = [first, second];
    while (a !== b) [a, b] = a < b ? [nearest[a], b] : [a, nearest[b]];
    return a;
  };
  for (let changed = true; changed; ) {
    changed = false;
    for (let index = order.length - 2; index >= 0; index--) {
      const ranks = order[index].next.map((next) => rank.get(next) ?? -1);
      const found = ranks.filter((next) => nearest[next] !== undefined).reduce(common);
      changed ||= found !== nearest[index];
      nearest[index] = found;
    }
  }
  return (point) => order[nearest[rank.get(point) ?? order.length - 1]];
}

/**
 * Control dependence: for each point that can be reached, the edges that decide whether it runs. It runs if and only if
 * one of them is taken. `call` stands for the function being called at all.
 */
export function controllersOf({ entry, exit }: Flow): { call: Point; controllers: Map<Point, Edge[]> } {
  const call: Point = { next: [entry, exit] };
  const points = pointsFrom(call);
  const after = postDominators(points, exit);
  const controllers = new Map(points.map((point) => [point, [] as Edge[]]));
  for (const from of points.filter(({ next }) => next.length > 1)) {
    from.next.forEach((first, way) => {
      for (let point = first; point !== after(from) && point !== exit; point = after(point))
        controllers.get(point)?.push({ from, way });
    });
  }
  return { call, controllers };
}
