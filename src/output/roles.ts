import type { V1PolicyRule } from '@kubernetes/client-node';
import { stringify } from 'yaml';
import type { Scope } from '../config/scope';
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

function role(kind: Role['kind'], name: string, namespace: string | undefined, rules: PolicyRule[]): Role {
  return { apiVersion: `${RBAC_GROUP}/v1`, kind, metadata: { name, namespace }, rules };
}

export interface Account {
  namespace: string;
  name: string;
}

function bindingOf({ kind, metadata }: Role, { namespace, name }: Account): object {
  const roleRef = { apiGroup: RBAC_GROUP, kind, name: metadata.name };
  return {
    apiVersion: `${RBAC_GROUP}/v1`,
    kind: `${kind}Binding`,
    // Another account's binding to the same role must not be replaced.
    metadata: { ...metadata, name: `${metadata.name}:${namespace}:${name}` },
    roleRef,
    subjects: [{ kind: 'ServiceAccount', namespace, name }],
  };
}

export interface Grants {
  permissions: readonly Permission[];
  /** Granted in every namespace, since the search reads them all. */
  search: readonly Permission[];
  /** Where `list` on everything is granted. */
  everything?: SearchPlace;
}

/** The least roles that grant the permissions, as YAML for `kubectl apply`. */
export function rolesYaml(
  { permissions, search, everything }: Grants,
  { namespaces }: Scope,
  account?: Account,
): string {
  const rules = policyRules(permissions.filter(({ kind }) => kind.namespaced));
  // In a Role this reaches only the Role's own namespace.
  const ownNamespace = (name?: string): PolicyRule => ({
    apiGroups: [''],
    resources: ['namespaces'],
    resourceNames: name ? [name] : undefined,
    verbs: ['get'],
  });
  const everythingIn = (place: SearchPlace): PolicyRule[] => (everything === place ? [LIST_EVERYTHING] : []);
  const clusterRole = (name: string, granted: readonly Permission[], more: PolicyRule[] = []): Role[] =>
    granted.length + more.length > 0
      ? [role('ClusterRole', name, undefined, [...policyRules(granted), ...more])]
      : [];
  const roles =
    namespaces === 'all'
      ? clusterRole(
          'sweeper',
          [...permissions, { verb: 'list', kind: NAMESPACE }, ...search],
          everythingIn('cluster'),
        )
      : [
          ...(namespaces === 'current' ? [undefined] : namespaces).map((name) =>
            role('Role', 'sweeper', name, [...rules, ownNamespace(name), ...everythingIn('namespaces')]),
          ),
          ...clusterRole(
            'sweeper-owners',
            permissions.filter(({ kind }) => !kind.namespaced),
          ),
          ...clusterRole('sweeper-search', search, everythingIn('cluster')),
        ];
  const objects = account
    ? [
        { apiVersion: 'v1', kind: 'ServiceAccount', metadata: account },
        ...roles.flatMap((each) => [each, bindingOf(each, account)]),
      ]
    : roles;
  // kubectl reads YAML 1.1, in which a namespace called `no` would be false.
  return objects
    .map((each) => stringify(each, { version: '1.1', aliasDuplicateObjects: false }))
    .join('---\n')
    .trimEnd();
}
