import type { NamespaceScope } from '../config/scope';
import { describeFailure } from '../kube/errors';
import { type Kind, STORAGE_CLASS, VOLUME } from '../kube/kinds';
import { isLeftOutOfSearch, type Rule } from '../model/rule';
import type { Search } from '../model/snapshot';
import type { Cluster } from './cluster';
import { ListGrants } from './list-grants';
import { isSearched } from './mentions';
import { OPTIONAL_SEARCH_KINDS } from './naming-fields';

const CUSTOM = 'custom resources';

/** What the search may read with this account. */
export interface SearchPlan {
  readonly lists: readonly { kind: Kind; namespace: NamespaceScope }[];
  /** The kinds that some namespace of the run may not list. */
  readonly missing: readonly Kind[];
  /** Why the kinds of a group are not known. */
  readonly failedGroups: ReadonlyMap<string, string>;
  unreadIn(namespace: string): { gaps: Search['gaps'][number][]; skipped: string[] };
}

export function isComplete(rules: readonly Rule[]): boolean {
  return rules.some(({ references }) => references === 'complete');
}

/** The kinds that `references: complete` requires for these rules, in a cluster with these custom kinds. */
export function searchedKinds(rules: readonly Rule[], custom: readonly Kind[]): Kind[] {
  return [...custom, VOLUME, STORAGE_CLASS].filter(
    (kind) => isSearched(kind) && !isLeftOutOfSearch(kind, rules),
  );
}

/** Everywhere if the account may, or else in those of the run's namespaces where it may. */
async function placesFor(kind: Kind, grants: ListGrants, cluster: Cluster): Promise<NamespaceScope[]> {
  if (await grants.allows(kind, undefined)) return [undefined];
  const places = kind.namespaced ? cluster.listScopes : [];
  const allowed = await Promise.all(places.map((place) => grants.allows(kind, place)));
  return places.filter((_, index) => allowed[index]);
}

async function optionalLists(
  rules: readonly Rule[],
  grants: ListGrants,
  cluster: Cluster,
): Promise<SearchPlan['lists']> {
  const wanted = OPTIONAL_SEARCH_KINDS.filter((kind) => !isLeftOutOfSearch(kind, rules));
  const lists = wanted.map(async (each) => {
    const places = await placesFor(each, grants, cluster);
    const kind = places.length > 0 ? await cluster.discovery.byGroupKind(each) : undefined;
    return kind ? places.map((namespace) => ({ kind, namespace })) : [];
  });
  return (await Promise.all(lists)).flat();
}

async function plan(rules: readonly Rule[], cluster: Cluster): Promise<SearchPlan> {
  const grants = new ListGrants(cluster);
  const scopes = cluster.listScopes;
  const discovers =
    isComplete(rules) ||
    (await grants.mayAllowCustomKind(undefined)) ||
    (await Promise.all(scopes.map((place) => grants.mayAllowCustomKind(place)))).includes(true);
  const { kinds, failedGroups } = discovers
    ? await cluster.discovery.customKinds()
    : { kinds: [], failedGroups: new Map<string, string>() };
  const readable = await Promise.all(
    searchedKinds(rules, kinds).map(async (kind) => ({
      kind,
      places: await placesFor(kind, grants, cluster),
    })),
  );
  const partly = readable.filter(({ places }) => !places.includes(undefined));
  const unreadIn = (namespace: NamespaceScope): Kind[] =>
    partly.filter(({ places }) => !places.includes(namespace)).map(({ kind }) => kind);
  const unknown = discovers
    ? [...failedGroups.keys()].map((group) => `the group ${group} (its discovery failed)`)
    : [CUSTOM];
  const lists = readable.flatMap(({ kind, places }) => places.map((namespace) => ({ kind, namespace })));
  return {
    lists: [...lists, ...(await optionalLists(rules, grants, cluster))],
    missing: [...new Set(scopes.flatMap(unreadIn))],
    failedGroups,
    unreadIn(namespace) {
      const unread = [
        ...unknown.map((name) => ({ name })),
        ...unreadIn(namespace).map((kind) => ({ name: kind.id, kind })),
      ];
      const others = partly.some(({ places }) => places.length > 0) ? [`${CUSTOM} of other namespaces`] : [];
      return {
        gaps: unread.map((gap) => ({ ...gap, onlyIfComplete: true })),
        skipped: [...unread.map(({ name }) => name), ...others],
      };
    },
  };
}

export async function planSearch(rules: readonly Rule[], cluster: Cluster): Promise<SearchPlan> {
  try {
    return await plan(rules, cluster);
  } catch (error) {
    cluster.problems.fail(describeFailure(`find the ${CUSTOM} to search`, error));
    return {
      lists: [],
      missing: [],
      failedGroups: new Map(),
      unreadIn: () => ({ gaps: [{ name: CUSTOM }], skipped: [] }),
    };
  }
}
