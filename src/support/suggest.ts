import { distance } from 'fastest-levenshtein';

/** ` Did you mean X?` for the end of an error message, or nothing when no candidate is close to `name`. */
export function didYouMean(name: string, candidates: Iterable<string>): string {
  let nearest: string | undefined;
  // Two edits cover a pair of swapped letters; longer names may be further off.
  let fewestEdits = Math.max(2, Math.floor(name.length / 3)) + 1;
  for (const candidate of candidates) {
    const edits = distance(name.toLowerCase(), candidate.toLowerCase());
    const sharesSomething = edits < Math.max(name.length, candidate.length);
    if (edits < fewestEdits && sharesSomething && candidate !== name) [nearest, fewestEdits] = [candidate, edits];
  }
  return nearest === undefined ? '' : ` Did you mean ${nearest}?`;
}
