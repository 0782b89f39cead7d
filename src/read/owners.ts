import { once } from 'node:events';
import pLimit, { type LimitFunction } from 'p-limit';
import type { FieldPath } from '../cel/reads';
import { describeNamespaceScope } from '../config/scope';
import { ApiError, describeFailure, isAnswer } from '../kube/errors';
import type { Kind } from '../kube/kinds';
import { list } from '../kube/list';
import type { ApiObject } from '../kube/objects';
import { getObject } from '../kube/requests';
import { deletesCustomKind, isAllowedOwner, readsOwners, type Rule } from '../model/rule';
import { type Owner, ownerKey, type OwnersNeed, type OwnerState } from '../model/snapshot';
import { indexBy } from '../util/index-by';
import type { Problems } from '../util/problems';
import { bodyOf, ownerPaths, reachesPastMetadata } from './body';
import { Candidates } from './candidates';
import type { Cluster } from './cluster';
import { marksOf } from './marks';
import { createReducer, ReadSelection } from './reduce';

/** After so many failures in a row for one kind, more look-ups would only use up the time budget. */
const MAX_FAILURES = 16;
/** From this many owners of one kind on, a list costs less than a request for each. */
const MANY_OWNERS = 100;
/** The same for links, which are read again with each fresh snapshot. */
const MANY_LINKS = 10;

const GONE: OwnerState = { state: 'gone' };
const NAME_IS_FREE: OwnerState = { state: 'gone', mayReturn: true };
const ALIVE: OwnerState = { state: 'alive' };
const UNREADABLE = { state: 'unknown', why: 'it could not be read' } as const;

/** `paths` are what the expressions read of an owner. */
export function aliveState(
  kind: Kind,
  object: ApiObject,
  paths: readonly FieldPath[] | undefined,
): OwnerState {
  const marks = marksOf(object.metadata);
  if (!paths && !marks) return ALIVE;
  return { state: 'alive', body: paths && bodyOf(kind, object, paths), marks };
}

const isOwner = ({ metadata }: ApiObject, { uid }: Owner): boolean => !uid || metadata.uid === uid;
const goneState = ({ uid }: Owner): OwnerState => (uid ? GONE : NAME_IS_FREE);

function forbidden(kind: Kind, namespace: string): OwnerState {
  const message = `cannot read owners ${describeNamespaceScope(namespace)}, so what they own is kept: grant get on ${kind.id}`;
  return { ...UNREADABLE, problem: { level: 'fail', message } };
}

function unserved({ name, group }: Kind): OwnerState {
  const message = `the cluster does not serve ${name} of ${group || 'the core group'}, so what it owns is kept: install that system again, correct the kind, or delete those objects by hand`;
  return {
    state: 'unknown',
    why: 'the cluster does not serve its kind',
    problem: { level: 'warn', message },
  };
}

/** What differs between reading an owner for its own sake, and reading it as a link. */
interface Purpose {
  readonly isLink: boolean;
  /** Whether more than the metadata is needed. */
  readonly whole: boolean;
  readonly alive: (kind: Kind, object: ApiObject) => OwnerState;
  readonly forbidden: (kind: Kind, namespace: string) => OwnerState;
  readonly reportFailure: (message: string) => void;
}

/** The owners of one kind that are looked up for one namespace. */
interface LookUp extends Purpose {
  readonly owners: readonly Owner[];
  readonly namespace: string;
  readonly record: (owner: Owner, state: OwnerState) => void;
  readonly late: AbortSignal;
}

function forOwners(rules: readonly Rule[], problems: Problems): Purpose {
  const paths = ownerPaths(rules);
  return {
    isLink: false,
    whole: reachesPastMetadata(paths),
    alive: (kind, object) => aliveState(kind, object, paths),
    forbidden,
    reportFailure: (message) => {
      problems.fail(message);
    },
  };
}

function forLinks(rules: readonly Rule[], problems: Problems): Purpose {
  const reduce = createReducer(new ReadSelection([]), new Candidates(new ReadSelection(rules)));
  // Other rules follow only the kinds that they have in `allowNamedBy`, which may be there because they fail.
  const level = rules.some(deletesCustomKind) ? 'fail' : 'notice';
  return {
    isLink: true,
    whole: false,
    alive: (kind, { metadata }) => ({
      state: 'alive',
      object: { ...reduce(kind, { metadata }), searched: true },
    }),
    forbidden: (kind) => ({ ...UNREADABLE, missing: { kind, fix: 'grant get on them' } }),
    reportFailure: (message) => {
      problems[level](message);
    },
  };
}

/** If a list fails, each owner is still asked for by itself. */
function unlessFatal(error: unknown): false {
  if (error instanceof ApiError) return false;
  throw error;
}

/** Looks up the owners that a snapshot does not list. */
export class OwnerReader {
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
    this.#limit = pLimit(namespaces > 1 ? Math.ceil(concurrency * 0.75) : concurrency);
    this.#perNamespace = namespaces > 1 ? Math.ceil(concurrency / 4) : concurrency;
  }

  /** Adds the states of these owners to the snapshot. After half of the time budget, the rest count as unknown. */
  async lookUp({ owners, snapshot, links }: OwnersNeed): Promise<void> {
    if (owners.length === 0) return;
    const { namespace } = snapshot;
    const purpose = (links ? forLinks : forOwners)(this.rules, this.cluster.problems);
    const pending = new Set(new Map(owners.map((owner) => [ownerKey(owner), owner])).values());
    const record: LookUp['record'] = (owner, state) => {
      if (pending.delete(owner)) (links ?? snapshot.owners).set(ownerKey(owner), state);
    };
    const late = AbortSignal.timeout(Math.ceil(Math.min(this.cluster.options.timeout / 2, 86_400) * 1000));
    const byKind = indexBy(pending.values(), ({ kind }) => [`${kind.group}/${kind.name}`]).values();
    await Promise.race([
      pLimit(2).map(byKind, (alike) =>
        this.#lookUpKind({ ...purpose, owners: alike, namespace, record, late }),
      ),
      once(late, 'abort'),
    ]);
    if (pending.size === 0) return;
    purpose.reportFailure(
      `reading owners ${describeNamespaceScope(namespace)} took half of the time budget, so what the rest own is kept: grant list on their kinds, or raise --timeout`,
    );
    for (const owner of pending.values()) record(owner, UNREADABLE);
  }

  async #lookUpKind(lookUp: LookUp): Promise<void> {
    const [first] = lookUp.owners as [Owner];
    const state = await this.#readKind(first, lookUp).catch((error: unknown) =>
      this.#failed(first, lookUp, error),
    );
    if (state) for (const owner of lookUp.owners) lookUp.record(owner, state);
  }

  /** Records the state of each owner, or gives one state for all. */
  async #readKind(first: Owner, lookUp: LookUp): Promise<OwnerState | undefined> {
    const { cluster } = this;
    const kind = await cluster.discovery.byGroupKind(first.kind);
    // A namespaced object cannot own a cluster-scoped one, so no delete can reach through it.
    if (lookUp.isLink && !kind?.namespaced) return GONE;
    if (!kind) return unserved(first.kind);
    return lookUp.isLink ? this.#readLinks(kind, lookUp) : this.#readOwners(kind, first, lookUp);
  }

  async #readOwners(kind: Kind, first: Owner, lookUp: LookUp): Promise<OwnerState | undefined> {
    const { cluster } = this;
    const place = kind.namespaced ? lookUp.namespace : undefined;
    const mayList = lookUp.owners.length >= MANY_OWNERS && (await cluster.allows('list', kind, place));
    if (mayList && (await this.#listAll(kind, lookUp).catch(unlessFatal))) return undefined;
    // An owner that may be wanted only for its marks is not requested where the account may not read it.
    const mayBeOptional = this.rules.some((rule) => isAllowedOwner(first, rule) && !readsOwners(rule));
    if (mayBeOptional && !(await cluster.allows('get', kind, place))) {
      cluster.problems.notice(
        `the keep labels on owners of the kind ${kind.name} were not read: grant get on ${kind.id}`,
      );
      return forbidden(kind, lookUp.namespace);
    }
    await this.#getEach(kind, lookUp);
    return undefined;
  }

  /** Each read is made only where the account may, so that a released Role causes no 403. */
  async #readLinks(kind: Kind, lookUp: LookUp): Promise<OwnerState | undefined> {
    const may = (verb: 'get' | 'list'): Promise<boolean> => this.cluster.allows(verb, kind, lookUp.namespace);
    const prefersList = lookUp.owners.length >= MANY_LINKS || !(await may('get'));
    if (prefersList && (await may('list'))) await this.#listAll(kind, lookUp);
    else if (await may('get')) await this.#getEach(kind, lookUp);
    else return lookUp.forbidden(kind, lookUp.namespace);
    return undefined;
  }

  async #listAll(kind: Kind, { owners, namespace, whole, alive, record }: LookUp): Promise<true> {
    const byName = indexBy(owners, ({ name }) => [name]);
    const found = new Map<Owner, OwnerState>();
    const reduce = (object: ApiObject): void => {
      this.cluster.options.onObject();
      for (const owner of byName.get(object.metadata.name) ?? [])
        if (isOwner(object, owner)) found.set(owner, alive(kind, object));
    };
    await this.#limit(() => list(this.cluster.client, { kind, namespace, metadataOnly: !whole, reduce }));
    for (const owner of owners) record(owner, found.get(owner) ?? goneState(owner));
    return true;
  }

  async #getEach(kind: Kind, lookUp: LookUp): Promise<void> {
    const { owners, record, late } = lookUp;
    const pending = owners.values();
    let failuresInARow = 0;
    let last: OwnerState = UNREADABLE;
    const work = async (): Promise<void> => {
      for (const owner of pending) {
        await this.#limit(async () => {
          if (late.aborted) return;
          const state = failuresInARow < MAX_FAILURES ? await this.#get(kind, owner, lookUp) : last;
          failuresInARow = state.state === 'unknown' ? failuresInARow + 1 : 0;
          if (state.state === 'unknown') last = state;
          record(owner, state);
        });
      }
    };
    await Promise.all(Array.from({ length: Math.min(this.#perNamespace, owners.length) }, work));
  }

  async #get(kind: Kind, owner: Owner, lookUp: LookUp): Promise<OwnerState> {
    const { name } = owner;
    const { namespace, whole } = lookUp;
    try {
      const object = await getObject(this.cluster.client, { kind, namespace, name }, whole);
      return object && isOwner(object, owner) ? lookUp.alive(kind, object) : goneState(owner);
    } catch (error) {
      if (isAnswer(error, 403, 'Forbidden')) return lookUp.forbidden(kind, namespace);
      const cause = error instanceof RangeError ? new ApiError('it is nested too deeply') : error;
      return this.#failed({ kind, name }, lookUp, cause);
    }
  }

  #failed({ kind, name }: Pick<Owner, 'kind' | 'name'>, lookUp: LookUp, error: unknown): OwnerState {
    const place = describeNamespaceScope(lookUp.namespace);
    lookUp.reportFailure(describeFailure(`read the owner ${kind.id}/${name} ${place}`, error));
    return UNREADABLE;
  }
}
