import { describeNamespaceScope, type NamespaceScope } from '../config/scope';
import type { Client } from '../kube/client';
import { affectsAllRequests, ApiError, describeFailure, OutOfTime } from '../kube/errors';
import { includesKind, type Kind, POD } from '../kube/kinds';
import { list, type Listed, type ListQuery, MAX_NESTING } from '../kube/list';
import type { ApiObject } from '../kube/objects';
import { resourceOf, ROLES } from '../model/resources';
import type { Rule } from '../model/rule';
import type { ObjectFacts } from '../model/snapshot';
import { labelOf } from '../util/text';
import { pathsToKeep, reachesPastMetadata } from './body';
import { type Earlier, readChangedPods } from './changed-pods';

export interface ReadRequest {
  namespace: NamespaceScope;
  rules: readonly Rule[];
  kinds: readonly Kind[];
  /** Returns nothing for an object that is not wanted. */
  reduce: (kind: Kind, object: ApiObject) => ObjectFacts | undefined;
  earlier: Earlier;
}

export function describeMalformed(
  kind: Kind,
  { namespace, name }: Listed<unknown>['malformed'][number],
): string {
  const fault = `it is nested over ${MAX_NESTING} levels deep, or does not have the shape of its kind`;
  return `cannot read ${labelOf({ kind, name })}${namespace && ` in the namespace ${namespace}`}: ${fault}: fix or delete it`;
}

/** A list whose failure says what was being listed. */
export async function listOrExplain<T>(client: Client, query: ListQuery<T>): Promise<Listed<T>> {
  try {
    return await list(client, query);
  } catch (error) {
    const what = `list ${query.kind.id} ${describeNamespaceScope(query.namespace)}`;
    if (error instanceof OutOfTime) throw new OutOfTime(error.budget, what);
    if (affectsAllRequests(error)) throw error;
    throw new ApiError(describeFailure(what, error));
  }
}

/** Each object once. A rule that names another version of the kind gets the fields of that version. */
async function readKind(client: Client, kind: Kind, request: ReadRequest): Promise<Listed<ObjectFacts>> {
  const { namespace, rules, reduce, earlier } = request;
  const selecting = rules.filter(({ kinds }) => includesKind(kinds, kind));
  const metadataOnly =
    resourceOf(kind).asMetadata && !reachesPastMetadata(pathsToKeep(kind, selecting, rules));
  const read = async (served: Kind): Promise<Listed<ObjectFacts>> => {
    const query = {
      kind: served,
      namespace,
      metadataOnly,
      tolerateMalformed: true,
      reduce: (object: ApiObject) => reduce(served, object),
    };
    const listOf = (each: ListQuery<ObjectFacts | undefined>): Promise<Listed<ObjectFacts | undefined>> =>
      listOrExplain(client, each);
    const changed = kind.id === POD.id ? await readChangedPods(query, earlier, listOf) : undefined;
    const listed = changed ?? (await listOf(query));
    return { ...listed, items: listed.items.filter((object) => object !== undefined) };
  };
  const listed = await read(kind);
  const others = selecting
    .flatMap(({ kinds }) => kinds)
    .filter((each) => each.id === kind.id && each.version !== kind.version);
  for (const other of new Map(others.map((each) => [each.version, each])).values()) {
    const { items, malformed } = await read(other);
    const bodies = new Map(items.map(({ uid, body }) => [uid, body]));
    listed.malformed.push(...malformed);
    for (const object of listed.items)
      object.bodyByVersion = { ...object.bodyByVersion, [other.version]: bodies.get(object.uid) };
  }
  return listed;
}

/** Reads every object of some kinds, or throws. */
export async function readNamespaceScope(
  client: Client,
  request: ReadRequest,
): Promise<{
  objects: ObjectFacts[];
  serverNow: number;
  malformed: { namespace: string; message: string }[];
}> {
  const lists: (Listed<ObjectFacts> & { kind: Kind })[] = [];
  for (const role of ROLES) {
    const kinds = request.kinds.filter((kind) => resourceOf(kind).role === role);
    lists.push(
      ...(await Promise.all(
        kinds.map(async (kind) => ({ kind, ...(await readKind(client, kind, request)) })),
      )),
    );
  }
  // The earliest time, so that whatever happened during the reading counts as just now.
  return {
    malformed: lists.flatMap(({ kind, malformed }) =>
      malformed.map((each) => ({ ...each, message: describeMalformed(kind, each) })),
    ),
    objects: lists.flatMap(({ items }) => items),
    serverNow: Math.min(...lists.map(({ serverTime }) => serverTime)),
  };
}
