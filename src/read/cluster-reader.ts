import pLimit from 'p-limit';
import { isInScope, type NamespaceScope } from '../config/scope';
import { ApiError, OutOfTime } from '../kube/errors';
import { includesKind, type Kind, POD } from '../kube/kinds';
import type { ApiObject } from '../kube/objects';
import { kindsToRead } from '../model/permissions';
import { isData } from '../model/resources';
import { type Need, NOTHING_FOUND, type ObjectFacts, type Search, type Snapshot } from '../model/snapshot';
import type { Readable } from './access';
import { Candidates } from './candidates';
import type { Cluster } from './cluster';
import { OwnerReader } from './owners';
import { readNamespaceScope } from './read-scope';
import { createReducer, type ReadSelection } from './reduce';
import { search } from './search';
import { planSearch } from './search-plan';
import { completing, type Reading, splitByNamespace } from './source';

const MAX_CLOCK_DIFFERENCE = 300;

/** One reading of a namespace, or of all. */
interface Read {
  whole: Omit<Snapshot, 'namespace' | 'owners'>;
  /** Each has an object that cannot be read. */
  unreadable: ReadonlySet<string>;
}

function isRevisionOf(facts: ObjectFacts, kind: Kind, { metadata }: ApiObject): boolean {
  return facts.resourceVersion === metadata.resourceVersion && facts.kind.version === kind.version;
}

function namesIn({ uses, mentions }: ObjectFacts): string {
  return JSON.stringify([uses, mentions]);
}

/** Makes the snapshots of a cluster for one set of rules. */
export class ClusterReader {
  constructor(
    private readonly cluster: Cluster,
    private readonly selection: ReadSelection,
  ) {}

  async read(readable: readonly Readable[]): Promise<Reading & { owners: OwnerReader }> {
    const { cluster, selection } = this;
    if (readable.length > 0) await cluster.matchNamespaces();
    const listScopes = new Set(cluster.listScopes);
    const lists = await pLimit(cluster.options.concurrency).map(readable, ({ namespace, rules, kinds }) =>
      this.#orReport(async () => {
        const { whole, unreadable } = await this.#read(namespace, kinds);
        const forbidden = kindsToRead(rules).filter((kind) => !includesKind(kinds, kind));
        const hasOwnList = (name: string): boolean => namespace === undefined && listScopes.has(name);
        const snapshots = splitByNamespace({ ...whole, forbidden }).filter(
          (each) => !unreadable.has(each.namespace) && !hasOwnList(each.namespace),
        );
        return this.#withMarks(snapshots, namespace);
      }),
    );
    // Nothing can be planned any more, and the error names the slow list.
    const isTooLate =
      cluster.client.signals.stop.reason instanceof OutOfTime && cluster.problems.errors.size > 0;
    const snapshots = isTooLate ? [] : lists.flat();
    const owners = new OwnerReader(cluster, selection.rules, snapshots.length);
    let searched: Promise<Map<string, Search>> | undefined;
    const supply = async (need: Need): Promise<void> => {
      if ('owners' in need) return owners.lookUp(need);
      searched ??= planSearch(selection.rules, cluster).then((plan) =>
        search(plan, snapshots, selection, cluster),
      );
      need.snapshot.search = (await searched).get(need.snapshot.namespace) ?? NOTHING_FOUND;
    };
    return { snapshots, selection, owners, complete: completing(supply, cluster.options.checkpoint) };
  }

  /** Reads namespaces again, sharing the objects that have not changed. One whose reading fails has no snapshot. */
  readAgain(earlier: readonly Snapshot[], onlyPods: boolean): Promise<Snapshot[]> {
    const [first] = earlier as [Snapshot];
    const place = earlier.length === 1 ? first.namespace : undefined;
    return this.#orReport(async () => {
      const { whole, unreadable } = await this.#read(place, onlyPods ? [POD] : first.listed, earlier);
      const fresh = new Map(splitByNamespace(whole).map(({ namespace, objects }) => [namespace, objects]));
      const updated = earlier
        .filter(({ namespace }) => !unreadable.has(namespace))
        .map((snapshot): Snapshot => {
          const objects = fresh.get(snapshot.namespace) ?? [];
          if (onlyPods)
            return { ...snapshot, objects: snapshot.objects.filter(({ pod }) => !pod).concat(objects) };
          // Any other owner is looked up again when it is needed.
          const owners = new Map(
            [...snapshot.owners].filter(([, each]) => each.state === 'gone' && !each.mayReturn),
          );
          return { ...snapshot, ...whole, objects, owners, links: undefined };
        });
      return onlyPods ? updated : this.#withMarks(updated, place);
    });
  }

  async #withMarks(snapshots: Snapshot[], place: NamespaceScope): Promise<Snapshot[]> {
    const { namespaces, scope, problems } = this.cluster;
    const names = snapshots
      .filter(({ objects }) => objects.some((object) => this.selection.rulesOf(object).length > 0))
      .map(({ namespace }) => namespace);
    const marks = await namespaces.marksOf(names, place);
    if (!marks && scope.namespaces === 'all')
      problems.notice('the keep labels on Namespaces were not read: grant list on namespaces');
    return snapshots.map((snapshot) => ({ ...snapshot, marks: marks?.get(snapshot.namespace) }));
  }

  async #orReport(read: () => Promise<Snapshot[]>): Promise<Snapshot[]> {
    try {
      return await read();
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      this.cluster.problems.fail(error.message);
      return [];
    }
  }

  async #read(
    namespace: NamespaceScope,
    kinds: readonly Kind[],
    earlier: readonly Snapshot[] = [],
  ): Promise<Read> {
    const { client, scope, problems, options } = this.cluster;
    const beganAt = options.clock();
    const localNow = Math.floor(Date.now() / 1000);
    const known = new Map<string, ObjectFacts>();
    const candidates = new Candidates(this.selection);
    for (const { objects } of earlier) {
      for (const object of objects) {
        if (includesKind(kinds, object.kind)) known.set(object.uid, object);
        else candidates.add(object);
      }
    }
    const reducer = createReducer(this.selection, candidates);
    const covered = new Set(earlier.map((each) => each.namespace));
    const isWanted = (name: string): boolean =>
      covered.size > 0 ? covered.has(name) : isInScope(scope, name);
    const reduce = (kind: Kind, object: ApiObject): ObjectFacts | undefined => {
      options.onObject();
      if (!isWanted(object.metadata.namespace ?? '')) return undefined;
      const before = known.get(object.metadata.uid);
      if (!before || !isRevisionOf(before, kind, object)) return reducer(kind, object);
      if (isData(before)) {
        candidates.add(before);
        return before;
      }
      // What other kinds name depends on the candidates, which may have changed although the object has not.
      const facts = reducer(kind, object);
      return namesIn(facts) === namesIn(before) ? before : facts;
    };
    const { rules } = this.selection;
    const { objects, serverNow, malformed } = await readNamespaceScope(client, {
      namespace,
      rules,
      kinds,
      reduce,
      earlier: { objects: known, covers: isWanted },
    });
    const unreadable = malformed.filter((each) => isWanted(each.namespace));
    for (const { message } of unreadable) problems.fail(message);
    if (Math.abs(serverNow - localNow) > MAX_CLOCK_DIFFERENCE)
      problems.notice(
        `the API server's clock is over 5 minutes ${serverNow > localNow ? 'ahead of' : 'behind'} the local one, so idle time is measured by the earlier of the two: check both clocks`,
      );
    return {
      whole: {
        objects,
        now: Math.min(serverNow, localNow),
        serverNow,
        listed: kinds,
        beganAt,
        endedAt: options.clock(),
      },
      unreadable: new Set(unreadable.map((each) => each.namespace)),
    };
  }
}
