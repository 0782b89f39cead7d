import type { CoreV1Event, V1ResourceRule, V1SubjectRulesReviewStatus } from '@kubernetes/client-node';
import type { Client, Request } from './client';
import { isAnswer, unexpectedAnswer } from './errors';
import { wholeBody } from './exchange';
import { tryParseJson } from './json';
import { apiVersionOf, EVENT, type Kind, SECRET } from './kinds';
import { type ApiObject, isApiObject, isRecord, type Wire } from './objects';

/** Where a group's version is served. */
export function apiPath(api: Pick<Kind, 'group' | 'version'>): string {
  return `/${api.group ? 'apis' : 'api'}/${apiVersionOf(api).split('/').map(encodeURIComponent).join('/')}`;
}

/** The objects of a kind in one namespace, or with none in all. */
export function collectionPath(kind: Kind, namespace?: string): string {
  const place =
    kind.namespaced && namespace !== undefined ? `/namespaces/${encodeURIComponent(namespace)}` : '';
  return `${apiPath(kind)}${place}/${encodeURIComponent(kind.plural)}`;
}

function objectPath(kind: Kind, namespace: string | undefined, name: string): string {
  return `${collectionPath(kind, namespace)}/${encodeURIComponent(name)}`;
}

export interface Address {
  kind: Kind;
  namespace?: string;
  name: string;
}

/** One state of one object. A write to it fails if the object was changed or replaced. */
export interface Revision extends Address {
  uid: string;
  resourceVersion: string;
  /** The server refuses or undoes a delete whose policy is not the one that a finalizer asks for. */
  propagation?: 'Orphan' | 'Foreground';
}

/** With these the caller checks each attempt at a write. */
export type WriteHooks = Pick<Request<unknown>, 'beforeAttempt' | 'isStillChecked'>;

const METADATA = 'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1';

/** An aggregated API may not know how to send metadata alone. For a Secret, only metadata is accepted. */
function metadataOf(kind: Kind): string {
  return kind.id === SECRET.id ? METADATA : `${METADATA},application/json`;
}

/** Reads a JSON answer, which `pick` refuses by returning undefined. */
export function expecting<T>(
  what: string,
  pick: (answer: Record<string, unknown>) => T | undefined,
): Request<T>['read'] {
  return () =>
    wholeBody((text) => {
      const answer = tryParseJson(text);
      const picked = isRecord(answer) ? pick(answer) : undefined;
      if (picked === undefined) throw unexpectedAnswer(what);
      return picked;
    });
}

function objectNamed(name: string): Request<ApiObject>['read'] {
  return expecting('that object', (answer) =>
    isApiObject(answer) && answer.metadata.name === name ? answer : undefined,
  );
}

/** The object, or undefined if Kubernetes says that there is none. A Secret is always read as metadata. */
export async function getObject(
  client: Client,
  address: Address,
  whole = false,
): Promise<ApiObject | undefined> {
  const { kind, namespace, name } = address;
  // No object has such a name, and in a URL it would lead somewhere else.
  if (/^\.{0,2}$/.test(name)) return undefined;
  try {
    const accept = whole && kind.id !== SECRET.id ? undefined : metadataOf(kind);
    return await client.send({
      method: 'GET',
      path: objectPath(kind, namespace, name),
      accept,
      read: objectNamed(name),
    });
  } catch (error) {
    if (isAnswer(error, 404, 'NotFound')) return undefined;
    throw error;
  }
}

/** Asks for a deletion without waiting for it, and returns the finalizers that hold the object. */
export function deleteObject(client: Client, revision: Revision, hooks: WriteHooks): Promise<string[]> {
  const { kind, namespace, name, uid, resourceVersion } = revision;
  return client.send({
    method: 'DELETE',
    role: 'write',
    path: objectPath(kind, namespace, name),
    accept: metadataOf(kind),
    // Without a propagation policy, a Job leaves its pods behind.
    body: {
      apiVersion: 'v1',
      kind: 'DeleteOptions',
      propagationPolicy: revision.propagation ?? 'Background',
      preconditions: { uid, resourceVersion },
    },
    ...hooks,
    read: expecting('that of a deletion', (answer) => {
      if (answer.kind === 'Status') return answer.status === 'Success' ? [] : undefined;
      return isApiObject(answer) && answer.metadata.uid === uid
        ? (answer.metadata.finalizers ?? [])
        : undefined;
    }),
  });
}

/** A null value removes the annotation. */
export async function annotateObject(
  client: Client,
  revision: Revision,
  annotations: Record<string, string | null>,
  hooks: WriteHooks,
  fieldManager?: string,
): Promise<void> {
  const { kind, namespace, name, uid, resourceVersion } = revision;
  await client.send({
    method: 'PATCH',
    role: 'write',
    path: objectPath(kind, namespace, name) + (fieldManager ? `?fieldManager=${fieldManager}` : ''),
    accept: metadataOf(kind),
    body: { metadata: { uid, resourceVersion, annotations } },
    ...hooks,
    read: objectNamed(name),
  });
}

export type ApiEvent = Wire<CoreV1Event> & { metadata: { namespace: string; name: string } };

export async function createEvent(client: Client, event: ApiEvent, bestEffort: boolean): Promise<void> {
  const { namespace, name } = event.metadata;
  try {
    const path = collectionPath(EVENT, namespace);
    await client.send({
      method: 'POST',
      role: 'follow-up',
      bestEffort,
      path,
      body: event,
      read: objectNamed(name),
    });
  } catch (error) {
    // An earlier attempt succeeded, and only its answer was lost.
    if (!isAnswer(error, 409, 'AlreadyExists')) throw error;
  }
}

/** Whether the user may do this in a namespace, or with none in all. */
export function isAllowed(client: Client, verb: string, kind: Kind, namespace?: string): Promise<boolean> {
  return client.send({
    method: 'POST',
    path: '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews',
    body: {
      apiVersion: 'authorization.k8s.io/v1',
      kind: 'SelfSubjectAccessReview',
      spec: { resourceAttributes: { verb, group: kind.group, resource: kind.plural, namespace } },
    },
    read: expecting('an access review', ({ kind: answered, status }) =>
      answered === 'SelfSubjectAccessReview' && isRecord(status) ? status.allowed === true : undefined,
    ),
  });
}

/** What the user may do in a namespace, through its Roles and ClusterRoles. Not all authorizers can tell. */
export function reviewRules(
  client: Client,
  namespace: string,
): Promise<{ rules: Wire<V1ResourceRule>[]; isComplete: boolean }> {
  return client.send({
    method: 'POST',
    path: '/apis/authorization.k8s.io/v1/selfsubjectrulesreviews',
    bestEffort: true,
    body: { apiVersion: 'authorization.k8s.io/v1', kind: 'SelfSubjectRulesReview', spec: { namespace } },
    read: expecting('a rules review', ({ kind, status }) => {
      if (kind !== 'SelfSubjectRulesReview' || !isRecord(status)) return undefined;
      const { resourceRules, incomplete } = status as Wire<V1SubjectRulesReviewStatus>;
      return { rules: resourceRules ?? [], isComplete: incomplete === false };
    }),
  });
}
