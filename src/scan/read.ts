import { kindsToRead } from '../model/permissions';
import { planSearch } from '../read/search-plan';
import type { Rule } from '../model/rule';
import { describeNamespaceScope, type NamespaceScope, namespaceScopesOf } from '../config/scope';
import type { ObjectFacts, Search, Snapshot } from '../model/snapshot';
import { includesKind, isCustom, JOB, type Kind, POD } from '../kube/kinds';
import { Cluster } from '../read/cluster';
import { search } from '../read/search';
import type { Readable, Source } from '../read/source';
import { someOf } from '../util/phrases';

/** One reading of a cluster or a file, which serves every set of rules. */
export interface Reading {
  readonly snapshots: readonly Snapshot[];
  /** The part of a snapshot that a run with these rules would read. */
  narrow(snapshot: Snapshot, rules: readonly Rule[]): Snapshot;
  /** What the search gives for a narrowed snapshot: under `references: all`, or else with all that the account may read. */
  searchFor(snapshot: Snapshot, level: 'all' | 'complete'): Search;
}

const NOTHING_FOUND: Search = { objects: [], gaps: [], skipped: [] };

const idsOf = (kinds: readonly Kind[]): string => kinds.map(({ id }) => id).join(', ');

async function readableIn(namespace: NamespaceScope, kinds: Kind[], cluster: Cluster): Promise<Readable[]> {
  const { problems } = cluster;
  const existence = namespace === undefined ? 'exists' : await cluster.namespaces.confirm(namespace);
  if (existence === 'missing') {
    problems.fail(`the namespace ${namespace ?? ''} does not exist: check its spelling, and --context`);
    return [];
  }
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
      `cannot confirm that the namespace ${namespace ?? ''} exists, or read its marks: grant get on namespaces`,
    );
  return [{ namespace, kinds: readable }];
}

async function readCluster(cluster: Cluster, rules: readonly Rule[]): Promise<Reading | undefined> {
  const kinds = kindsToRead(rules);
  const places = namespaceScopesOf(cluster.scope);
  const readable = (await Promise.all(places.map((place) => readableIn(place, kinds, cluster)))).flat();
  if (readable.length === 0) return undefined;
  const unread = kinds.filter((kind) => readable.some((each) => !includesKind(each.kinds, kind)));
  if (unread.length > 0)
    cluster.problems.notice(
      `not read, since this account may not list them: ${idsOf(unread)}. No count includes them, and a run that needs them needs more permissions`,
    );
  const snapshots = await cluster.read(rules, readable);

  const [widest, underAll] = [
    await planSearch(rules, cluster, true),
    await planSearch(rules, cluster, false),
  ];
  // A custom kind that one preset lists is a kind to search for the others.
  const found = await search(
    widest,
    snapshots.map((each) => ({ ...each, listed: each.listed.filter((kind) => !isCustom(kind)) })),
    cluster,
  );
  const skipped = new Set([...found.values()].flatMap((each) => each.skipped));
  if (skipped.size > 0)
    cluster.problems.notice(
      `not searched: ${someOf([...skipped])}. What only they use looks unused: scan with an account that may list them`,
    );
  const isSearchedUnderAll = ({ kind, namespace }: ObjectFacts): boolean =>
    underAll.lists.some((list) => list.kind.id === kind.id && (list.namespace ?? namespace) === namespace);
  return {
    snapshots,
    narrow(snapshot, own) {
      const wanted = new Set(kindsToRead(own).map(({ id }) => id));
      const isRead = ({ kind }: ObjectFacts): boolean => wanted.has(kind.id);
      return {
        ...snapshot,
        listed: snapshot.listed.filter(({ id }) => wanted.has(id)),
        objects: snapshot.objects.filter(isRead),
        external: snapshot.external?.filter(isRead),
      };
    },
    searchFor({ namespace, listed }, level) {
      const all = found.get(namespace) ?? NOTHING_FOUND;
      const isFound = (object: ObjectFacts): boolean =>
        !(object.namespace === namespace && includesKind(listed, object.kind)) &&
        (level === 'complete' || isSearchedUnderAll(object));
      return { ...all, objects: all.objects.filter(isFound) };
    },
  };
}

/** Reads what the account may. Nothing if it may list pods and Jobs nowhere. */
export async function readOnce(source: Source, rules: readonly Rule[]): Promise<Reading | undefined> {
  if (source instanceof Cluster) return readCluster(source, rules);
  // A run reads all of a file, whatever its rules are.
  return {
    snapshots: await source.read(rules, []),
    narrow: (snapshot) => snapshot,
    searchFor: () => NOTHING_FOUND,
  };
}
