import type * as api from '@kubernetes/client-node';
import { CLAIM, CONFIG_MAP, type Kind, SECRET, SERVICE, SERVICE_ACCOUNT } from '../kube/kinds';
import { type ApiObject, type ClaimSpec, isRecord, type PodSpec, type Wire } from '../kube/objects';
import { ANY_ORDINAL } from './snapshot';

export type Note = (kind: Kind, name: string | undefined) => void;

/** Notes what an object of one kind references outside its pod template. */
export type ReferenceReader = (object: ApiObject, note: Note) => void;

/** The fields by which one kind of volume, such as `secret` or `csi`, names objects. */
type VolumeSource = Wire<
  api.V1SecretVolumeSource &
    api.V1CephFSVolumeSource &
    api.V1CSIVolumeSource &
    api.V1ConfigMapVolumeSource &
    api.V1PersistentVolumeClaimVolumeSource &
    api.V1EphemeralVolumeSource &
    api.V1ProjectedVolumeSource
>;

function noteTyped(reference: ClaimSpec['dataSource'] | undefined, note: Note): void {
  const kind = [SECRET, CONFIG_MAP, CLAIM].find(({ name }) => name === reference?.kind);
  if (kind && !reference?.apiGroup) note(kind, reference?.name);
}

/** The claim that it is cloned from. */
function noteClaimSpec(spec: ClaimSpec | null | undefined, note: Note): void {
  noteTyped(spec?.dataSource, note);
  noteTyped(spec?.dataSourceRef, note);
}

function noteContainer({ env, envFrom }: Wire<api.V1Container>, note: Note): void {
  for (const { valueFrom } of env ?? []) {
    if (!valueFrom) continue;
    note(SECRET, valueFrom.secretKeyRef?.name);
    note(CONFIG_MAP, valueFrom.configMapKeyRef?.name);
  }
  for (const { secretRef, configMapRef } of envFrom ?? []) {
    note(SECRET, secretRef?.name);
    note(CONFIG_MAP, configMapRef?.name);
  }
}

/** By the names of the fields, which all volume plugins share, so that none needs listing. */
function noteVolume(type: string, source: VolumeSource, note: Note): void {
  note(SECRET, source.secretName);
  note(SECRET, source.secretRef?.name);
  note(SECRET, source.nodePublishSecretRef?.name);
  note(CLAIM, source.claimName);
  noteClaimSpec(source.volumeClaimTemplate?.spec, note);
  if (type === 'configMap') note(CONFIG_MAP, source.name);
  for (const { secret, configMap } of source.sources ?? []) {
    note(SECRET, secret?.name);
    note(CONFIG_MAP, configMap?.name);
  }
}

export function notePodSpec(spec: PodSpec | null | undefined, note: Note): void {
  if (!spec) return;
  for (const containers of [spec.containers, spec.initContainers, spec.ephemeralContainers]) {
    for (const container of containers ?? []) noteContainer(container, note);
  }
  for (const { name } of spec.imagePullSecrets ?? []) note(SECRET, name);
  for (const [type, source] of (spec.volumes ?? []).flatMap((volume) => Object.entries<unknown>(volume))) {
    if (isRecord(source)) noteVolume(type, source, note);
  }
  note(SERVICE_ACCOUNT, spec.serviceAccountName);
  note(SERVICE, spec.subdomain);
}

export function pod({ metadata, spec }: ApiObject, note: Note): void {
  for (const { name = '', ephemeral } of spec?.volumes ?? [])
    if (ephemeral) note(CLAIM, `${metadata.name}-${name}`);
}

export function statefulSet({ metadata, spec }: ApiObject, note: Note): void {
  note(SERVICE, spec?.serviceName);
  for (const template of spec?.volumeClaimTemplates ?? []) {
    note(CLAIM, `${template.metadata?.name ?? ''}-${metadata.name}${ANY_ORDINAL}`);
    noteClaimSpec(template.spec, note);
  }
}

export function claim({ spec }: ApiObject, note: Note): void {
  noteClaimSpec(spec, note);
}

export function ingress({ spec }: ApiObject, note: Note): void {
  for (const { secretName } of spec?.tls ?? []) note(SECRET, secretName);
  const paths = spec?.rules?.flatMap(({ http }) => http?.paths ?? []) ?? [];
  for (const backend of [spec?.defaultBackend, ...paths.map((path) => path.backend)]) {
    note(SERVICE, backend?.service?.name);
    noteTyped(backend?.resource, note);
  }
}

/** Kubernetes deletes a token when its account is deleted. */
export function secret({ type, metadata }: ApiObject, note: Note): void {
  if (type === 'kubernetes.io/service-account-token')
    note(SERVICE_ACCOUNT, metadata.annotations?.['kubernetes.io/service-account.name']);
}

export function account({ secrets, imagePullSecrets }: ApiObject, note: Note): void {
  for (const { name } of [...(secrets ?? []), ...(imagePullSecrets ?? [])]) note(SECRET, name);
}
