import { getOrAdd } from './index-by';

/** Objects whose names differ only in generated parts. */
export interface NameGroup<T> {
  /** `migrate-*`, or the name itself for a single object. */
  readonly pattern: string;
  readonly members: readonly T[];
}

/** Fixed text at the even positions, and generated parts at the odd ones. */
type Parts = readonly string[];

/** Kubernetes makes suffixes and hashes of these characters. They have no vowels, and so spell few words. */
export const SAFE = '[b-df-hj-np-tv-xz24-9]';
export const HEX = '[0-9a-f]';
const UUID = `${HEX}{8}(?:-${HEX}{4}){3}-${HEX}{12}`;

const whole = (source: string): RegExp => new RegExp(`^(?:${source})$`);
export const IS_SAFE = whole(`${SAFE}+`);
export const IS_HEX = whole(`${HEX}+`);
export const COUNTERS = ['[0-9]+', 'v[0-9]+', UUID].map((source) => ({ source, test: whole(source) }));
export const IS_COUNTER = whole(COUNTERS.map(({ source }) => source).join('|'));

/** Kubernetes cuts a long `generateName`, so that the suffix follows a word with no dash. */
const SUFFIX_AFTER_CUT = `(?<=^.{58})${SAFE}{5}$`;
const WITH_DIGIT = `(?![a-z]{0,58}[aeiouy][a-z]{0,58}${SUFFIX_AFTER_CUT})(?=[a-z]*\\d)[a-z0-9]{4,}`;

/** What may be generated. The first word of a name is not, unless it is a UUID or a long hash. */
export const CANDIDATE = new RegExp(
  `(${[
    `(?<=^|[-.])(?:${UUID}|${HEX}{12,})(?=[-.]|$)`,
    `(?<=[-.])(?:v?\\d+|${SAFE}{5,}|${WITH_DIGIT})(?=[-.]|$)`,
    SUFFIX_AFTER_CUT,
  ].join('|')})`,
);

/** What no person would write. `html5`, `pgsql` and `oauth2proxy` are not among it. */
export const IS_RANDOM = whole(
  [
    `(?=.*\\d[a-z])${SAFE}{5,}`,
    `${SAFE}{8,}`,
    `${HEX}{7,}`,
    '(?=.{5})(?=.*(?:\\d[a-z]+\\d+[a-z]|[a-z]\\d+[a-z]+\\d)).*',
    '(?=.*\\d[a-z]).{16,}',
  ].join('|'),
);

/** So many different words without a vowel in one place are no coincidence. */
const MANY_WORDS = 4;

/** Returns a function that splits a name. A part that may be a word is generated if those in its place in other names are. */
function splitterFor(names: readonly string[]): (name: string) => Parts {
  const placeOf = (parts: Parts, index: number): string =>
    JSON.stringify([parts[index]?.length, parts.filter((_, at) => at < index && at % 2 === 0)]);
  const generated = new Set<string>();
  const words = new Map<string, Set<string>>();
  for (const name of names) {
    const parts = name.split(CANDIDATE);
    for (let index = 1; index < parts.length; index += 2) {
      const part = parts[index] ?? '';
      if (IS_COUNTER.test(part)) continue;
      const place = placeOf(parts, index);
      if (generated.has(place)) continue;
      if (IS_SAFE.test(part)) words.set(place, (words.get(place) ?? new Set<string>()).add(part));
      if (IS_RANDOM.test(part) || words.get(place)?.size === MANY_WORDS) generated.add(place);
    }
  }
  return (name) => {
    const parts = name.split(CANDIDATE);
    for (let index = parts.length - 2; index > 0; index -= 2) {
      if (!IS_COUNTER.test(parts[index] ?? '') && !generated.has(placeOf(parts, index)))
        parts.splice(index - 1, 3, parts.slice(index - 1, index + 2).join(''));
    }
    return parts;
  };
}

export const isJoint = (parts: Parts, index: number): boolean =>
  index > 0 && index < parts.length - 1 && (parts[index] === '-' || parts[index] === '.');

/** Makes one part of generated parts that follow each other, as in a date, or a pod's hash and suffix. */
function joined(parts: Parts): Parts {
  const result = [...parts];
  for (let index = parts.length - 3; index > 0; index -= 2)
    if (isJoint(parts, index)) result.splice(index - 1, 3, result.slice(index - 1, index + 2).join(''));
  return result;
}

export const fixedTextOf = (parts: Parts): string =>
  JSON.stringify(parts.filter((_, index) => index % 2 === 0));

/** Sorts objects of one kind and namespace into families. */
export function groupByName<T>(objects: readonly T[], nameOf: (object: T) => string): NameGroup<T>[] {
  const split = splitterFor(objects.map(nameOf));
  const groups = new Map<string, { shown: string[]; members: T[] }>();
  for (const object of objects) {
    const parts = joined(split(nameOf(object)));
    const key = fixedTextOf(parts);
    const group = getOrAdd(groups, key, () => ({ shown: [...parts], members: [] }));
    group.members.push(object);
    // What is the same in all names stays as it is.
    for (let index = 1; index < parts.length; index += 2)
      if (group.shown[index] !== parts[index]) group.shown[index] = '*';
  }
  return [...groups.values()].map(({ shown, members }) => ({ pattern: shown.join(''), members }));
}
