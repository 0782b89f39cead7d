import pLimit from 'p-limit';
import type { Permission } from '../model/permissions';
import { planSearch } from './search-plan';
import type { Rule } from '../model/rule';
import {
  isInScope,
  type NamespaceScope,
  namespaceScopesOf,
  type Scope,
  unusedExclusions,
  withCurrentNamespace,
} from '../config/scope';
import type { ObjectFacts, Owner, Search, Snapshot } from '../model/snapshot';
import type { Client } from '../kube/client';
import { Discovery } from '../kube/discovery';
import { ApiError } from '../kube/errors';
import { includesKind, type Kind, NAMESPACE, POD } from '../kube/kinds';
import { namedQuery } from '../kube/list';
import type { ApiObject } from '../kube/objects';
import { isAllowed } from '../kube/requests';
import type { Problems } from '../util/problems';
import { Candidates } from './candidates';
import { Namespaces } from './namespaces';
import { lookUpOwners } from './owners';
import { listOrExplain, readNamespaceScope } from './read-scope';
import { createReducer } from './reduce';
import { search } from './search';
import { type Origin, type Readable, type Source, splitByNamespace } from './source';

export interface ClusterOptions {
  scope: Scope;
  concurrency: number;
  /** The run's time budget, in seconds. */
  timeout: number;
  clock: () => number;
  problems: Problems;
  /** Called for each object that is read. */
  onObject: () => void;
}

/** One reading of a namespace, or of all. */
interface Read {
  whole: Omit<Snapshot, 'namespace' | 'owners'>;
  /** Each has an object that cannot be read. */
  unreadable: ReadonlySet<string>;
}

/** What it names depends on the candidates, which may have changed although the object has not. */
function isUnchanged(earlier: ObjectFacts, now: ObjectFacts): boolean {
  const usesOf = ({ uses, mentions }: ObjectFacts): string =>
    (uses ?? mentions) ? JSON.stringify([uses, mentions]) : '';
  return (
    earlier.resourceVersion === now.resourceVersion &&
    earlier.kind.version === now.kind.version &&
    usesOf(earlier) === usesOf(now)
  );
}

export class Cluster implements Source {
  readonly origin: Origin;
  readonly problems: Problems;
  readonly onObject: () => void;
  readonly discovery: Discovery;
  readonly namespaces = new Namespaces(this);
  scope: Scope;
  readonly #reviews = new Map<string, Promise<boolean>>();
  readonly #ownerLimit = pLimit(1);
  #namespacesRead = 0;

  constructor(
    readonly client: Client,
    private readonly options: ClusterOptions,
  ) {
    const { context, server, namespace } = client.target;
    this.origin = { context, server };
    this.scope = withCurrentNamespace(options.scope, namespace);
    this.problems = options.problems;
    this.onObject = options.onObject;
    this.discovery = new Discovery(client);
  }

  readonly findKinds = (spelling: string): Promise<Kind[]> => this.discovery.bySpelling(spelling);

  /** Whether the account may do this in a namespace, or with none in all. Each question is asked once. */
  allows(verb: Permission['verb'], kind: Kind, namespace?: string): Promise<boolean> {
    const key = `${verb} ${kind.id} ${namespace ?? ''}`;
    const answer = this.#reviews.get(key) ?? isAllowed(this.client, verb, kind, namespace);
    this.#reviews.set(key, answer);
    return answer;
  }

  async read(rules: readonly Rule[], readable: readonly Readable[]): Promise<Snapshot[]> {
    if (readable.length > 0) await this.#matchNamespaces();
    const lists = await pLimit(this.options.concurrency).map(readable, ({ namespace, kinds }) =>
      this.#orReport(async () => {
        const { whole, unreadable } = await this.#read(namespace, rules, kinds);
        return this.#withMarks(
          splitByNamespace(whole).filter((each) => !unreadable.has(each.namespace)),
          namespace,
        );
      }),
    );
    const snapshots = lists.flatMap((each) => each ?? []);
    this.#namespacesRead = snapshots.length;
    return snapshots;
  }

  /** Reads namespaces again, sharing the objects that have not changed. One whose reading fails has no snapshot. */
  async readAgain(
    earlier: readonly Snapshot[],
    rules: readonly Rule[],
    onlyPods: boolean,
  ): Promise<Map<string, Snapshot>> {
    const [first] = earlier as [Snapshot];
    const place = earlier.length === 1 ? first.namespace : undefined;
    const snapshots = await this.#orReport(async () => {
      const { whole, unreadable } = await this.#read(place, rules, onlyPods ? [POD] : first.listed, earlier);
      const fresh = new Map(splitByNamespace(whole).map(({ namespace, objects }) => [namespace, objects]));
      const updated = earlier
        .filter(({ namespace }) => !unreadable.has(namespace))
        .map((snapshot): Snapshot => {
          const objects = fresh.get(snapshot.namespace) ?? [];
          if (onlyPods)
            return { ...snapshot, objects: snapshot.objects.filter(({ pod }) => !pod).concat(objects) };
          // A UID that is gone stays gone. Any other owner is looked up again when it is needed.
          const owners = new Map([...snapshot.owners].filter(([, { state }]) => state === 'gone'));
          return { ...snapshot, ...whole, objects, owners };
        });
      return onlyPods ? updated : this.#withMarks(updated, place);
    });
    return new Map(snapshots?.map((snapshot) => [snapshot.namespace, snapshot]));
  }

  lookUpOwners(owners: readonly Owner[], snapshot: Snapshot, rules: readonly Rule[]): Promise<void> {
    const { concurrency, timeout } = this.options;
    this.#ownerLimit.concurrency = this.#namespacesRead > 1 ? Math.ceil(concurrency * 0.75) : concurrency;
    return lookUpOwners(owners, {
      cluster: this,
      rules,
      snapshot,
      // So that a namespace whose owners do not answer leaves room for the others.
      concurrency: this.#namespacesRead > 1 ? Math.ceil(concurrency / 4) : concurrency,
      limit: this.#ownerLimit,
      allowanceMs: Math.min(timeout / 2, 86_400) * 1000,
    });
  }

  async search(snapshots: readonly Snapshot[], rules: readonly Rule[]): Promise<Map<string, Search>> {
    return search(await planSearch(rules, this), snapshots, this);
  }

  async findNamed(kind: Kind, name: string): Promise<ApiObject[]> {
    const lists = await Promise.all(
      namespaceScopesOf(this.scope).map((place) => listOrExplain(this.client, namedQuery(kind, place, name))),
    );
    return lists.flatMap(({ items }) => items);
  }

  /** Applies `--namespace-selector`, and points out exclusions that fit nothing. */
  async #matchNamespaces(): Promise<void> {
    const { scope } = this;
    if (
      !scope.selector &&
      (unusedExclusions(scope, []).length === 0 || !(await this.allows('list', NAMESPACE)))
    )
      return;
    const all = await this.namespaces.list();
    for (const notice of unusedExclusions(
      scope,
      all.map(({ name }) => name),
    ))
      this.problems.notice(notice);
    if (!scope.selector) return;
    const selected = new Set(all.filter(({ isSelected }) => isSelected).map(({ name }) => name));
    if (selected.size === 0) this.problems.notice('--namespace-selector fits no namespace: check the labels');
    this.scope = { ...scope, selected };
  }

  async #withMarks(snapshots: Snapshot[], place: NamespaceScope): Promise<Snapshot[]> {
    const withCandidates = snapshots.filter(({ objects }) => objects.some(({ rules }) => rules.length > 0));
    const marks = await this.namespaces.marksOf(
      withCandidates.map(({ namespace }) => namespace),
      place,
    );
    if (!marks && this.scope.namespaces === 'all')
      this.problems.notice('the sweeper/* marks on Namespaces were not read: grant list on namespaces');
    return snapshots.map((snapshot) => ({ ...snapshot, marks: marks?.get(snapshot.namespace) }));
  }

  async #orReport<T>(read: () => Promise<T>): Promise<T | undefined> {
    try {
      return await read();
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      this.problems.fail(error.message);
      return undefined;
    }
  }

  async #read(
    place: NamespaceScope,
    rules: readonly Rule[],
    kinds: readonly Kind[],
    earlier: readonly Snapshot[] = [],
  ): Promise<Read> {
    const [known, candidates, beganAt] = [
      new Map<string, ObjectFacts>(),
      new Candidates(),
      this.options.clock(),
    ];
    for (const { objects } of earlier) {
      for (const object of objects) {
        if (includesKind(kinds, object.kind)) known.set(object.uid, object);
        else candidates.add(object);
      }
    }
    const reducer = createReducer(rules, candidates);
    const covered = new Set(earlier.map(({ namespace }) => namespace));
    const isWanted = (namespace: string): boolean =>
      covered.size > 0 ? covered.has(namespace) : isInScope(this.scope, namespace);
    const reduce = (kind: Kind, object: ApiObject): ObjectFacts | undefined => {
      this.onObject();
      if (!isWanted(object.metadata.namespace ?? '')) return undefined;
      const [facts, before] = [reducer(kind, object), known.get(object.metadata.uid)];
      return before && isUnchanged(before, facts) ? before : facts;
    };
    const { objects, now, malformed } = await readNamespaceScope(this.client, {
      namespace: place,
      rules,
      kinds,
      reduce,
    });
    const unreadable = malformed.filter(({ namespace }) => isWanted(namespace));
    for (const { message } of unreadable) this.problems.fail(message);
    return {
      whole: { objects, now, listed: kinds, beganAt, endedAt: this.options.clock() },
      unreadable: new Set(unreadable.map(({ namespace }) => namespace)),
    };
  }
}
