/** A kind of object, and where the API serves it. */
export interface Kind {
  /** The name that RBAC and kubectl use: `secrets`, `jobs.batch`. It has no version, so equal kinds have equal ids. */
  readonly id: string;
  readonly group: string;
  readonly version: string;
  readonly name: string;
  readonly plural: string;
  readonly namespaced: boolean;
  /** The singular and the short names. */
  readonly aliases: readonly string[];
}

/** A kind as an owner reference names it, whether or not the cluster serves it. */
export type GroupKind = Pick<Kind, 'group' | 'name'>;

/** Splits `batch/v1`, or the core group's bare `v1`. */
function splitApiVersion(apiVersion: string): Pick<Kind, 'group' | 'version'> {
  const slash = apiVersion.lastIndexOf('/');
  return { group: apiVersion.slice(0, Math.max(slash, 0)), version: apiVersion.slice(slash + 1) };
}

export function withId(kind: Omit<Kind, 'id'>): Kind {
  return { ...kind, id: kind.group ? `${kind.plural}.${kind.group}` : kind.plural };
}

/** A kind known only from an object or a reference, with the plural that most kinds have. */
export function guessKind(apiVersion: string, name: string, ...aliases: string[]): Kind {
  const plural = `${name
    .toLowerCase()
    .replace(/(?<![aeiou])y$/, 'ie')
    .replace(/(s|x|ch|sh)$/, '$1e')}s`;
  return withId({ ...splitApiVersion(apiVersion), name, plural, namespaced: true, aliases });
}

export const POD: Kind = guessKind('v1', 'Pod', 'po');
export const SECRET: Kind = guessKind('v1', 'Secret');
export const CONFIG_MAP: Kind = guessKind('v1', 'ConfigMap', 'cm');
export const CLAIM: Kind = guessKind('v1', 'PersistentVolumeClaim', 'pvc');
export const SERVICE_ACCOUNT: Kind = guessKind('v1', 'ServiceAccount', 'sa');
export const JOB: Kind = guessKind('batch/v1', 'Job');
export const CRON_JOB: Kind = guessKind('batch/v1', 'CronJob', 'cj');
export const DEPLOYMENT: Kind = guessKind('apps/v1', 'Deployment', 'deploy');
export const REPLICA_SET: Kind = guessKind('apps/v1', 'ReplicaSet', 'rs');
export const STATEFUL_SET: Kind = guessKind('apps/v1', 'StatefulSet', 'sts');
export const DAEMON_SET: Kind = guessKind('apps/v1', 'DaemonSet', 'ds');
export const INGRESS: Kind = guessKind('networking.k8s.io/v1', 'Ingress', 'ing');
export const SERVICE: Kind = guessKind('v1', 'Service', 'svc');
export const REPLICATION_CONTROLLER: Kind = guessKind('v1', 'ReplicationController', 'rc');
export const CONTROLLER_REVISION: Kind = guessKind('apps/v1', 'ControllerRevision');
export const EVENT: Kind = guessKind('v1', 'Event', 'ev');

export function clusterScoped(...spelling: Parameters<typeof guessKind>): Kind {
  return { ...guessKind(...spelling), namespaced: false };
}

export const NAMESPACE: Kind = clusterScoped('v1', 'Namespace', 'ns');
export const VOLUME: Kind = clusterScoped('v1', 'PersistentVolume', 'pv');
export const STORAGE_CLASS: Kind = clusterScoped('storage.k8s.io/v1', 'StorageClass', 'sc');

/** Those that are known without discovery. */
export const CLUSTER_SCOPED: readonly Kind[] = [
  NAMESPACE,
  VOLUME,
  STORAGE_CLASS,
  clusterScoped('v1', 'Node', 'no'),
  clusterScoped('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'crd', 'crds'),
  clusterScoped('certificates.k8s.io/v1', 'CertificateSigningRequest', 'csr'),
  ...Object.entries({
    'rbac.authorization': 'ClusterRole ClusterRoleBinding',
    admissionregistration:
      'MutatingWebhookConfiguration ValidatingWebhookConfiguration ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding',
    apiregistration: 'APIService',
    'flowcontrol.apiserver': 'FlowSchema PriorityLevelConfiguration',
    networking: 'IngressClass',
    node: 'RuntimeClass',
    scheduling: 'PriorityClass',
    storage: 'CSIDriver CSINode VolumeAttachment',
  }).flatMap(([group, names]) => names.split(' ').map((name) => clusterScoped(`${group}.k8s.io/v1`, name))),
];

/** Kinds that every cluster serves, so that they need no discovery. */
export const BUILT_IN_KINDS: readonly Kind[] = [
  POD,
  SECRET,
  CONFIG_MAP,
  CLAIM,
  SERVICE_ACCOUNT,
  JOB,
  CRON_JOB,
  DEPLOYMENT,
  REPLICA_SET,
  STATEFUL_SET,
  DAEMON_SET,
  INGRESS,
  SERVICE,
  REPLICATION_CONTROLLER,
  CONTROLLER_REVISION,
];

export function apiVersionOf({ group, version }: Pick<Kind, 'group' | 'version'>): string {
  return group ? `${group}/${version}` : version;
}

export function includesKind(kinds: readonly Kind[], { id }: Kind): boolean {
  return kinds.some((kind) => kind.id === id);
}

/** The first of each resource. */
export function distinctKinds(kinds: readonly Kind[]): Kind[] {
  return kinds.filter(({ id }, index) => index === kinds.findIndex((kind) => kind.id === id));
}

export function isSameKind(a: GroupKind, b: GroupKind): boolean {
  return a.name === b.name && a.group === b.group;
}

/** The one object that stands for this kind, if it is built in. */
export function findBuiltIn(wanted: GroupKind): Kind | undefined {
  return BUILT_IN_KINDS.find((kind) => isSameKind(kind, wanted));
}

/** Splits `jobs.v1.batch` at its first dot. */
export function splitSpelling(spelling: string): { name: string; qualifier: string } {
  const [name = '', ...rest] = spelling.toLowerCase().replace(/\.$/, '').split('.');
  return { name, qualifier: rest.join('.') };
}

/** Whether the part of a spelling after the first dot fits an API. As in kubectl, the start of a group is enough. */
export function fitsQualifier(
  { group, version }: Pick<Kind, 'group' | 'version'>,
  qualifier: string,
): boolean {
  return (
    qualifier === '' || [`${group}.`, `${version}.${group}.`].some((full) => full.startsWith(`${qualifier}.`))
  );
}

/** Every lower-case name of a kind, without its group. */
export function namesOf(kind: Kind): string[] {
  return [kind.plural, kind.name.toLowerCase(), ...kind.aliases];
}

/** Whether kubectl would take the spelling (`pvc`, `Secret`, `jobs.batch`) for this kind. */
export function isSpelled(kind: Kind, spelling: string): boolean {
  const { name, qualifier } = splitSpelling(spelling);
  return namesOf(kind).includes(name) && fitsQualifier(kind, qualifier);
}

export function findSpelled(kinds: readonly Kind[], spelling: string): Kind | undefined {
  return kinds.find((kind) => isSpelled(kind, spelling));
}

/** Gateway API and others end in k8s.io too, and are custom. */
export const BUILT_IN_GROUPS: ReadonlySet<string> = new Set([
  ...['', 'apps', 'autoscaling', 'batch', 'extensions', 'policy'],
  ...`admissionregistration apiextensions apiregistration authentication authorization certificates coordination
    discovery events flowcontrol.apiserver internal.apiserver networking node rbac.authorization resource scheduling
    storage storagemigration metrics custom.metrics external.metrics`
    .split(/\s+/)
    .map((name) => `${name}.k8s.io`),
]);

export function isCustom({ group }: Pick<Kind, 'group'>): boolean {
  return !BUILT_IN_GROUPS.has(group);
}
