import {
  CANDIDATE,
  COUNTERS,
  fixedTextOf,
  HEX,
  IS_COUNTER,
  IS_HEX,
  IS_RANDOM,
  IS_SAFE,
  isJoint,
  SAFE,
} from '../util/families';
import { indexBy } from '../util/index-by';

/** The result is printable ASCII. */
function escapedForRe2(text: string): string {
  return text
    .replace(/[\\.+*?()|[\]{}^$]/g, '\\$&')
    .replace(/[^!-~]/gu, (character) => `\\x{${(character.codePointAt(0) ?? 0).toString(16)}}`);
}

function anyOf(sources: readonly string[]): string {
  const distinct = [...new Set(sources)].sort();
  return distinct.length > 1 ? `(${distinct.join('|')})` : distinct.join('');
}

/** The narrowest expression for the values of one generated part. */
function expressionForPart(values: readonly string[], anyCharacters: (length: number) => string): string {
  const byLength = [...indexBy(values, ({ length }) => [String(length)]).values()];
  return anyOf(
    byLength.flatMap((alike) => {
      const length = alike[0]?.length ?? 0;
      const fits = (test: RegExp): boolean => alike.every((value) => test.test(value));
      const counter = COUNTERS.find(({ test }) => fits(test));
      if (counter) return counter.source;
      if (fits(IS_SAFE)) return `${SAFE}{${length}}`;
      if (fits(IS_HEX)) return `${HEX}{${length}}`;
      const ownOf = (value: string): string =>
        /\d/.test(value) ? anyCharacters(length) : `${IS_SAFE.test(value) ? SAFE : HEX}{${length}}`;
      return alike.map(ownOf);
    }),
  );
}

/**
 * RE2 expressions for the names of one family. Where a part can have any letter, `pattern` would also match a
 * word of that length, so a name must match `withDigits` too.
 */
export function expressionsFor(names: readonly string[]): { pattern: string; withDigits?: string } {
  // These names are known to be one family, so whatever differs between them is generated.
  const shapes = [...indexBy(names, (name) => [fixedTextOf(name.split(CANDIDATE))]).values()];
  const build = (anyCharacters: (length: number) => string): string =>
    anyOf(
      shapes.map((alike) => {
        const all = alike.map((name) => name.split(CANDIDATE));
        const first = all[0] ?? [];
        const valuesAt = (index: number): string[] => all.map((parts) => parts[index] ?? '');
        const varies = first.map((part, index) => all.some((parts) => parts[index] !== part));
        const isGenerated = (index: number, step: number): boolean =>
          varies[index] === true ||
          ([IS_COUNTER, IS_RANDOM].some((test) => test.test(first[index] ?? '')) &&
            isJoint(first, index + step) &&
            isGenerated(index + 2 * step, step));
        return first
          .map((part, index) =>
            index % 2 === 1 && (isGenerated(index, 1) || isGenerated(index, -1))
              ? expressionForPart(valuesAt(index), anyCharacters)
              : escapedForRe2(part),
          )
          .join('');
      }),
    );
  const pattern = build((length) => `[a-z0-9]{${length}}`);
  const withDigits = build(() => '[a-z]*[0-9][a-z0-9]*');
  return pattern === withDigits ? { pattern } : { pattern, withDigits: `^${withDigits}$` };
}
