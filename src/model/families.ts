import { groupByName, type NameGroup } from '../util/families';
import { indexBy } from '../util/index-by';
import type { ObjectFacts } from './snapshot';

/** With its dash or dot. */
const firstWordOf = (name: string): string => /^[^-.]*[-.]?/.exec(name)?.[0] ?? '';

/**
 * Sorts objects of one kind and namespace into families, by the generated parts of their names. The claims that a
 * system makes for its users are named after those, so labelled claims go by their label keys and first word.
 */
export function familiesOf<T>(items: readonly T[], objectOf: (item: T) => ObjectFacts): NameGroup<T>[] {
  const nameOf = (item: T): string => objectOf(item).name;
  const alike = indexBy(items, (item) => {
    const { claimLabels, name } = objectOf(item);
    return [claimLabels ? `${claimLabels} ${firstWordOf(name)}` : ''];
  });
  return [...alike].flatMap(([key, members]) => {
    const groups = groupByName(members, nameOf);
    const [first] = members as [T];
    return key && groups.length > 1 ? { pattern: `${firstWordOf(nameOf(first))}*`, members } : groups;
  });
}
