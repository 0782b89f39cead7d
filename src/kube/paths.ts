import { apiVersionOf, type Kind } from './kinds';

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

export function objectPath(kind: Kind, namespace: string | undefined, name: string): string {
  return `${collectionPath(kind, namespace)}/${encodeURIComponent(name)}`;
}
