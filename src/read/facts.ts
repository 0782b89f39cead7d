import { parseQuantity } from '../cel/numbers';
import { EvaluationFailure } from '../cel/values';
import { findBuiltIn, guessKind, type Kind, VOLUME } from '../kube/kinds';
import { type ApiObject, type Metadata, type Spec, valueAt } from '../kube/objects';
import { NO_RULES } from '../model/select';
import type { JobFacts, ObjectFacts, Owner, PodFacts } from '../model/snapshot';
import { getOrAdd } from '../util/index-by';
import { shorten } from '../util/text';
import { conditionsOf, containerStatusesOf, creationOf, retriesOf, statesOf, timeOf } from './activity';

const BUILT_IN_JOB_CONTROLLER = 'kubernetes.io/job-controller';

const NO_OWNERS: readonly Owner[] = [];
const kinds = new Map<string, Kind>();

/** One copy of each kind that objects name, with the built-in one where there is one. */
export function kindNamed(apiVersion: string, name: string): Kind {
  return getOrAdd(kinds, `${apiVersion}/${name}`, () => {
    const guessed = guessKind(apiVersion, name);
    return findBuiltIn(guessed) ?? guessed;
  });
}

export function ownersOf({ ownerReferences }: Metadata): readonly Owner[] {
  const owners = ownerReferences?.map(({ apiVersion, kind: kindName, name, uid, controller }): Owner => {
    const kind = kindNamed(apiVersion, kindName);
    return controller ? { kind, name, uid, controller } : { kind, name, uid };
  });
  return owners ?? NO_OWNERS;
}

/** A reason is meant to be one word, but nothing enforces that. */
const short = (reason: string | undefined): string | undefined =>
  reason && reason.length > 100 ? shorten(reason, 100) : reason;

/** Only the short reason, never the message: a container writes that itself, and may put anything in it. */
function failureOf(pod: ApiObject, states: ReturnType<typeof statesOf>): string | undefined {
  const failed = states.flatMap(({ terminated }) =>
    terminated?.exitCode || terminated?.reason === 'OOMKilled' ? terminated : [],
  );
  const telling = failed.find(({ reason }) => reason && reason !== 'Error');
  return pod.status?.reason ?? telling?.reason ?? (failed[0] && `exit code ${failed[0].exitCode ?? 0}`);
}

export function podFactsOf(pod: ApiObject): PodFacts {
  const { labels } = pod.metadata;
  const phase = pod.status?.phase ?? 'Pending';
  const containers = containerStatusesOf(pod);
  const states = statesOf(containers);
  const ran = states.some(({ running, terminated }) => running ?? terminated);
  const restarted = containers.some(({ restartCount }) => restartCount);
  return {
    phase,
    started: ran || restarted || phase === 'Running' || phase === 'Succeeded',
    gated: Boolean(pod.spec?.schedulingGates?.length),
    jobName: labels?.['job-name'] ?? labels?.['batch.kubernetes.io/job-name'],
    failure: short(failureOf(pod, states)),
    retried: retriesOf(pod),
  };
}

function suspensionOf({ suspend, parallelism, managedBy, template }: Spec): string | undefined {
  if (suspend) return 'it is suspended';
  if (parallelism === 0) return 'its parallelism is 0';
  if (managedBy && managedBy !== BUILT_IN_JOB_CONTROLLER) return `it is managed by ${managedBy}`;
  return template?.spec?.schedulingGates?.length ? 'its template has scheduling gates' : undefined;
}

function outcomeOf(job: ApiObject): JobFacts['outcome'] {
  const end = conditionsOf(job).find(
    ({ type, status }) => status === 'True' && (type === 'Complete' || type === 'Failed'),
  );
  if (!end) return undefined;
  const at = timeOf(end.lastTransitionTime ?? job.status?.completionTime);
  return { failed: end.type === 'Failed', at, reason: short(end.reason) };
}

export function jobFactsOf(job: ApiObject): JobFacts {
  const spec = job.spec ?? {};
  const { active, terminating, succeeded, failed, uncountedTerminatedPods: uncounted } = job.status ?? {};
  const deadlines = [spec, spec.template?.spec].map((part) => part?.activeDeadlineSeconds ?? 0);
  return {
    outcome: outcomeOf(job),
    activePods: active ?? 0,
    terminatingPods: terminating ?? 0,
    ran: [succeeded, failed, uncounted?.succeeded?.length, uncounted?.failed?.length].some(Boolean),
    suspension: suspensionOf(spec),
    // Each is an int64, which may have been read as a bigint.
    deadline: Math.max(...deadlines.map(Number)),
    ttl: spec.ttlSecondsAfterFinished ?? 0,
  };
}

/** A claim that names a volume holds data, whatever its phase says. */
export function isBound({ spec, status }: ApiObject): boolean {
  return status?.phase === 'Bound' || Boolean(spec?.volumeName);
}

/** For a custom resource, by the two usual ways to say so. */
export function hasFailed(object: ApiObject): boolean {
  const saysFailed = conditionsOf(object).some(
    ({ type, status }) =>
      (type === 'Failed' && status === 'True') || (type === 'Succeeded' && status === 'False'),
  );
  return saysFailed || object.status?.phase === 'Failed' || object.status?.phase === 'Error';
}

/** A quantity such as `500m` or `10Gi`, or 0 for anything else. */
export function amountOf(quantity: unknown): number {
  if (typeof quantity !== 'string' && typeof quantity !== 'number') return 0;
  try {
    const amount = Number(parseQuantity(String(quantity)).amount) / 1e9;
    return Math.min(Math.max(amount, 0), 2 ** 63);
  } catch (error) {
    if (error instanceof EvaluationFailure) return 0;
    throw error;
  }
}

/** The size of a claim, in bytes. */
export function storageOf({ spec, status }: ApiObject): number {
  const size =
    valueAt(status, ['capacity', 'storage']) ?? valueAt(spec, ['resources', 'requests', 'storage']);
  return Math.round(amountOf(size));
}

/** A PersistentVolume whose claim is gone, as an object of that claim's namespace. Nothing for any other. */
export function releasedVolumeOf(volume: ApiObject): ObjectFacts | undefined {
  if (volume.status?.phase !== 'Released') return undefined;
  const namespace = valueAt(volume, ['spec', 'claimRef', 'namespace']);
  const { name, uid } = volume.metadata;
  const created = creationOf(volume);
  return {
    kind: VOLUME,
    namespace: typeof namespace === 'string' ? namespace : '',
    name,
    uid,
    resourceVersion: '',
    created,
    activityAt: timeOf(valueAt(volume, ['status', 'lastPhaseTransitionTime'])) || created,
    activityWhat: 'released',
    owners: NO_OWNERS,
    selectedBy: NO_RULES,
    storageBytes: Math.round(amountOf(valueAt(volume, ['spec', 'capacity', 'storage']))),
  };
}
