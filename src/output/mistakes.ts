import type { KeyRoute } from '../cel/keys';
import { findKnownKind } from '../config/presets';
import { isSpelled, type Kind, splitSpelling } from '../kube/kinds';
import { type Rule, rulesIn } from '../model/rule';
import type { Snapshot } from '../model/snapshot';
import type { RuleHints } from '../read/rule-hints';
import type { RunReading } from '../read/source';
import { indexBy } from '../util/index-by';
import { nearestTo } from '../util/suggest';
import { formatCount, someOf } from '../util/text';
import type { Report } from './report';
import { describeSelection } from './wording';

const SHOWN = 5;
/** Each explanation goes through all objects. */
const MOST_EXPLAINED = 20;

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

function describeRoute(route: KeyRoute): string {
  const step = (key: string | null): string => {
    if (key === null) return '[…]';
    return /^\w+$/.test(key) ? `.${key}` : `['${key}']`;
  };
  return `object${route.map(step).join('')}`;
}

function misspeltKeysOf({ name, keysToCheck = [] }: Rule, hints: RuleHints): string[] {
  return keysToCheck.flatMap((route) => {
    const meant = hints.meantBy(route);
    return meant
      ? `rule ${name}: its condition reads ${describeRoute(route)}, which no selected object has: did you mean ${meant}?`
      : [];
  });
}

function kindsOf(objects: readonly { kind: Kind }[]): Kind[] {
  return [...new Map(objects.map(({ kind }) => [kind.id, kind])).values()];
}

/** The kinds that each key could apply to in this run. */
const KINDS_SEEN = [
  ['allowOwners', ({ objects }: Snapshot) => kindsOf(objects.flatMap(({ owners }) => owners))],
  ['allowNamedBy', ({ objects, search }: Snapshot) => kindsOf([...objects, ...(search?.objects ?? [])])],
] as const;

/** A kind that was not seen may only be absent today, so it counts as misspelt only if a similar one was seen. */
function misspeltKindsIn({ snapshots, selection }: RunReading): string[] {
  return KINDS_SEEN.flatMap(([key, seenIn]) => {
    const given = selection.rules
      .flatMap((rule) => (rule[key] ?? []).map((spelling) => ({ rule, spelling })))
      .filter(({ spelling }) => !findKnownKind(spelling));
    const seen = given.length > 0 ? kindsOf(snapshots.flatMap(seenIn).map((kind) => ({ kind }))) : [];
    return given.flatMap(({ rule, spelling }) => {
      if (seen.some((kind) => isSpelled(kind, spelling))) return [];
      const meant = nearestTo(
        splitSpelling(spelling).name,
        seen.map(({ name }) => name),
      );
      const kind = seen.find(({ name }) => name === meant);
      if (!kind) return [];
      const full = [kind.name, kind.group].filter(Boolean).join('.');
      return `rule ${rule.name}: ${key} has ${spelling}, and the run found no such kind: did you mean ${full}?`;
    });
  });
}

function whyNothing(rules: readonly Rule[], { snapshots, hints }: RunReading): string {
  const reserved = rules.flatMap((rule) => hints.reserved.get(rule) ?? []);
  if (reserved[0]) return ` It fits only what no rule can select, because ${reserved[0]}.`;
  const own = snapshots.filter(({ namespace }) => rulesIn(rules, namespace).length > 0);
  if (own.length === 0 && rules.some(({ namespaces }) => namespaces))
    return " The run read nothing in the rule's namespaces.";
  const seen = rules.some(({ prefixes, pattern }) => prefixes.length > 0 || pattern)
    ? commonestPrefixes(own, rules).map(([prefix, count]) => `${prefix} (${formatCount(count)})`)
    : [];
  return seen.length > 0 ? ` The most common prefixes there are ${seen.join(', ')}.` : '';
}

/** Gives a notice for each thing that the objects show to be a likely mistake in a rule. */
export function noteLikelyMistakes(reading: RunReading, { problems, entries }: Report): void {
  const { selection, hints } = reading;
  for (const notice of selection.rules.flatMap((rule) => misspeltKeysOf(rule, hints)))
    problems.notice(notice);
  for (const notice of misspeltKindsIn(reading)) problems.notice(notice);
  // After a failure, a rule may lack its objects only because they were not read or judged.
  if (problems.errors.size > 0 && entries.length === 0) return;
  const selecting = new Set([...new Set(entries.map(({ object }) => selection.rulesOf(object)))].flat());
  // A preset has a rule for each thing that its system may leave, so only all of them together count.
  const written = indexBy(selection.rules, ({ preset, name }) => [
    preset ? `the preset ${preset}` : `the rule ${name}`,
  ]);
  const idle = [...written].filter(([, rules]) => !rules.some((rule) => selecting.has(rule)));
  for (const [index, [subject, rules]] of idle.entries()) {
    const sought = someOf([...new Set(rules.map(describeSelection))]);
    const why = index < MOST_EXPLAINED ? whyNothing(rules, reading) : '';
    problems.notice(`${subject} selects nothing. It looks for ${sought}.${why}`);
  }
}
