import type { Rule } from '../model/rule';
import type { Snapshot } from '../model/snapshot';

const SHOWN = 5;

/** The words of a name up to its first with a digit, which is most likely an id. The last word never counts. */
function prefixOf(name: string): string | undefined {
  return /^(?:[^\d.-]+[.-]+){1,4}/.exec(name)?.[0];
}

/** How the names of the rules' kinds most often begin, for someone whose prefix selects nothing. Helm's records do not count. */
export function commonestPrefixes(
  snapshots: readonly Snapshot[],
  rules: readonly Rule[],
): [string, number][] {
  const kinds = new Set(rules.flatMap((rule) => rule.kinds.map(({ id }) => id)));
  const counts = new Map<string, number>();
  for (const { objects } of snapshots) {
    for (const { kind, name, marks } of objects) {
      const prefix =
        kinds.has(kind.id) && (marks?.protection ?? marks?.certificate) === undefined && prefixOf(name);
      if (prefix) counts.set(prefix, (counts.get(prefix) ?? 0) + 1);
    }
  }
  return mostCommonIn(counts);
}

function mostCommonIn(counts: Map<string, number>): [string, number][] {
  // Random suffixes without a digit would each count as a prefix of their own.
  for (const [prefix, count] of [...counts].sort(([a], [b]) => b.length - a.length)) {
    const shorter = prefix.replace(/[^.-]+[.-]+$/, '');
    if (count > 1 || shorter === '' || !counts.has(shorter)) continue;
    counts.set(shorter, (counts.get(shorter) ?? 0) + count);
    counts.delete(prefix);
  }
  return [...counts].sort(([a, many], [b, more]) => more - many || (a < b ? -1 : 1)).slice(0, SHOWN);
}
