import type * as api from '@kubernetes/client-node';

/** One of client-node's types as it arrives in JSON: a time is text, and any field may be missing. */
export type Wire<T> = T extends Date
  ? string | null
  : T extends (infer E)[]
    ? Wire<E>[]
    : T extends object
      ? { [K in keyof T]?: Wire<T[K]> }
      : T;

export type OwnerReference = Pick<api.V1OwnerReference, keyof api.V1OwnerReference>;
export type PodSpec = Wire<api.V1PodSpec>;
export type PodTemplate = Wire<api.V1PodTemplateSpec>;
export type ClaimSpec = Wire<api.V1PersistentVolumeClaimSpec>;
export type Condition = Wire<api.V1JobCondition>;
export type ContainerStatus = Wire<api.V1ContainerStatus>;

export interface Metadata extends Omit<Wire<api.V1ObjectMeta>, 'labels' | 'annotations'> {
  name: string;
  uid: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  ownerReferences?: OwnerReference[];
}

/** Kinds that share a field name share its entry. */
export type Spec = PodSpec &
  Omit<ClaimSpec & Wire<api.V1JobSpec & api.V1StatefulSetSpec & api.V1IngressSpec>, 'selector'> &
  Pick<Wire<api.V1ServiceSpec>, 'selector'>;

export interface ApiObject extends Pick<Wire<api.V1ServiceAccount>, 'secrets' | 'imagePullSecrets'> {
  apiVersion?: string;
  kind?: string;
  metadata: Metadata;
  spec?: Spec | null;
  status?: Wire<api.V1PodStatus & api.V1JobStatus> | null;
  /** Of a Secret. */
  type?: string;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Whether a value has what identifies an object. */
export function isApiObject(value: unknown): value is ApiObject {
  if (!isRecord(value) || !isRecord(value.metadata)) return false;
  return typeof value.metadata.name === 'string' && typeof value.metadata.uid === 'string';
}

/** The value that these keys lead to, if there is one. */
export function valueAt(value: unknown, path: readonly string[]): unknown {
  return path.reduce(
    (parent, key) =>
      typeof parent === 'object' && parent !== null && Object.hasOwn(parent, key)
        ? (parent as Record<string, unknown>)[key]
        : undefined,
    value,
  );
}

/** False if either is not a number, since then their order is unknown. */
export function isLaterRevision(a: string, b: string): boolean {
  return /^\d+$/.test(a) && /^\d+$/.test(b) && BigInt(a) > BigInt(b);
}
