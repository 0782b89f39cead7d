import { type Listed, type ListQuery, namedQuery } from '../kube/list';
import type { ApiObject, Metadata } from '../kube/objects';
import { isActivePod, type ObjectFacts } from '../model/snapshot';

/** With fewer, the whole list is one page. */
const MIN_FINISHED = 500;
/** Reading one pod by its name costs about as much as listing this many. */
const COST_OF_ONE = 10;

type Pods = Listed<ObjectFacts | undefined>;

/** An earlier reading of what is being read again. */
export interface Earlier {
  /** By UID. */
  readonly objects: ReadonlyMap<string, ObjectFacts>;
  readonly covers: (namespace: string) => boolean;
}

/**
 * Reads many finished pods again by their metadata, and downloads only the pods that are active, new or changed. The
 * facts of a finished pod depend on nothing but its revision. Gives nothing if the whole list must be read.
 */
export async function readChangedPods(
  query: ListQuery<ObjectFacts | undefined>,
  earlier: Earlier,
  list: (query: ListQuery<ObjectFacts | undefined>) => Promise<Pods>,
): Promise<Pods | undefined> {
  const pods = [...earlier.objects.values()].filter(({ pod }) => pod);
  const finished = new Map(pods.filter((pod) => !isActivePod(pod)).map((pod) => [pod.uid, pod]));
  const most = finished.size / COST_OF_ONE;
  if (finished.size < MIN_FINISHED || pods.length - finished.size > most) return undefined;

  const changed: Pick<Metadata, 'namespace' | 'name' | 'uid'>[] = [];
  const reduce = ({ metadata }: ApiObject): ObjectFacts | undefined => {
    const { namespace = '', name, uid, resourceVersion } = metadata;
    const before = finished.get(uid);
    if (before && before.resourceVersion === resourceVersion) return before;
    if (earlier.covers(namespace) && changed.length <= most) changed.push({ namespace, name, uid });
    return undefined;
  };
  const listed = await list({ ...query, metadataOnly: true, reduce });
  if (changed.length > most) return undefined;

  const named = await Promise.all(
    changed.map(({ namespace, name }) => {
      const { fieldSelector } = namedQuery(query.kind, namespace, name);
      return list({ ...query, namespace, fieldSelector });
    }),
  );
  // A pod that ran a moment ago may have been replaced by one that the list did not have yet.
  if (changed.some(({ uid }, index) => !finished.has(uid) && named[index]?.items[0]?.uid !== uid))
    return undefined;
  const all = [listed, ...named];
  return {
    ...listed,
    items: all.flatMap(({ items }) => items),
    malformed: all.flatMap((each) => each.malformed),
  };
}
