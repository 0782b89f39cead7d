import { CLAIM, guessKind, isSameKind, JOB, type Kind, POD } from '../kube/kinds';
import { type ApiObject, isApiObject, isRecord } from '../kube/objects';
import { reservedReasonOf } from '../model/select';
import { labelOf } from '../util/text';
import { type Backup, fileOf } from './catalog';
import { BackupError } from './error';

type Fields = Record<string, unknown>;

const SWEEPER_KEY = /^sweeper\//;
const JOB_UID = /^(batch\.kubernetes\.io\/)?(controller-uid|job-tracking)$/;
const VOLUME_BINDING =
  /^(pv\.kubernetes\.io\/|volume\.(beta\.)?kubernetes\.io\/(selected-node|storage-provisioner)$)/;

function removeKeys(fields: unknown, pattern: RegExp): void {
  if (!isRecord(fields)) return;
  for (const key of Object.keys(fields)) if (pattern.test(key)) Reflect.deleteProperty(fields, key);
}

function removeLabelsAndAnnotations(metadata: unknown, pattern: RegExp): void {
  if (isRecord(metadata))
    for (const fields of [metadata.labels, metadata.annotations]) removeKeys(fields, pattern);
}

/** Removes what the cluster gave to the deleted object, and would refuse or misread in a new one. */
const REMOVE_ASSIGNED: Record<Kind['id'], ((spec: Fields, metadata: Fields) => void) | undefined> = {
  [JOB.id]: (spec, metadata) => {
    if (spec.manualSelector === true) return;
    delete spec.selector;
    removeLabelsAndAnnotations(metadata, JOB_UID);
    if (isRecord(spec.template)) removeLabelsAndAnnotations(spec.template.metadata, JOB_UID);
  },
  [CLAIM.id]: (spec, metadata) => {
    delete spec.volumeName;
    removeLabelsAndAnnotations(metadata, VOLUME_BINDING);
  },
  [POD.id]: (spec) => {
    removeKeys(spec, /^(nodeName|ephemeralContainers)$/);
  },
  services: (spec) => {
    if (spec.clusterIP !== 'None') removeKeys(spec, /^clusterIPs?$/);
  },
};

/** Anyone who can write to the folder can encrypt a file, so its content must be what was asked for. */
export function checkedObject(content: unknown, kind: Kind, backup: Backup): ApiObject {
  const refuse = (cause: string): BackupError =>
    new BackupError(`the backup ${fileOf(backup)} is refused: ${cause}: check who can write to the folder`);
  const isAskedFor =
    isApiObject(content) &&
    typeof content.apiVersion === 'string' &&
    isSameKind(kind, { ...guessKind(content.apiVersion, ''), name: content.kind ?? '' }) &&
    content.metadata.namespace === backup.namespace &&
    content.metadata.name === backup.name &&
    content.metadata.uid === backup.uid &&
    // kubectl takes anything with items for a list, and applies the items.
    !Object.keys(content).some((key) => /^items$/i.test(key));
  if (!isAskedFor)
    throw refuse(`it does not hold ${labelOf({ kind, name: backup.name })} of ${backup.namespace}`);
  const reserved = reservedReasonOf(kind, content);
  if (reserved) throw refuse(`no rule can select its object, since ${reserved}`);
  return content;
}

/** The object as a new one: without owners, finalizers, status or sweeper's labels and annotations, and with `sweeper/keep`. */
export function manifestOf(object: ApiObject, kind: Kind): Fields {
  const copy = structuredClone(object);
  const { name, namespace, labels, annotations } = copy.metadata;
  const metadata = { name, namespace, labels, annotations };
  removeLabelsAndAnnotations(metadata, SWEEPER_KEY);
  if (isRecord(copy.spec)) REMOVE_ASSIGNED[kind.id]?.(copy.spec, metadata);
  metadata.annotations = { ...annotations, 'sweeper/keep': 'true' };
  delete copy.status;
  const firstKeys = { apiVersion: copy.apiVersion, kind: copy.kind, metadata };
  return { ...firstKeys, ...copy, metadata };
}
