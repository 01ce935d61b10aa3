import { sum } from 'simple-statistics';
import { type Growth, growths } from '../support/growths.js';

export interface Point {
  size: number;
  cost: number;
}

/** How well costs are known. */
export interface Precision {
  /** A curve this near to the points, as a share of their cost, fits them. */
  share: number;
  /** Differences between costs below this count as if the costs were this large. */
  smallest: number;
}

export interface GrowthFit {
  growth: Growth;
  candidates: Growth[];
  misfit: number;
  curve: number[];
}

interface Curve {
  values: number[];
  misfit: number;
  /** The leading term's share of the curve at the largest size. */
  lead: number;
}

type Term = (n: number) => number;

/** The widest model has four terms, and must leave points over to be judged by. */
const leastPoints = 6;
/** A curve further than this from the points says nothing about them. */
const worstMisfit = 0.15;
/** Curves whose misfits lie within this factor cannot be told apart. */
const alike = 2;
/** Unless the fit is exact, a leading term with less than this share may only be soaking up noise. */
const leastLead = 0.25;
const exactMisfit = 1e-3;
/** Only rounding error is left: counts that follow a formula, however small its leading term still is. */
const perfectMisfit = 1e-10;

const one: Term = () => 1;
const linear: Term = (n) => n;
const square: Term = (n) => n ** 2;

/** Each order with the lower ones that usually come with it. The leading term is last. */
function modelsOf(growth: Growth, largest: number): Term[][] {
  if (growth === '2^n') {
    // Any base from 1.1 to 10.
    return Array.from({ length: 400 }, (_, step) => [one, (n) => (1.1 * 1.00555 ** step) ** (n - largest)]);
  }
  const terms: Record<typeof growth, Term[]> = {
    '1': [one],
    'log n': [one, Math.log2],
    n: [one, linear],
    'n log n': [one, linear, (n) => n * Math.log2(n)],
    'n^2': [one, linear, square],
    'n^3': [one, linear, square, (n) => n ** 3],
  };
  return [terms[growth]];
}

const dot = (a: number[], b: number[]): number => sum(a.map((value, i) => value * b[i]));

function projectedOut(vector: number[], basis: number[][]): number[] {
  return basis.reduce((rest, axis) => {
    const along = dot(rest, axis) / dot(axis, axis);
    return rest.map((value, i) => value - along * axis[i]);
  }, vector);
}

/** Least squares on relative errors, by Gram-Schmidt. Larger sizes weigh more, since growth is about them. */
function curveThrough(points: Point[], terms: Term[], smallest: number): Curve {
  const scales = points.map(({ cost }) => Math.max(cost, smallest));
  const weights = scales.map((scale, i) => Math.sqrt((2 * (i + 1)) / (points.length + 1)) / scale);
  const weighted = (of: (point: Point) => number): number[] => points.map((point, i) => of(point) * weights[i]);
  const basis: number[][] = [];
  for (const term of terms)
    basis.push(
      projectedOut(
        weighted(({ size }) => term(size)),
        basis,
      ),
    );
  const costs = weighted(({ cost }) => cost);
  const residuals = projectedOut(costs, basis);
  const [axis, leading, last] = [basis[basis.length - 1], terms[terms.length - 1], points.length - 1];
  const values = points.map(({ cost }, i) => cost - residuals[i] / weights[i]);
  return {
    values,
    misfit: Math.sqrt(dot(residuals, residuals) / (points.length - terms.length)),
    lead: ((dot(costs, axis) / dot(axis, axis)) * leading(points[last].size)) / Math.max(values[last], smallest),
  };
}

/** The best curve of each order, up to the first whose leading term does not rise. */
function curvesThrough(points: Point[], smallest: number): (Curve & { growth: Growth })[] {
  const curves: (Curve & { growth: Growth })[] = [];
  for (const growth of growths) {
    const curve = modelsOf(growth, points[points.length - 1].size)
      .map((terms) => curveThrough(points, terms, smallest))
      .reduce((best, each) => (each.misfit < best.misfit ? each : best));
    // Large terms that cancel can follow any wobble. A real one shows in the order below it too.
    const lead = curves.length > 1 ? Math.min(curve.lead, curves[curves.length - 1].lead) : curve.lead;
    if (curves.length > 0 && lead < 1e-6) break;
    curves.push({ ...curve, growth, lead });
  }
  return curves;
}

/** Whether the costs, over the largest sizes, rise no faster than an order's own term does, give or take `slack`. */
function keepsWithin(growth: Growth, points: Point[], slack = 0): boolean {
  const [before, last] = [points[points.length - 3], points[points.length - 1]];
  const leading = modelsOf(growth, last.size)[0].at(-1) as Term;
  return last.cost * leading(before.size) <= (1 + slack) * before.cost * leading(last.size);
}

/** The lowest order of growth that fits points in ascending order of size, and those that cannot be told from it. */
export function fitGrowth(points: Point[], precision: Precision): GrowthFit | undefined {
  if (points.length < leastPoints) return undefined;
  const curves = curvesThrough(points, precision.smallest);
  // A formula that holds over less than a doubling may be one piece of a different curve.
  const isWide = points[points.length - 1].size >= 2 * points[0].size;
  const perfect = isWide && curves.find(({ misfit }) => misfit < perfectMisfit);
  if (perfect) return { growth: perfect.growth, candidates: [perfect.growth], misfit: 0, curve: perfect.values };

  const least = Math.min(...curves.map(({ misfit }) => misfit));
  const allowed = Math.max(precision.share, alike * least);
  const place = curves.findIndex(({ misfit }) => misfit <= allowed);
  const { growth, misfit, values } = curves[place];
  if (misfit > worstMisfit) return { growth, candidates: [], misfit, curve: values };

  const isExact = (curve: Curve): boolean => curve.misfit < exactMisfit;
  const isFirm = (curve: Curve): boolean => curve.lead >= leastLead || isExact(curve);
  const fitsCloser = (curve: Curve): boolean => curve.lead >= leastLead / 2 && curve.misfit < misfit;
  // A higher order fits whatever a lower one does, so it is a rival only if its own term does the work.
  const higher = curves.slice(place + 1).filter((curve) => {
    if (curve.misfit >= misfit && keepsWithin(growth, points)) return false;
    return isExact(curves[place])
      ? curve.lead >= leastLead && isExact(curve)
      : curve.misfit <= Math.min(allowed, alike * misfit) && (isFirm(curve) || fitsCloser(curve));
  });
  const firmer = isFirm(curves[place]) ? place : curves.slice(0, place).findLastIndex(isFirm);
  // The worst case may pass from one family of inputs to another, and the bend then looks like a higher order.
  const mayBeBent = (curve: Curve & { growth: Growth }): boolean =>
    curve.misfit <= alike * misfit || keepsWithin(curve.growth, points, 2 * precision.share);
  const lower = curves
    .slice(0, place)
    .filter((curve, index) => index >= firmer || (!isExact(curves[place]) && mayBeBent(curve)));
  const candidates = [...lower, curves[place], ...higher].map((curve) => curve.growth);
  return { growth, candidates, misfit, curve: values };
}
