/** The parts of API objects that are read. Kinds that share a field name share its entry. */

export interface OwnerReference {
  apiVersion: string;
  kind: string;
  name: string;
  uid: string;
}

export interface Metadata {
  name: string;
  uid: string;
  namespace?: string;
  resourceVersion?: string;
  creationTimestamp?: string | null;
  deletionTimestamp?: string | null;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  finalizers?: string[];
  ownerReferences?: OwnerReference[];
  managedFields?: { manager?: string; time?: string }[];
}

interface Named {
  name?: string;
}

export interface Container {
  env?: { valueFrom?: { secretKeyRef?: Named; configMapKeyRef?: Named } }[];
  envFrom?: { secretRef?: Named; configMapRef?: Named }[];
}

/** One kind of volume, such as `secret` or `csi`. */
export interface VolumeSource extends Named {
  secretName?: string;
  secretRef?: Named;
  nodePublishSecretRef?: Named;
  claimName?: string;
  sources?: { secret?: Named; configMap?: Named }[];
}

export interface PodSpec {
  containers?: Container[];
  initContainers?: Container[];
  ephemeralContainers?: Container[];
  imagePullSecrets?: Named[];
  volumes?: (Named & Partial<Record<string, VolumeSource | string | null>>)[];
  serviceAccountName?: string;
  schedulingGates?: unknown[];
  activeDeadlineSeconds?: number;
}

export interface Spec extends PodSpec {
  template?: { spec?: PodSpec };
  jobTemplate?: { spec?: Spec };
  volumeClaimTemplates?: { metadata?: Named }[];
  tls?: { secretName?: string }[];
  volumeName?: string;
  suspend?: boolean;
  parallelism?: number;
  managedBy?: string;
  manualSelector?: boolean;
  ttlSecondsAfterFinished?: number;
}

export interface Condition {
  type?: string;
  status?: string;
  reason?: string;
  lastTransitionTime?: string | null;
}

export interface ContainerState {
  running?: { startedAt?: string | null };
  terminated?: { startedAt?: string | null; finishedAt?: string | null; exitCode?: number; reason?: string };
}

export interface ContainerStatus {
  state?: ContainerState;
  lastState?: ContainerState;
  restartCount?: number;
}

export interface Status {
  phase?: string;
  reason?: string;
  conditions?: Condition[];
  startTime?: string;
  completionTime?: string;
  active?: number;
  terminating?: number;
  succeeded?: number;
  failed?: number;
  uncountedTerminatedPods?: { succeeded?: string[]; failed?: string[] };
  containerStatuses?: ContainerStatus[];
  initContainerStatuses?: ContainerStatus[];
  ephemeralContainerStatuses?: ContainerStatus[];
}

export interface ApiObject {
  apiVersion?: string;
  kind?: string;
  metadata: Metadata;
  spec?: Spec | null;
  status?: Status | null;
  /** Of a Secret. */
  type?: string;
  /** Of a ServiceAccount. */
  secrets?: Named[];
  imagePullSecrets?: Named[];
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Whether a value has what identifies an object. */
export function isApiObject(value: unknown): value is ApiObject {
  if (!isRecord(value) || !isRecord(value.metadata)) return false;
  return typeof value.metadata.name === 'string' && typeof value.metadata.uid === 'string';
}
