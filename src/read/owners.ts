import { once } from 'node:events';
import pLimit, { type LimitFunction } from 'p-limit';
import type { FieldPath } from '../cel/reads';
import { describeNamespaceScope } from '../config/scope';
import { ApiError, describeFailure, isAnswer } from '../kube/errors';
import type { Kind } from '../kube/kinds';
import { list } from '../kube/list';
import type { ApiObject } from '../kube/objects';
import { getObject } from '../kube/requests';
import { isAllowedOwner, readsOwners, type Rule } from '../model/rule';
import { type Owner, ownerKey, type OwnerState, type Snapshot } from '../model/snapshot';
import { indexBy } from '../util/index-by';
import { bodyOf, ownerPaths, reachesPastMetadata } from './body';
import type { Cluster } from './cluster';
import { ownersOf } from './facts';
import { marksOf } from './marks';

/** After so many failures in a row for one kind, more look-ups would only use up the time budget. */
const MAX_FAILURES = 16;
/** From this many owners of one kind on, a list costs less than a request for each. */
const MANY_OWNERS = 100;

const GONE: OwnerState = { state: 'gone' };
const ALIVE: OwnerState = { state: 'alive' };
const UNREADABLE = { state: 'unknown', why: 'it could not be read' } as const;

/** `paths` are what the expressions read of an owner. */
export function aliveState(
  kind: Kind,
  object: ApiObject,
  paths: readonly FieldPath[] | undefined,
): OwnerState {
  const marks = marksOf(object.metadata);
  const owners = ownersOf(object.metadata);
  if (!paths && !marks && owners.length === 0) return ALIVE;
  return { state: 'alive', body: paths && bodyOf(kind, object, paths), marks, owners };
}

function forbidden(kind: Kind, namespace: string): OwnerState {
  const message = `cannot read owners ${describeNamespaceScope(namespace)}, so what they own is kept: grant get on ${kind.id}`;
  return { ...UNREADABLE, problem: { level: 'fail', message } };
}

function unserved({ name, group }: Kind): OwnerState {
  const fix = 'if that system is gone for good, list the kind in allowOwners';
  const message = `the cluster does not serve ${name} of ${group || 'the core group'}, so what it owns is kept: ${fix}`;
  return {
    state: 'unknown',
    why: 'the cluster does not serve its kind',
    problem: { level: 'warn', message },
  };
}

/** The owners of one kind that are looked up for one namespace. */
interface LookUp {
  readonly owners: readonly Owner[];
  readonly namespace: string;
  readonly record: (owner: Owner, state: OwnerState) => void;
  readonly late: AbortSignal;
}

/** Looks up the owners that a snapshot does not list. */
export class OwnerReader {
  readonly #paths: readonly FieldPath[] | undefined;
  /** Shared by all namespaces, so that owners which do not answer leave connections for the writes. */
  readonly #limit: LimitFunction;
  /** So that a namespace whose owners do not answer leaves room for the others. */
  readonly #perNamespace: number;

  constructor(
    private readonly cluster: Cluster,
    private readonly rules: readonly Rule[],
    namespaces: number,
  ) {
    const { concurrency } = cluster.options;
    this.#paths = ownerPaths(rules);
    this.#limit = pLimit(namespaces > 1 ? Math.ceil(concurrency * 0.75) : concurrency);
    this.#perNamespace = namespaces > 1 ? Math.ceil(concurrency / 4) : concurrency;
  }

  /** Adds the states of these owners to the snapshot. After half of the time budget, the rest count as unknown. */
  async lookUp(owners: readonly Owner[], snapshot: Snapshot): Promise<void> {
    if (owners.length === 0) return;
    const { namespace } = snapshot;
    const pending = new Map(owners.map((owner) => [ownerKey(owner), owner]));
    const record: LookUp['record'] = (owner, state) => {
      if (pending.delete(ownerKey(owner))) snapshot.owners.set(ownerKey(owner), state);
    };
    const late = AbortSignal.timeout(Math.ceil(Math.min(this.cluster.options.timeout / 2, 86_400) * 1000));
    const byKind = indexBy(pending.values(), ({ kind }) => [`${kind.group}/${kind.name}`]).values();
    await Promise.race([
      pLimit(2).map(byKind, (alike) => this.#lookUpKind({ owners: alike, namespace, record, late })),
      once(late, 'abort'),
    ]);
    if (pending.size === 0) return;
    this.cluster.problems.fail(
      `reading owners ${describeNamespaceScope(namespace)} took half of the time budget, so what the rest own is kept: grant list on their kinds, or raise --timeout`,
    );
    for (const owner of pending.values()) record(owner, UNREADABLE);
  }

  async #lookUpKind(lookUp: LookUp): Promise<void> {
    const [first] = lookUp.owners as [Owner];
    const state = await this.#readKind(first, lookUp).catch((error: unknown) =>
      this.#failed(first, lookUp.namespace, error),
    );
    if (state) for (const owner of lookUp.owners) lookUp.record(owner, state);
  }

  /** Records the state of each owner, or gives one state for all. */
  async #readKind(first: Owner, lookUp: LookUp): Promise<OwnerState | undefined> {
    const { cluster } = this;
    const kind = await cluster.discovery.byGroupKind(first.kind);
    if (!kind) return unserved(first.kind);
    const place = kind.namespaced ? lookUp.namespace : undefined;
    const mayList = lookUp.owners.length >= MANY_OWNERS && (await cluster.allows('list', kind, place));
    if (mayList && (await this.#listAll(kind, place, lookUp))) return undefined;
    // An owner that may be wanted only for its marks is not requested where the account may not read it.
    const mayBeOptional = this.rules.some((rule) => isAllowedOwner(first, rule) && !readsOwners(rule));
    if (mayBeOptional && !(await cluster.allows('get', kind, place))) {
      cluster.problems.notice(
        `the sweeper/* marks on owners of the kind ${kind.name} were not read: grant get on ${kind.id}`,
      );
      return forbidden(kind, lookUp.namespace);
    }
    await this.#getEach(kind, lookUp);
    return undefined;
  }

  /** Whether one list gave the state of all. If it fails, each is still asked for by itself. */
  async #listAll(kind: Kind, namespace: string | undefined, { owners, record }: LookUp): Promise<boolean> {
    const states = new Map(owners.map(({ name, uid }) => [`${name}/${uid}`, GONE]));
    const reduce = (object: ApiObject): void => {
      const key = `${object.metadata.name}/${object.metadata.uid}`;
      this.cluster.options.onObject();
      if (states.has(key)) states.set(key, aliveState(kind, object, this.#paths));
    };
    const metadataOnly = !reachesPastMetadata(this.#paths);
    try {
      await this.#limit(() => list(this.cluster.client, { kind, namespace, metadataOnly, reduce }));
    } catch (error) {
      if (error instanceof ApiError) return false;
      throw error;
    }
    for (const owner of owners) record(owner, states.get(`${owner.name}/${owner.uid}`) ?? UNREADABLE);
    return true;
  }

  async #getEach(kind: Kind, { owners, namespace, record, late }: LookUp): Promise<void> {
    const pending = owners.values();
    let failuresInARow = 0;
    let last: OwnerState = UNREADABLE;
    const work = async (): Promise<void> => {
      for (const owner of pending) {
        await this.#limit(async () => {
          if (late.aborted) return;
          const state = failuresInARow < MAX_FAILURES ? await this.#get(kind, namespace, owner) : last;
          failuresInARow = state.state === 'unknown' ? failuresInARow + 1 : 0;
          if (state.state === 'unknown') last = state;
          record(owner, state);
        });
      }
    };
    await Promise.all(Array.from({ length: Math.min(this.#perNamespace, owners.length) }, work));
  }

  async #get(kind: Kind, namespace: string, { name, uid }: Owner): Promise<OwnerState> {
    try {
      const object = await getObject(
        this.cluster.client,
        { kind, namespace, name },
        reachesPastMetadata(this.#paths),
      );
      return object?.metadata.uid === uid ? aliveState(kind, object, this.#paths) : GONE;
    } catch (error) {
      if (isAnswer(error, 403, 'Forbidden')) return forbidden(kind, namespace);
      const cause = error instanceof RangeError ? new ApiError('it is nested too deeply') : error;
      return this.#failed({ kind, name }, namespace, cause);
    }
  }

  #failed({ kind, name }: Pick<Owner, 'kind' | 'name'>, namespace: string, error: unknown): OwnerState {
    this.cluster.problems.fail(
      describeFailure(`read the owner ${kind.id}/${name} ${describeNamespaceScope(namespace)}`, error),
    );
    return UNREADABLE;
  }
}
