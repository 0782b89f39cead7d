import pLimit, { type LimitFunction } from 'p-limit';
import { isAllowedOwner, readsOwners, type Rule } from '../model/rule';
import { describeNamespaceScope } from '../config/scope';
import { indexBy } from '../util/index-by';
import { type Owner, ownerKey, type OwnerState, type Snapshot } from '../model/snapshot';
import { ApiError, describeFailure, isAnswer } from '../kube/errors';
import type { Kind } from '../kube/kinds';
import { list } from '../kube/list';
import type { ApiObject } from '../kube/objects';
import { getObject } from '../kube/requests';
import { bodyOf, ownerPaths, reachesPastMetadata } from './body';
import type { Cluster } from './cluster';
import { marksOf } from './marks';

/** After so many failures in a row for one kind, more look-ups would only use up the time budget. */
const MAX_FAILURES = 16;
/** From this many owners of one kind on, a list costs less than a request for each. */
const MANY_OWNERS = 100;

const GONE: OwnerState = { state: 'gone' };
const ALIVE: OwnerState = { state: 'alive' };
const UNREADABLE: OwnerState = { state: 'unknown', why: 'it could not be read' };

export interface OwnerLookUp {
  cluster: Cluster;
  rules: readonly Rule[];
  snapshot: Snapshot;
  /** How many requests one namespace may have under way. */
  concurrency: number;
  /** Shared by all namespaces, so that owners which do not answer leave connections for the writes. */
  limit: LimitFunction;
  /** After this, the owners that are left count as unknown, so that the run gets on with the rest. */
  allowanceMs: number;
}

export function aliveState(kind: Kind, object: ApiObject, rules: readonly Rule[]): OwnerState {
  const [paths, marks] = [ownerPaths(rules), marksOf(object.metadata)];
  return (paths ?? marks) ? { state: 'alive', body: paths && bodyOf(kind, object, paths), marks } : ALIVE;
}

function forbidden(kind: Kind, namespace: string): OwnerState {
  const message = `cannot read owners ${describeNamespaceScope(namespace)}, so what they own is kept: grant get on ${kind.id}`;
  return { state: 'unknown', why: 'it could not be read', problem: { level: 'fail', message } };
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

type RecordState = (owner: Owner, state: OwnerState) => void;

/** Whether one list gave the state of all. If it fails, each is still asked for by itself. */
async function listAll(
  kind: Kind,
  owners: readonly Owner[],
  { cluster, rules, snapshot, limit }: OwnerLookUp,
  record: RecordState,
): Promise<boolean> {
  const namespace = kind.namespaced ? snapshot.namespace : undefined;
  if (owners.length < MANY_OWNERS || !(await cluster.allows('list', kind, namespace))) return false;
  const states = new Map(owners.map(({ name, uid }) => [`${name}/${uid}`, GONE]));
  const reduce = (object: ApiObject): void => {
    const key = `${object.metadata.name}/${object.metadata.uid}`;
    cluster.onObject();
    if (states.has(key)) states.set(key, aliveState(kind, object, rules));
  };
  try {
    await limit(() =>
      list(cluster.client, {
        kind,
        namespace,
        metadataOnly: !reachesPastMetadata(ownerPaths(rules)),
        reduce,
      }),
    );
  } catch (error) {
    if (error instanceof ApiError) return false;
    throw error;
  }
  for (const owner of owners) record(owner, states.get(`${owner.name}/${owner.uid}`) ?? UNREADABLE);
  return true;
}

async function getEach(
  kind: Kind,
  owners: readonly Owner[],
  lookUp: OwnerLookUp,
  record: RecordState,
  late: AbortSignal,
): Promise<void> {
  const {
    cluster,
    rules,
    snapshot: { namespace },
  } = lookUp;
  const whole = reachesPastMetadata(ownerPaths(rules));
  const pending = owners.values();
  let failuresInARow = 0;
  let last = UNREADABLE;
  const getOne = async ({ name, uid }: Owner): Promise<OwnerState> => {
    if (failuresInARow >= MAX_FAILURES) return last;
    try {
      const object = await getObject(cluster.client, { kind, namespace, name }, whole);
      failuresInARow = 0;
      return object?.metadata.uid === uid ? aliveState(kind, object, rules) : GONE;
    } catch (error) {
      failuresInARow++;
      if (isAnswer(error, 403, 'Forbidden')) return (last = forbidden(kind, namespace));
      const cause = error instanceof RangeError ? new ApiError('it is nested too deeply') : error;
      cluster.problems.fail(
        describeFailure(`read the owner ${kind.id}/${name} ${describeNamespaceScope(namespace)}`, cause),
      );
      return (last = UNREADABLE);
    }
  };
  const work = async (): Promise<void> => {
    for (const owner of pending) {
      await lookUp.limit(async () => {
        if (!late.aborted) record(owner, await getOne(owner));
      });
    }
  };
  await Promise.all(Array.from({ length: Math.min(lookUp.concurrency, owners.length) }, work));
}

async function lookUpKind(
  owners: readonly Owner[],
  lookUp: OwnerLookUp,
  record: RecordState,
  late: AbortSignal,
): Promise<void> {
  const {
    cluster,
    rules,
    snapshot: { namespace },
  } = lookUp;
  const [first] = owners as [Owner];
  let state: OwnerState;
  try {
    const kind = await cluster.discovery.byGroupKind(first.kind);
    // An owner that may be wanted only for its marks is not requested where the account may not read it.
    const mayBeOptional = rules.some((rule) => isAllowedOwner(first, rule) && !readsOwners(rule));
    if (!kind) state = unserved(first.kind);
    else if (await listAll(kind, owners, lookUp, record)) return;
    else if (mayBeOptional && !(await cluster.allows('get', kind, kind.namespaced ? namespace : undefined))) {
      cluster.problems.notice(
        `the sweeper/* marks on owners of the kind ${kind.name} were not read: grant get on ${kind.id}`,
      );
      state = forbidden(kind, namespace);
    } else {
      await getEach(kind, owners, lookUp, record, late);
      return;
    }
  } catch (error) {
    cluster.problems.fail(
      describeFailure(
        `read the owner ${first.kind.id}/${first.name} ${describeNamespaceScope(namespace)}`,
        error,
      ),
    );
    state = UNREADABLE;
  }
  for (const owner of owners) record(owner, state);
}

/** Adds the states of these owners to the snapshot. */
export async function lookUpOwners(owners: readonly Owner[], lookUp: OwnerLookUp): Promise<void> {
  if (owners.length === 0) return;
  const { cluster, snapshot, allowanceMs } = lookUp;
  const pending = new Map(owners.map((owner) => [ownerKey(owner), owner]));
  const late = new AbortController();
  const record: RecordState = (owner, state) => {
    const key = ownerKey(owner);
    if (pending.delete(key)) snapshot.owners.set(key, state);
  };
  const byKind = indexBy(pending.values(), ({ kind }) => [`${kind.group}/${kind.name}`]).values();
  const timer = setTimeout(() => {
    late.abort();
  }, allowanceMs);
  await Promise.race([
    pLimit(2).map(byKind, (alike) => lookUpKind(alike, lookUp, record, late.signal)),
    new Promise((resolve) => {
      late.signal.addEventListener('abort', resolve);
    }),
  ]).finally(() => {
    clearTimeout(timer);
  });
  if (pending.size === 0) return;
  cluster.problems.fail(
    `reading owners ${describeNamespaceScope(snapshot.namespace)} took half of the time budget, so what the rest own is kept: grant list on their kinds, or raise --timeout`,
  );
  for (const owner of pending.values()) record(owner, UNREADABLE);
}
