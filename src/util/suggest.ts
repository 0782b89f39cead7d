import { closest, distance } from 'fastest-levenshtein';

/** The known word that a typo most likely stands for, if any is near. */
export function nearestTo(typo: string, known: readonly string[]): string | undefined {
  const plain = (word: string): string => word.slice(0, 100).toLowerCase().replace(/[-_]/g, '');
  const plainKnown = known.map(plain);
  const best = closest(plain(typo), plainKnown);
  return distance(plain(typo), best) <= Math.max(2, best.length / 3)
    ? known[plainKnown.indexOf(best)]
    : undefined;
}

/** The fix for an unknown word: the nearest known one, or else all of them. */
export function suggestionFor(typo: string, known: readonly string[]): string {
  const nearest = nearestTo(typo, known);
  return nearest ? `did you mean ${nearest}?` : `use one of ${known.join(', ')}`;
}
