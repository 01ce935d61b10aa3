const unitsOfTime: [RegExp, number][] = [
  [/^ns$/, 1e-9],
  [/^[uµμ]s$/, 1e-6],
  [/^ms$/, 1e-3],
  [/^(s|secs?|seconds?|)$/, 1],
  [/^(m|mins?|minutes?)$/, 60],
  [/^(h|hours?)$/, 3600],
];

/** Seconds, from a spelling such as `500ms`. */
export function readDuration(text: string): number | undefined {
  const [, amount, unit = ''] = /^([\d.]+(?:e[-+]?\d+)?)\s*(\D*)$/.exec(text.toLowerCase()) ?? [];
  const seconds = Number(amount) * (unitsOfTime.find(([pattern]) => pattern.test(unit))?.[1] ?? Number.NaN);
  return seconds > 0 && Number.isFinite(seconds) ? seconds : undefined;
}
