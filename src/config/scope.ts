import { type Requirement, type Rule, rulesIn } from '../model/rule';
import { fitsWildcard } from '../util/text';
import type { Given } from './invocation';
import { ConfigError } from './problems';
import type { RulesFile } from './rules-file';

/** Where to sweep. */
export interface Scope {
  /** The named ones that are not excluded, all, or the context's own. */
  namespaces: readonly string[] | 'all' | 'current';
  /** Names, in which `*` stands for any characters. */
  excluded: readonly string[];
  /** Narrows `all` by the labels of the namespaces. */
  selector?: readonly Requirement[];
  /** The namespaces that have these labels, once they are known. */
  selected?: ReadonlySet<string>;
}

export const SYSTEM_NAMESPACES = ['kube-system', 'kube-public', 'kube-node-lease'];

function isExcluded(excluded: readonly string[], namespace: string): boolean {
  return excluded.some((pattern) => fitsWildcard(pattern, namespace));
}

/** A notice for each of the user's exclusions that fits none of these namespaces, and so may be a typo. */
export function unusedExclusions({ excluded }: Scope, namespaces: readonly string[]): string[] {
  return excluded
    .filter(
      (pattern) =>
        !SYSTEM_NAMESPACES.includes(pattern) && !namespaces.some((name) => fitsWildcard(pattern, name)),
    )
    .map((pattern) => `the exclusion ${pattern} fits no namespace: check its spelling`);
}

function everyOneExcluded(namespaces: readonly string[]): string {
  return `every namespace to sweep is excluded (${namespaces.join(', ')}): name another, or drop the exclusion`;
}

/** -A does not replace a file's selector, because a selector narrows all namespaces. */
function chooseSelector({ values, sourceOf }: Given, file: RulesFile, problems: string[]): Scope['selector'] {
  if (values.namespace) {
    for (const key of ['allNamespaces', 'namespaceSelector'] as const)
      if (values[key])
        problems.push(`${sourceOf(key)}: contradicts ${sourceOf('namespace')}: keep one of the two`);
    return undefined;
  }
  const selector = values.namespaceSelector?.flat() ?? file.namespaceSelector;
  if (selector && 'from' in values)
    problems.push(
      `${sourceOf('from')}: cannot be used with a namespace selector, which needs a cluster: name the namespaces with -n`,
    );
  return selector;
}

/** The command line's choice replaces the file's, and the exclusions of both apply. */
export function chooseScope(given: Given, file: RulesFile, problems: string[]): Scope {
  const { values } = given;
  const selector = chooseSelector(given, file, problems);
  const named = values.allNamespaces || selector ? undefined : (values.namespace ?? file.namespaces);
  const excluded = [file.excludeNamespaces, values.excludeNamespace].flatMap((patterns) => patterns ?? []);
  if (named) {
    const namespaces = [...new Set(named)].filter((namespace) => !isExcluded(excluded, namespace));
    if (namespaces.length === 0) problems.push(everyOneExcluded(named));
    return { namespaces, excluded };
  }
  if (selector ?? values.allNamespaces ?? file.allNamespaces) {
    return { namespaces: 'all', excluded: [...new Set([...SYSTEM_NAMESPACES, ...excluded])], selector };
  }
  // A saved file has no current namespace, and holds only what someone chose to put in it.
  return { namespaces: 'from' in values ? 'all' : 'current', excluded };
}

/** The scope, once the context's namespace is known. */
export function withCurrentNamespace(scope: Scope, current: string): Scope {
  if (scope.namespaces !== 'current') return scope;
  if (isExcluded(scope.excluded, current)) throw new ConfigError([everyOneExcluded([current])]);
  return { ...scope, namespaces: [current] };
}

/** What one list can cover: a namespace, or with undefined the whole cluster. */
export type NamespaceScope = string | undefined;

export function namespaceScopesOf({ namespaces }: Scope): readonly NamespaceScope[] {
  return typeof namespaces === 'string' ? [undefined] : namespaces;
}

export function describeNamespaceScope(place: NamespaceScope): string {
  return place === undefined ? 'across all namespaces' : `in the namespace ${place}`;
}

export function isInScope({ namespaces, excluded, selected }: Scope, namespace: string): boolean {
  if (typeof namespaces !== 'string') return namespaces.includes(namespace);
  return !isExcluded(excluded, namespace) && selected?.has(namespace) !== false;
}

/** What one list covers and one role is for, with the rules that apply there. */
export interface Place {
  readonly namespace: NamespaceScope;
  readonly rules: readonly Rule[];
}

function namesItsNamespaces({ namespaces }: Rule): boolean {
  return namespaces?.every((name) => !name.includes('*')) ?? false;
}

/**
 * Where a run reads, and so where it needs permissions. Also in a run over all namespaces, each namespace that a rule
 * names is a place of its own, so that the rule needs nothing in the others.
 */
export function placesOf(scope: Scope, rules: readonly Rule[]): Place[] {
  const placeOf = (namespace: string): Place => ({ namespace, rules: rulesIn(rules, namespace) });
  const named = new Set(rules.filter(namesItsNamespaces).flatMap(({ namespaces = [] }) => namespaces));
  const places =
    typeof scope.namespaces === 'string'
      ? [
          { namespace: undefined, rules: rules.filter((rule) => !namesItsNamespaces(rule)) },
          ...[...named].filter((name) => isInScope(scope, name)).map(placeOf),
        ]
      : scope.namespaces.map(placeOf);
  return places.filter((place) => place.rules.length > 0);
}

/** The rules that apply in any of these places. */
export function rulesOfPlaces(places: readonly Place[]): Rule[] {
  return [...new Set(places.flatMap(({ rules }) => rules))];
}
