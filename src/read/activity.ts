import { JOB, type Kind, POD } from '../kube/kinds';
import {
  type ApiObject,
  type Condition,
  type ContainerStatus,
  isRecord,
  type Metadata,
} from '../kube/objects';
import {
  DUE_ANNOTATION,
  MARK_ANNOTATION,
  MARK_MANAGER,
  MARKED_BY_ANNOTATION,
  NUDGE_ANNOTATION,
} from '../model/operations';
import type { Activity, GraceMark, PodFacts, RetriedContainer } from '../model/snapshot';
import { parseTime } from '../util/time';

/** Controllers react to a mark by writing the status. */
const REACTION_SECONDS = 60;

const BACK_OFF_REASONS = ['ErrImagePull', 'ImagePullBackOff', 'CrashLoopBackOff'];

/** Seconds, or NaN for anything but a time. */
export function timeOf(text: unknown): number {
  return typeof text === 'string' ? Math.ceil(Date.parse(text) / 1000) : NaN;
}

/** An object of unknown age counts as young. */
export function creationOf({ metadata }: ApiObject): number {
  const created = timeOf(metadata.creationTimestamp);
  return Number.isNaN(created) ? Infinity : created;
}

export function nudgeOf({ metadata }: ApiObject): { attempt: number; time?: string } | undefined {
  const [, attempt, time] =
    /^\s*(\d{1,9})(?: +(\S+))?/.exec(metadata.annotations?.[NUDGE_ANNOTATION] ?? '') ?? [];
  return attempt === undefined ? undefined : { attempt: Number(attempt), time };
}

function markTimeOf({ metadata }: ApiObject): number | undefined {
  const value: unknown = metadata.annotations?.[MARK_ANNOTATION];
  if (value === undefined) return undefined;
  return typeof value === 'string' ? parseTime(value) : NaN;
}

export function graceMarkOf(object: ApiObject): GraceMark | undefined {
  const markedAt = markTimeOf(object);
  if (markedAt === undefined) return undefined;
  const textOf = (key: string): string | undefined => {
    const value: unknown = object.metadata.annotations?.[key];
    return typeof value === 'string' ? value : undefined;
  };
  return {
    markedAt,
    markedBy: textOf(MARKED_BY_ANNOTATION),
    markedUntil: parseTime(textOf(DUE_ANNOTATION) ?? ''),
  };
}

/** Whether a status write at this time is a controller's reaction to the object's mark. */
function isReactionToMark(object: ApiObject, time: unknown): boolean {
  const marked = markTimeOf(object);
  if (marked === undefined) return false;
  // All marks of a run carry its start, and are written a little later.
  const written = timeOf(
    object.metadata.managedFields?.find(({ manager }) => manager === MARK_MANAGER)?.time,
  );
  const delay = timeOf(time) - (Number.isNaN(written) ? marked : written);
  return delay >= 0 && delay <= REACTION_SECONDS;
}

/** A custom resource may keep anything under this name. */
export function conditionsOf({ status }: ApiObject): Condition[] {
  return Array.isArray(status?.conditions)
    ? status.conditions.filter((condition) => isRecord(condition))
    : [];
}

export function containerStatusesOf({ status }: ApiObject): ContainerStatus[] {
  return [
    status?.initContainerStatuses,
    status?.containerStatuses,
    status?.ephemeralContainerStatuses,
  ].flatMap((list) => list ?? []);
}

export function statesOf(containers: readonly ContainerStatus[]): NonNullable<ContainerStatus['state']>[] {
  return containers.flatMap(({ state, lastState }) => [state ?? {}, lastState ?? {}]);
}

type Consider = (time: unknown, what: string) => void;
type Write = NonNullable<Metadata['managedFields']>[number];

/** The latest of the times that `gather` gives. Of two in the same second, the first is taken. */
function latestOf(object: ApiObject, gather: (consider: Consider) => void): Activity {
  let last = { at: creationOf(object), what: 'created' };
  gather((time, what) => {
    const at = timeOf(time);
    if (at > last.at) last = { at, what };
  });
  return last;
}

function considerContainers(containers: readonly ContainerStatus[], consider: Consider): void {
  for (const { running, terminated } of statesOf(containers)) {
    consider(terminated?.finishedAt, 'a container finished');
    consider(running?.startedAt ?? terminated?.startedAt, 'a container started');
  }
}

function considerWrites(
  { metadata }: ApiObject,
  isIgnored: (write: Write) => boolean,
  consider: Consider,
): void {
  for (const write of metadata.managedFields ?? [])
    if (write.manager !== MARK_MANAGER && !isIgnored(write))
      consider(write.time, `written by ${write.manager ?? 'an unnamed manager'}`);
}

function isStatusWrite({ subresource, fieldsV1 = {} }: Write): boolean {
  return subresource === 'status' || Object.keys(fieldsV1 as object).join() === 'f:status';
}

/** An object's own last activity. */
export function ownActivityOf(kind: Kind, object: ApiObject): Activity {
  return latestOf(object, (consider) => {
    consider(nudgeOf(object)?.time, 'nudged');
    if (kind.id === JOB.id) {
      consider(object.status?.completionTime, 'completed');
      consider(object.status?.startTime, 'started');
    }
    if (kind.id === POD.id) considerContainers(containerStatusesOf(object), consider);
    for (const { type, lastTransitionTime } of conditionsOf(object)) {
      if (!isReactionToMark(object, lastTransitionTime))
        consider(lastTransitionTime, `its condition ${typeof type === 'string' ? type : ''} changed`);
    }
    considerWrites(object, (write) => isReactionToMark(object, write.time) && isStatusWrite(write), consider);
  });
}

const isWaitingToRetry = ({ state }: ContainerStatus): boolean =>
  BACK_OFF_REASONS.includes(state?.waiting?.reason ?? '');

function retriedContainerOf(container: ContainerStatus, pod: ApiObject): RetriedContainer {
  const run = container.lastState?.terminated;
  return {
    isWaiting: isWaitingToRetry(container),
    restarts: container.restartCount ?? 0,
    previousRun: run && { startedAt: timeOf(run.startedAt), endedAt: timeOf(run.finishedAt) },
    activityAt: latestOf(pod, (consider) => {
      considerContainers([container], consider);
    }).at,
  };
}

/** What tells how long a pod has been idle while the kubelet keeps retrying some of its containers. */
export function retriesOf(pod: ApiObject): PodFacts['retried'] {
  const all = containerStatusesOf(pod);
  const retried = all.filter((each) => isWaitingToRetry(each) || each.lastState?.terminated);
  if (retried.length === 0) return undefined;
  const otherActivity = latestOf(pod, (consider) => {
    consider(nudgeOf(pod)?.time, 'nudged');
    considerContainers(
      all.filter((each) => !retried.includes(each)),
      consider,
    );
    considerWrites(pod, (write) => write.manager === 'kubelet' || isStatusWrite(write), consider);
  });
  return { containers: retried.map((each) => retriedContainerOf(each, pod)), otherActivity };
}
