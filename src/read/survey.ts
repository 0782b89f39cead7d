import { describeNamespaceScope, isInScope, type Place, placesOf } from '../config/scope';
import { affectsAllRequests, ApiError } from '../kube/errors';
import { includesKind, isCustom, JOB, type Kind, POD, VOLUME } from '../kube/kinds';
import { kindsToRead } from '../model/permissions';
import type { Rule } from '../model/rule';
import { type Need, NOTHING_FOUND, type ObjectFacts, type Search, type Snapshot } from '../model/snapshot';
import { someOf } from '../util/text';
import type { Readable } from './access';
import type { Cluster } from './cluster';
import { ClusterReader } from './cluster-reader';
import { releasedVolumeOf } from './facts';
import { listOrExplain } from './read-scope';
import { type Observer, ReadSelection } from './reduce';
import { search } from './search';
import { planSearch } from './search-plan';
import { completing, type Reading, type Survey } from './source';

const idsOf = (kinds: readonly Kind[]): string => kinds.map(({ id }) => id).join(', ');

async function readableIn({ namespace, rules }: Place, cluster: Cluster): Promise<Readable[]> {
  const { problems } = cluster;
  const kinds = kindsToRead(rules);
  const existence = await cluster.namespaces.confirm(namespace);
  if (existence === 'missing') return [];
  const allowed = await Promise.all(kinds.map((kind) => cluster.allows('list', kind, namespace)));
  const readable = kinds.filter((_, index) => allowed[index]);
  const missing = [POD, JOB].filter((kind) => !includesKind(readable, kind));
  if (missing.length > 0) {
    const fix = `use an account that has the view role${namespace ? '' : ', or name namespaces with -n'}`;
    problems.fail(
      `missing permissions ${describeNamespaceScope(namespace)} (list ${idsOf(missing)}): ${fix}`,
    );
    return [];
  }
  if (existence === 'forbidden')
    problems.notice(
      `cannot confirm that the namespace ${namespace ?? ''} exists, or read its keep labels: grant get on namespaces`,
    );
  return [{ namespace, rules, kinds: readable }];
}

/** Searches all that the account may read. It gives the part of that which a run would find for a snapshot. */
async function searchOnce(
  { snapshots, selection }: Reading,
  cluster: Cluster,
): Promise<(snapshot: Snapshot) => Search> {
  // A custom kind that one preset lists is a kind to search for the others.
  const builtIn = snapshots.map((each) => ({
    ...each,
    listed: each.listed.filter((kind) => !isCustom(kind)),
  }));
  const found = await search(await planSearch(selection.rules, cluster), builtIn, selection, cluster);
  const skipped = new Set([...found.values()].flatMap((each) => each.skipped));
  if (skipped.size > 0)
    cluster.problems.notice(
      `not searched: ${someOf([...skipped])}. Objects that these kinds still use may count as leftovers: scan with an account that may list them`,
    );
  return ({ namespace, listed }) => {
    const all = found.get(namespace) ?? NOTHING_FOUND;
    const isFound = (object: ObjectFacts): boolean =>
      object.namespace !== namespace || !includesKind(listed, object.kind);
    return { ...all, objects: all.objects.filter(isFound) };
  };
}

/** If the account may not list them, the notice of the search says so. */
async function releasedVolumes(cluster: Cluster): Promise<ObjectFacts[]> {
  if (!(await cluster.allows('list', VOLUME))) return [];
  try {
    const { items } = await listOrExplain(cluster.client, { kind: VOLUME, reduce: releasedVolumeOf });
    return items
      .filter((each) => each !== undefined)
      .filter(({ namespace }) => isInScope(cluster.scope, namespace));
  } catch (error) {
    if (!(error instanceof ApiError) || affectsAllRequests(error)) throw error;
    cluster.problems.fail(error.message);
    return [];
  }
}

/** What a run with these rules would list of a snapshot. */
export function listedFor(snapshot: Snapshot, rules: readonly Rule[]): Snapshot {
  const wanted = new Set(kindsToRead(rules).map(({ id }) => id));
  const isRead = ({ kind }: ObjectFacts): boolean => wanted.has(kind.id);
  return {
    ...snapshot,
    listed: snapshot.listed.filter(({ id }) => wanted.has(id)),
    objects: snapshot.objects.filter(isRead),
    external: snapshot.external?.filter(isRead),
  };
}

export async function surveyCluster(
  cluster: Cluster,
  ruleSets: readonly (readonly Rule[])[],
  observe: Observer,
): Promise<Survey | undefined> {
  const readersOf = (kind: Kind): Rule[] =>
    ruleSets.filter((rules) => includesKind(kindsToRead(rules), kind)).flat();
  const selection = new ReadSelection(ruleSets.flat(), readersOf, observe);
  const kinds = kindsToRead(selection.rules);
  const places = placesOf(cluster.scope, selection.rules);
  const readable = (await Promise.all(places.map((place) => readableIn(place, cluster)))).flat();
  if (readable.length === 0) return undefined;
  const unread = kinds.filter((kind) => readable.some((each) => !includesKind(each.kinds, kind)));
  if (unread.length > 0)
    cluster.problems.notice(
      `not read, since this account may not list them: ${idsOf(unread)}. No count includes them, and a run that needs them needs more permissions`,
    );
  const reading = await new ClusterReader(cluster, selection).read(readable);
  const searchFor = await searchOnce(reading, cluster);
  return {
    ...reading,
    now: reading.snapshots[0]?.now ?? Date.now() / 1000,
    isPartial: unread.length > 0,
    releasedVolumes: await releasedVolumes(cluster),
    viewOf(snapshot, rules, withSearch) {
      const supply = async (need: Need): Promise<void> => {
        if ('owners' in need) await reading.owners.lookUp(need);
        else need.snapshot.search = searchFor(need.snapshot);
      };
      const view = listedFor(snapshot, rules);
      if (withSearch) view.search = searchFor(view);
      return { snapshot: view, complete: completing(supply, cluster.options.checkpoint) };
    },
  };
}
