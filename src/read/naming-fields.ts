import type * as api from '@kubernetes/client-node';
import {
  clusterScoped,
  CONFIG_MAP,
  DAEMON_SET,
  DEPLOYMENT,
  guessKind,
  INGRESS,
  type Kind,
  POD,
  SECRET,
  SERVICE_ACCOUNT,
} from '../kube/kinds';
import { type ApiObject, type PodSpec, valueAt, type Wire } from '../kube/objects';
import { labelWord } from '../model/snapshot';
import { LAST_APPLIED } from './body';

export type Path = (string | number)[];

/** Notes that a field names an object. Without a namespace, it counts in all of them. */
export type NoteName = (name: unknown, path: Path, where: { namespace?: string; kind?: Kind }) => void;

/** k8s-sidecar loads the objects of these kinds that have the label in its variable `LABEL`. */
export const LOADED_BY_LABEL: readonly Kind[] = [SECRET, CONFIG_MAP];

const QUALIFIED_NAME = /(?<![a-z0-9.-])([a-z0-9-]+)\/([a-z0-9]([a-z0-9.-]*[a-z0-9])?)/g;
const ACCOUNT_AS_USER = /^system:serviceaccount:([^:]+):([^:]+)$/;

function itemsAt<T>(object: unknown, path: readonly string[]): [number, Wire<T>][] {
  const list = valueAt(object, path);
  return Array.isArray(list) ? [...(list as Wire<T>[]).entries()] : [];
}

function role(object: ApiObject, note: NoteName): void {
  const { namespace } = object.metadata;
  for (const [index, { resources, resourceNames }] of itemsAt<api.V1PolicyRule>(object, ['rules'])) {
    const kinds = [SECRET, CONFIG_MAP].filter(({ plural }) =>
      resources?.some((each) => each === plural || each === '*'),
    );
    for (const kind of kinds)
      for (const name of resourceNames ?? [])
        note(name, ['rules', index, 'resourceNames'], { namespace, kind });
  }
}

function roleBinding(object: ApiObject, note: NoteName): void {
  for (const [index, subject] of itemsAt<api.RbacV1Subject>(object, ['subjects'])) {
    const [, namespace, name] =
      subject.kind === SERVICE_ACCOUNT.name
        ? ['', subject.namespace ?? object.metadata.namespace, subject.name]
        : (ACCOUNT_AS_USER.exec(subject.name ?? '') ?? []);
    note(name, ['subjects', index], { namespace, kind: SERVICE_ACCOUNT });
  }
}

/** Without a namespace, the parameter is read in the namespace of each request. */
function policyBinding(object: ApiObject, note: NoteName): void {
  const path = ['spec', 'paramRef'];
  const reference = valueAt(object, path) as Wire<api.V1ParamRef> | undefined;
  note(reference?.name, path, { namespace: reference?.namespace });
}

function noteQualified(text: unknown, path: Path, note: NoteName): void {
  if (typeof text !== 'string') return;
  for (const [, namespace, name] of text.matchAll(QUALIFIED_NAME)) note(name, path, { namespace });
}

function ingress({ metadata }: ApiObject, note: NoteName): void {
  for (const [key, value] of Object.entries(metadata.annotations ?? {}))
    if (isNamingAnnotation(key)) noteQualified(value, ['metadata', 'annotations', key], note);
}

function workload(object: ApiObject, note: NoteName): void {
  const path = ['spec', 'template', 'spec', 'containers'];
  for (const [index, container] of itemsAt<api.V1Container>(object, path))
    for (const key of ['command', 'args'] as const)
      for (const text of container[key] ?? []) noteQualified(text, [...path, index, key], note);
}

/** Istio reads the Secret where the gateway's pods run, which can be any namespace. */
function istioGateway(object: ApiObject, note: NoteName): void {
  for (const [index, server] of itemsAt(object, ['spec', 'servers'])) {
    const single = valueAt(server, ['tls', 'credentialName']);
    const several = itemsAt(server, ['tls', 'credentialNames']).map(([, name]) => name);
    for (const name of [single, ...several].filter((each) => typeof each === 'string'))
      for (const suffix of ['', '-cacert'])
        note(name + suffix, ['spec', 'servers', index, 'tls'], { kind: SECRET });
  }
}

function pod({ metadata: { namespace }, spec }: ApiObject, note: NoteName): void {
  for (const list of ['containers', 'initContainers'] satisfies (keyof PodSpec)[])
    for (const [index, { env }] of itemsAt<api.V1Container>(spec, [list]))
      for (const { name, value } of env ?? [])
        if (name === 'LABEL' && value) note(labelWord(value), ['spec', list, index, 'env'], { namespace });
}

/** kubectl's copy of the object says nothing new, and sweeper's own annotations name rules. */
export function isNamingAnnotation(key: string): boolean {
  return key !== LAST_APPLIED && !key.startsWith('sweeper/');
}

const RBAC = 'rbac.authorization.k8s.io/v1';
const ADMISSION = 'admissionregistration.k8s.io/v1';

interface NamingFields {
  readonly kind: Kind;
  readonly note: (object: ApiObject, note: NoteName) => void;
  /** The search reads this built-in kind where the account may, and says nothing where it may not. */
  readonly optional?: true;
}

/** Fields whose meaning is known, so that they can name an object in another namespace, or of one kind only. */
export const NAMING_FIELDS: readonly NamingFields[] = [
  { kind: guessKind(RBAC, 'Role'), note: role, optional: true },
  { kind: guessKind(RBAC, 'RoleBinding'), note: roleBinding, optional: true },
  { kind: clusterScoped(RBAC, 'ClusterRoleBinding'), note: roleBinding, optional: true },
  { kind: clusterScoped(ADMISSION, 'ValidatingAdmissionPolicyBinding'), note: policyBinding, optional: true },
  { kind: clusterScoped(ADMISSION, 'MutatingAdmissionPolicyBinding'), note: policyBinding, optional: true },
  { kind: INGRESS, note: ingress, optional: true },
  { kind: DEPLOYMENT, note: workload, optional: true },
  { kind: DAEMON_SET, note: workload, optional: true },
  { kind: guessKind('networking.istio.io/v1', 'Gateway'), note: istioGateway },
  { kind: POD, note: pod },
];

export const OPTIONAL_SEARCH_KINDS: readonly Kind[] = NAMING_FIELDS.flatMap(({ kind, optional }) =>
  optional ? kind : [],
);
