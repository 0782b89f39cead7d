import { closest, distance } from 'fastest-levenshtein';

/** What other tools call a setting. No spelling distance would find these. */
const SYNONYMS = new Map(
  Object.entries({
    minage: 'ttl age maxage olderthan after idle retention',
    config: 'f file filename c rules values',
    selector: 'label labels labelselector matchlabels',
    kinds: 'resource resources type types',
    pattern: 'regex regexp match',
    when: 'if condition conditions filter',
    grace: 'graceperiod',
    maxdeletes: 'limit',
    allnamespaces: 'all',
    excludenamespace: 'exclude',
    excludenamespaces: 'exclude excludenamespace',
  }).map(([meant, words]) => [meant, words.split(' ')]),
);

/** Every variable has the same prefix, which would make any two of them look alike. */
const plain = (word: string): string =>
  word
    .slice(0, 100)
    .toLowerCase()
    .replace(/^sweeper_|[-_]/g, '');

const lettersOf = (word: string): string => word.split('').sort().join('');

function isNear(typo: string, word: string): boolean {
  const areLettersSwapped = lettersOf(typo) === lettersOf(word);
  return distance(typo, word) <= Math.max(areLettersSwapped ? 2 : 0, Math.min(typo.length, word.length) / 3);
}

/** The known word that a typo most likely stands for, if any is near. No hint is better than a wrong one. */
export function nearestTo(typo: string, known: readonly string[]): string | undefined {
  const given = plain(typo);
  const plainKnown = known.map(plain);
  const synonym = plainKnown.findIndex((word) => word === given || SYNONYMS.get(word)?.includes(given));
  if (synonym >= 0 || known.length === 0) return known[synonym];
  const best = closest(given, plainKnown);
  return isNear(given, best) ? known[plainKnown.indexOf(best)] : undefined;
}

/** The fix for an unknown word: the nearest known one, or else all of them. */
export function suggestionFor(typo: string, known: readonly string[]): string {
  const nearest = nearestTo(typo, known);
  return nearest ? `did you mean ${nearest}?` : `use one of ${known.join(', ')}`;
}
