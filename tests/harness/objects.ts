import { createHash } from 'node:crypto';
import { KINDS } from './kinds';
import { ago, NOW } from './time';

/** Builders for objects as the API serves them. Each is three hours old unless `age` says otherwise. */

export { ago, NOW };
export const SECRET_VALUE = 'hunter2-must-never-be-printed';
export const SECRET_BASE64 = Buffer.from(SECRET_VALUE).toString('base64');

export const labelOf = ({ kind, metadata }) => `${kind}/${metadata.name}`;
export const labelsOf = (objects) => objects.map(labelOf).sort();
export const times = (count, build) => Array.from({ length: count }, (_, index) => build(index)).flat();

function uidOf(seed) {
  return createHash('sha256')
    .update(seed)
    .digest('hex')
    .replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5');
}

/**
 * An object of any kind. `owner` is one object or several, `written` a time of `manager` in managedFields, `deleting` that of a
 * deletion, and `incarnation` gives another UID to the same name. Other options become top-level fields.
 */
export function object(kind, name, options: Record<string, any> = {}) {
  const {
    age = '3h',
    owner,
    written,
    manager = 'some-controller',
    deleting,
    incarnation = '',
    namespace,
    labels,
    annotations,
    finalizers,
    ...fields
  } = options;
  const apiVersion = fields.apiVersion ?? KINDS[kind].apiVersion;
  const references = [owner ?? []].flat().map((each) => ({
    apiVersion: each.apiVersion,
    kind: each.kind,
    name: each.metadata.name,
    uid: each.metadata.uid,
  }));
  const write = written && {
    manager,
    operation: 'Update',
    apiVersion,
    time: ago(written),
    fieldsType: 'FieldsV1',
    fieldsV1: { 'f:status': {} },
  };
  const metadata = {
    name,
    namespace,
    uid: uidOf(`${kind}/${name}/${incarnation}`),
    creationTimestamp: ago(age),
    deletionTimestamp: deleting && ago(deleting),
    ownerReferences: owner && references,
    managedFields: write && [write],
    labels,
    annotations,
    finalizers,
  };
  return JSON.parse(JSON.stringify({ apiVersion, kind, metadata, ...fields }));
}

/** A pod spec. `uses` are Secrets, PVCs or ConfigMaps to mount. */
export function podSpec({ uses = [], ...spec } = {}) {
  const sourceOf = ({ kind, metadata: { name } }) =>
    ({
      Secret: { secret: { secretName: name } },
      ConfigMap: { configMap: { name } },
      PersistentVolumeClaim: { persistentVolumeClaim: { claimName: name } },
    })[kind];
  const volumes = [uses].flat().map((each, index) => ({ name: `volume-${index}`, ...sourceOf(each) }));
  return { restartPolicy: 'Never', containers: [{ name: 'main', image: 'busybox' }], volumes, ...spec };
}

export function secret(name, options = {}) {
  return object('Secret', name, { type: 'Opaque', data: { token: SECRET_BASE64 }, ...options });
}

export function configMap(name, options = {}) {
  return object('ConfigMap', name, { data: { colour: 'blue' }, ...options });
}

export function claim(name, { bound = false, ...options }: Record<string, any> = {}) {
  const spec = {
    accessModes: ['ReadWriteOnce'],
    resources: { requests: { storage: '1Gi' } },
    volumeName: bound ? `pv-${name}` : undefined,
  };
  return object('PersistentVolumeClaim', name, {
    spec,
    status: { phase: bound ? 'Bound' : 'Pending' },
    ...options,
  });
}

/** Unfinished, unless it `completed` or `failed` so long ago. `template` adds to its pod spec. */
export function job(
  name,
  { completed, failed, uses, template, spec, status, ...options }: Record<string, any> = {},
) {
  const ended = (type, age) => [{ type, status: 'True', lastTransitionTime: ago(age) }];
  const outcome = completed
    ? { succeeded: 1, conditions: ended('Complete', completed) }
    : failed && { failed: 1, conditions: ended('Failed', failed) };
  return object('Job', name, {
    spec: { template: { spec: podSpec({ uses, ...template }) }, ...spec },
    status: { ...outcome, ...status },
    ...options,
  });
}

/** Running since it was made, unless `phase`, `started` or `ended` say otherwise. `reason` is its container's. */
export function pod(name, options: Record<string, any> = {}) {
  const {
    ended,
    phase = ended ? 'Succeeded' : 'Running',
    started,
    reason,
    uses,
    spec,
    status,
    ...rest
  } = options;
  const terminated = ended && {
    terminated: { exitCode: phase === 'Failed' ? 137 : 0, finishedAt: ago(ended), reason },
  };
  const state =
    terminated ?? (phase === 'Running' && { running: { startedAt: ago(started ?? rest.age ?? '3h') } });
  const jobName = rest.owner?.kind === 'Job' && { 'job-name': rest.owner.metadata.name };
  return object('Pod', name, {
    spec: podSpec({ uses, ...spec }),
    status: { phase, containerStatuses: state ? [{ name: 'main', state }] : undefined, ...status },
    ...rest,
    labels: jobName ? { ...jobName, ...rest.labels } : rest.labels,
  });
}

/** A CronJob, Deployment, ReplicaSet, StatefulSet or DaemonSet. */
export function workload(kind, name, { uses, spec, ...options }: Record<string, any> = {}) {
  const template = { spec: podSpec({ uses }) };
  const own =
    kind === 'CronJob' ? { schedule: '0 3 * * *', jobTemplate: { spec: { template } } } : { template };
  return object(kind, name, { spec: { ...own, ...spec }, ...options });
}

/** ConfigMaps of 950 kB that take the most memory: JSON writes `<` in six bytes, and one wide character doubles a string. */
export const markupMaps = (count) =>
  times(count, (index) => configMap(`job-${index}`, { data: { page: `${index}€`.padEnd(950_000, '<a>') } }));
