import { type ApiObject, isRecord, type OwnerReference } from '../kube/objects';
import { indexBy } from '../util/index-by';

const keyOf = (...parts: unknown[]): string => parts.filter((part) => typeof part === 'string').join('/');
const groupOf = (apiVersion: unknown): string | undefined => /^(.*)\//.exec(keyOf(apiVersion))?.[1];

/** Gives an object without a UID one that is the same in every run. It copies, since aliases share values. */
export function withUid(entry: unknown): unknown {
  if (!isRecord(entry) || !isRecord(entry.metadata) || entry.metadata.uid) return entry;
  const { apiVersion, kind, metadata } = entry;
  const uid = `made-up:${keyOf(groupOf(apiVersion), kind, metadata.namespace, metadata.name)}`;
  return { ...entry, metadata: { ...metadata, uid } };
}

/** Resolves owner references without a UID by kind and name, in the same namespace or else in none. */
export function withOwnerUids<T extends ApiObject>(objects: T[]): T[] {
  const named = indexBy(objects, ({ kind, metadata }) => [keyOf(kind, metadata.namespace, metadata.name)]);
  return objects.map((object) => {
    const { namespace, ownerReferences } = object.metadata;
    if (!Array.isArray(ownerReferences)) return object;
    const resolve = (reference: OwnerReference): OwnerReference => {
      if (!isRecord(reference) || reference.uid) return reference;
      const { apiVersion, kind, name } = reference;
      const key = keyOf(kind, namespace, name);
      const found = named.get(key) ?? named.get(keyOf(kind, name)) ?? [];
      const owner = found.find((each) => groupOf(each.apiVersion) === groupOf(apiVersion)) ?? found[0];
      return {
        ...reference,
        apiVersion: owner?.apiVersion ?? apiVersion,
        uid: owner?.metadata.uid ?? `made-up:${key}`,
      };
    };
    return { ...object, metadata: { ...object.metadata, ownerReferences: ownerReferences.map(resolve) } };
  });
}
