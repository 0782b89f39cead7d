import { allowsNamedBy, type Rule } from '../model/rule';
import { type NamespaceScope, namespaceScopesOf } from '../config/scope';
import type { Search } from '../model/snapshot';
import type { Discovery } from '../kube/discovery';
import { type Kind, STORAGE_CLASS, VOLUME, withId } from '../kube/kinds';
import type { Cluster } from './cluster';
import { isSearched } from './mentions';
import { describeFailure } from '../kube/errors';

const EVERYTHING = withId({
  group: '*',
  version: '*',
  name: '*',
  plural: '*',
  namespaced: true,
  aliases: [],
});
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

/** The kinds that the search reads for these rules. */
export async function searchedKinds(
  rules: readonly Rule[],
  discovery: Discovery,
): ReturnType<Discovery['customKinds']> {
  const searching = rules.filter(({ references }) => references !== 'jobs');
  const { kinds, failedGroups } = await discovery.customKinds();
  const isWanted = (kind: Kind): boolean =>
    isSearched(kind) && !searching.every((rule) => allowsNamedBy(rule, kind));
  return { kinds: [...kinds, VOLUME, STORAGE_CLASS].filter(isWanted), failedGroups };
}

/** Everywhere if the account may, or else in those of the run's namespaces where it may. */
async function placesFor(kind: Kind, cluster: Cluster): Promise<NamespaceScope[]> {
  if (await cluster.allows('list', kind)) return [undefined];
  const places = kind.namespaced ? namespaceScopesOf(cluster.scope) : [];
  const allowed = await Promise.all(places.map((place) => cluster.allows('list', kind, place)));
  return places.filter((_, index) => allowed[index]);
}

function nothingRead(gaps: Search['gaps']): SearchPlan {
  const skipped = gaps.length > 0 ? [] : [CUSTOM, VOLUME.id, STORAGE_CLASS.id];
  return { lists: [], missing: [], failedGroups: new Map(), unreadIn: () => ({ gaps: [...gaps], skipped }) };
}

async function plan(rules: readonly Rule[], cluster: Cluster, asksForEachKind: boolean): Promise<SearchPlan> {
  const everything = await placesFor(EVERYTHING, cluster);
  if (everything.length === 0 && !asksForEachKind) return nothingRead([]);
  const { kinds, failedGroups } = await searchedKinds(rules, cluster.discovery);
  const placesOf = async (kind: Kind): Promise<NamespaceScope[]> => {
    if (everything.includes(undefined)) return everything;
    if (asksForEachKind) return placesFor(kind, cluster);
    return kind.namespaced ? everything : [];
  };
  const readable = await Promise.all(kinds.map(async (kind) => ({ kind, places: await placesOf(kind) })));
  const partly = readable.filter(({ places }) => !places.includes(undefined));
  const unreadIn = (namespace: NamespaceScope): Kind[] =>
    partly.filter(({ places }) => !places.includes(namespace)).map(({ kind }) => kind);
  const unknown = [...failedGroups.keys()].map((group) => `the group ${group} (its discovery failed)`);
  return {
    lists: readable.flatMap(({ kind, places }) => places.map((namespace) => ({ kind, namespace }))),
    missing: [...new Set(namespaceScopesOf(cluster.scope).flatMap(unreadIn))],
    failedGroups,
    unreadIn(namespace) {
      const unread = [
        ...unreadIn(namespace).map((kind) => ({ name: kind.id, kind })),
        ...unknown.map((name) => ({ name })),
      ];
      const others = partly.some(({ places }) => places.length > 0) ? [`${CUSTOM} of other namespaces`] : [];
      return {
        gaps: unread.map((gap) => ({ ...gap, onlyIfComplete: true })),
        skipped: [...unread.map(({ name }) => name), ...others],
      };
    },
  };
}

/** Under `references: all` one access review decides. Under `complete`, each kind has its own. */
export async function planSearch(
  rules: readonly Rule[],
  cluster: Cluster,
  asksForEachKind = isComplete(rules),
): Promise<SearchPlan> {
  try {
    return await plan(rules, cluster, asksForEachKind);
  } catch (error) {
    cluster.problems.fail(describeFailure(`find the ${CUSTOM} to search`, error));
    return nothingRead([{ name: CUSTOM }]);
  }
}
