import {
  CLAIM,
  CONFIG_MAP,
  CONTROLLER_REVISION,
  CRON_JOB,
  DAEMON_SET,
  DEPLOYMENT,
  INGRESS,
  JOB,
  type Kind,
  POD,
  REPLICA_SET,
  REPLICATION_CONTROLLER,
  SECRET,
  SERVICE,
  SERVICE_ACCOUNT,
  STATEFUL_SET,
} from '../kube/kinds';
import * as from from './references';

/** In the order of reading. Each comes before those that can use it, so that a user which appears meanwhile is seen. */
export const ROLES = ['data', 'service', 'account', 'workload', 'replicas', 'pod'] as const;

/**
 * Why a kind is read although no rule lists it. The garbage collector deletes what an object owns (`toDelete`),
 * and ReplicaSets stand between a Deployment and its pods (`withDeployments`).
 */
export const READ_CAUSES = ['always', 'toDelete', 'withDeployments', 'withReferences', 'withBackup'] as const;
export type ReadCause = (typeof READ_CAUSES)[number];

export interface Resource {
  readonly role: (typeof ROLES)[number];
  readonly readFor?: readonly ReadCause[];
  /** Other objects can use it by its name. */
  readonly referable?: true;
  /** Only its metadata is read, unless an expression needs more. */
  readonly asMetadata?: true;
  /** Under `references: all` it is read only if the account may, since the first release's Roles lack it. */
  readonly optional?: true;
  /** The keys that lead to its pod template. */
  readonly template?: readonly string[];
  /** Whether its annotations can name other objects. Those of a kind with a template always can. */
  readonly annotations?: true;
  readonly references?: from.ReferenceReader;
}

const readFor = ['withReferences'] as const;
const template = ['spec', 'template'];

/** What is known about each built-in kind. The order of reading, the permissions and the chart follow from it. */
// prettier-ignore
export const RESOURCES: readonly (Resource & { kind: Kind })[] = [
  { kind: SECRET, role: 'data', referable: true, readFor: ['withReferences', 'withBackup'], references: from.secret },
  { kind: CONFIG_MAP, role: 'data', referable: true, readFor: ['withReferences', 'withBackup'], optional: true, asMetadata: true },
  { kind: CLAIM, role: 'data', referable: true, readFor: ['toDelete'], references: from.claim },
  { kind: SERVICE, role: 'service', referable: true },
  { kind: SERVICE_ACCOUNT, role: 'account', referable: true, readFor, annotations: true, references: from.account },
  { kind: INGRESS, role: 'workload', readFor, annotations: true, references: from.ingress },
  { kind: CRON_JOB, role: 'workload', readFor, template: ['spec', 'jobTemplate', ...template] },
  { kind: DEPLOYMENT, role: 'workload', readFor, template },
  { kind: STATEFUL_SET, role: 'workload', readFor, template, references: from.statefulSet },
  { kind: DAEMON_SET, role: 'workload', readFor, template },
  { kind: CONTROLLER_REVISION, role: 'replicas', readFor, optional: true, template: ['data', ...template] },
  { kind: REPLICATION_CONTROLLER, role: 'replicas', readFor, optional: true, template },
  { kind: REPLICA_SET, role: 'replicas', readFor: ['withDeployments', 'withReferences'], template },
  { kind: JOB, role: 'replicas', readFor: ['always'], template },
  { kind: POD, role: 'pod', readFor: ['always'], template: [], references: from.pod },
];

const BY_ID = new Map(RESOURCES.map((resource) => [resource.kind.id, resource]));
const ANY_OTHER: Resource = { role: 'workload' };

export function resourceOf({ id }: Kind): Resource {
  return BY_ID.get(id) ?? ANY_OTHER;
}

/** Whether it is a Secret, a ConfigMap or a PVC. These serve a Job, and are in its group by name. */
export function isData({ kind }: { kind: Kind }): boolean {
  return resourceOf(kind).role === 'data';
}

export function kindsReadFor(cause: ReadCause): Kind[] {
  return RESOURCES.filter((resource) => resource.readFor?.includes(cause)).map(({ kind }) => kind);
}
