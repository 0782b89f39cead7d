import { distance } from 'fastest-levenshtein';
import type { KeyRoute } from '../cel/keys';
import { type ApiObject, isRecord, valueAt } from '../kube/objects';
import type { Rule } from '../model/rule';

/** Stricter than for a flag's name, since `creationTimestamp` is no misspelling of `deletionTimestamp`. */
function isSimilar(key: string, wanted: string): boolean {
  const sorted = (text: string): string => text.split('').sort().join('');
  // Two swapped letters count as two changes.
  const most = wanted.length < 5 && sorted(key) !== sorted(wanted) ? 1 : 2;
  return (
    Math.abs(key.length - wanted.length) <= most && distance(key.toLowerCase(), wanted.toLowerCase()) <= most
  );
}

function valuesAt(object: unknown, route: KeyRoute): unknown[] {
  const elementsOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
  return route.reduce(
    (values, key) => values.flatMap((value) => (key === null ? elementsOf(value) : [valueAt(value, [key])])),
    [object],
  );
}

/** Notes what shows a mistake in a rule while objects are read, since little is kept of them afterwards. */
export class RuleHints {
  /** For a rule that fits an object which no rule can select: why that is. */
  readonly reserved = new Map<Rule, string>();
  readonly #found = new Set<KeyRoute>();
  readonly #similar = new Map<KeyRoute, string>();

  /** For each object whose kind, name and labels fit the rule. */
  see(rule: Rule, object: ApiObject, whyReserved: string | undefined): void {
    if (whyReserved) this.reserved.set(rule, whyReserved);
    else
      for (const route of rule.keysToCheck ?? []) if (!this.#found.has(route)) this.#lookFor(route, object);
  }

  /** If no selected object has this key: a similar one that some have. */
  meantBy(route: KeyRoute): string | undefined {
    return this.#found.has(route) ? undefined : this.#similar.get(route);
  }

  #lookFor(route: KeyRoute, object: ApiObject): void {
    const wanted = route.at(-1) ?? '';
    const keys = valuesAt(object, route.slice(0, -1)).filter(isRecord).flatMap(Object.keys);
    const similar = keys.find((key) => isSimilar(key, wanted));
    if (keys.includes(wanted)) this.#found.add(route);
    else if (similar) this.#similar.set(route, similar);
  }
}
