import type { V1PolicyRule } from '@kubernetes/client-node';
import { stringify } from 'yaml';
import type { NamespaceScope, Scope } from '../config/scope';
import { NAMESPACE } from '../kube/kinds';
import type { Permission, SearchPlace } from '../model/permissions';
import { indexBy } from '../util/index-by';

type PolicyRule = Pick<V1PolicyRule, 'apiGroups' | 'resources' | 'resourceNames' | 'verbs'>;

interface Role {
  apiVersion: string;
  kind: 'Role' | 'ClusterRole';
  metadata: { name: string; namespace?: string };
  rules: PolicyRule[];
}

const RBAC_GROUP = 'rbac.authorization.k8s.io';
const VERB_ORDER: Permission['verb'][] = ['get', 'list', 'create', 'patch', 'delete'];

const LIST_EVERYTHING: PolicyRule = { apiGroups: ['*'], resources: ['*'], verbs: ['list'] };

/** One rule for each API group and set of verbs. */
function policyRules(permissions: readonly Permission[]): PolicyRule[] {
  const resources = [...indexBy(permissions, ({ kind }) => [`${kind.group}/${kind.plural}`])].map(
    ([key, each]) => {
      const [group = '', plural = ''] = key.split('/');
      return {
        group,
        plural,
        verbs: VERB_ORDER.filter((verb) => each.some((permission) => permission.verb === verb)),
      };
    },
  );
  return [...indexBy(resources, ({ group, verbs }) => [`${group} ${verbs.join()}`]).values()].map(
    (alike) => ({
      apiGroups: [alike[0]?.group ?? ''],
      resources: alike.map(({ plural }) => plural).sort(),
      verbs: alike[0]?.verbs ?? [],
    }),
  );
}

export interface Account {
  namespace: string;
  name: string;
}

export interface Grants {
  /** What is needed in each place. Without a namespace, that is all of them or the context's own. */
  places: readonly { namespace: NamespaceScope; permissions: readonly Permission[] }[];
  /** Granted in every namespace, since the search reads them all. */
  search: readonly Permission[];
  /** Where `list` on everything is granted. */
  everything?: SearchPlace;
}

function role(kind: Role['kind'], name: string, namespace: string | undefined, rules: PolicyRule[]): Role {
  return { apiVersion: `${RBAC_GROUP}/v1`, kind, metadata: { name, namespace }, rules };
}

function rolesFor({ places, search, everything }: Grants, isClusterWide: boolean): Role[] {
  const everythingIn = (place: SearchPlace): PolicyRule[] => (everything === place ? [LIST_EVERYTHING] : []);
  const clusterRole = (name: string, granted: readonly Permission[], more: PolicyRule[] = []): Role[] =>
    granted.length + more.length > 0
      ? [role('ClusterRole', name, undefined, [...policyRules(granted), ...more])]
      : [];
  const namespaced = places
    .filter(({ namespace }) => !isClusterWide || namespace !== undefined)
    .map(({ namespace, permissions }) =>
      role('Role', 'sweeper', namespace, [
        ...policyRules(permissions.filter(({ kind }) => kind.namespaced)),
        // In a Role this reaches only the Role's own namespace.
        {
          apiGroups: [''],
          resources: ['namespaces'],
          resourceNames: namespace ? [namespace] : undefined,
          verbs: ['get'],
        },
        ...everythingIn('namespaces'),
      ]),
    );
  const inCluster = places.flatMap(({ namespace, permissions }) =>
    permissions.filter(({ kind }) => !kind.namespaced || (isClusterWide && namespace === undefined)),
  );
  if (isClusterWide) {
    const granted: Permission[] = [...inCluster, { verb: 'list', kind: NAMESPACE }, ...search];
    return [...clusterRole('sweeper', granted, everythingIn('cluster')), ...namespaced];
  }
  return [
    ...namespaced,
    ...clusterRole('sweeper-owners', inCluster),
    ...clusterRole('sweeper-search', search, everythingIn('cluster')),
  ];
}

/**
 * Accounts must not share a role, or each would get the permissions of the last. Only a namespace's own account
 * `sweeper` has the plain name. A binding's `roleRef` cannot change, so a role with a new name needs a binding with one.
 */
function boundTo({ namespace, name }: Account, shared: Role): object[] {
  const { kind, metadata } = shared;
  const isDefault = name === 'sweeper' && kind === 'Role' && (metadata.namespace ?? namespace) === namespace;
  const roleName = isDefault ? metadata.name : `${metadata.name}.${namespace}.${name}`;
  const binding = {
    apiVersion: `${RBAC_GROUP}/v1`,
    kind: `${kind}Binding`,
    metadata: { ...metadata, name: isDefault ? `${roleName}:${namespace}:${name}` : roleName },
    roleRef: { apiGroup: RBAC_GROUP, kind, name: roleName },
    subjects: [{ kind: 'ServiceAccount', namespace, name }],
  };
  return [{ ...shared, metadata: { ...metadata, name: roleName } }, binding];
}

/** The least roles that grant the permissions, as YAML for `kubectl apply`. */
export function rolesYaml(grants: Grants, { namespaces }: Scope, account?: Account): string {
  const roles = rolesFor(grants, namespaces === 'all');
  const objects = account
    ? [
        { apiVersion: 'v1', kind: 'ServiceAccount', metadata: account },
        ...roles.flatMap((each) => boundTo(account, each)),
      ]
    : roles;
  // kubectl reads YAML 1.1, in which a namespace called `no` would be false.
  return objects
    .map((each) => stringify(each, { version: '1.1', aliasDuplicateObjects: false }))
    .join('---\n')
    .trimEnd();
}
