import { affectsAllRequests, ApiError } from '../kube/errors';
import { includesKind, isCustom, type Kind } from '../kube/kinds';
import type { ApiObject } from '../kube/objects';
import type { Selection } from '../model/select';
import { type ObjectFacts, otherNamespacesOf, type Search, type Snapshot } from '../model/snapshot';
import { Candidates } from './candidates';
import type { Cluster } from './cluster';
import { describeMalformed, listOrExplain } from './read-scope';
import { createReducer, ReadSelection } from './reduce';
import type { SearchPlan } from './search-plan';

interface Found extends Search {
  objects: ObjectFacts[];
  gaps: Search['gaps'][number][];
  snapshot: Snapshot;
}

/** Reads the kinds of the plan once, for all namespaces, and keeps what concerns a candidate. */
export async function search(
  plan: SearchPlan,
  snapshots: readonly Snapshot[],
  selection: Selection,
  cluster: Cluster,
): Promise<Map<string, Search>> {
  const candidates = new Candidates(selection);
  for (const { objects } of snapshots) for (const object of objects) candidates.add(object);
  const reducer = createReducer(new ReadSelection([]), candidates);
  const found = new Map(
    snapshots.map((snapshot): [string, Found] => [
      snapshot.namespace,
      { snapshot, objects: [], ...plan.unreadIn(snapshot.namespace) },
    ]),
  );
  const addGap = (kind: Kind, namespace: string | undefined, message: string): void => {
    const affected = namespace ? [found.get(namespace) ?? []].flat() : [...found.values()];
    for (const { gaps } of affected) gaps.push({ name: kind.id, kind });
    if (affected.length > 0) cluster.problems.fail(message);
  };
  const reduce = (kind: Kind, object: ApiObject): ObjectFacts | undefined => {
    cluster.options.onObject();
    const facts = reducer(kind, object);
    // What has an owner may go with it, or stand between it and something that must stay.
    const isWanted =
      facts.mentions ?? (isCustom(kind) && facts.owners.length > 0 && found.has(facts.namespace));
    facts.searched = true;
    return isWanted ? facts : undefined;
  };

  // A snapshot has all that its own objects name in its own namespace.
  const isKnown = (kind: Kind, namespace = ''): boolean =>
    found.size === 1 && includesKind(found.get(namespace)?.snapshot.listed ?? [], kind);
  const lists = plan.lists.filter(({ kind, namespace }) => !isKnown(kind, namespace));

  await Promise.all(
    lists.map(async ({ kind, namespace }) => {
      try {
        const query = {
          kind,
          namespace,
          tolerateMalformed: true,
          reduce: (object: ApiObject) => reduce(kind, object),
        };
        const { items, malformed } = await listOrExplain(cluster.client, query);
        for (const object of items.filter((each) => each !== undefined)) {
          const own = found.get(object.namespace);
          if (own && !includesKind(own.snapshot.listed, kind)) own.objects.push(object);
          for (const other of otherNamespacesOf(object) ?? []) found.get(other)?.objects.push(object);
        }
        for (const object of malformed) addGap(kind, object.namespace, describeMalformed(kind, object));
      } catch (error) {
        if (!(error instanceof ApiError) || affectsAllRequests(error)) throw error;
        addGap(
          kind,
          namespace,
          `${error.message}; with that kind in allowNamedBy it is not searched, and objects that only it names are deleted`,
        );
      }
    }),
  );
  return new Map(
    [...found].map(([namespace, { objects, gaps, skipped }]) => [namespace, { objects, gaps, skipped }]),
  );
}
