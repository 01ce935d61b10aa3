/** The orders of growth that a sweep tells apart, slowest first. */
export const growths = ['1', 'log n', 'n', 'n log n', 'n^2', 'n^3', '2^n'] as const;

export type Growth = (typeof growths)[number];
