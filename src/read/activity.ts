import type { Activity } from '../model/snapshot';
import { JOB, type Kind, POD } from '../kube/kinds';
import {
  type ApiObject,
  type Condition,
  type ContainerState,
  type ContainerStatus,
  isRecord,
} from '../kube/objects';
import { MARK_ANNOTATION, MARK_MANAGER, NUDGE_ANNOTATION } from '../model/operations';
import { parseTime } from '../util/time';

/** Controllers react to a mark by writing the status. */
const REACTION_SECONDS = 60;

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

export function markTimeOf({ metadata }: ApiObject): number | undefined {
  const value: unknown = metadata.annotations?.[MARK_ANNOTATION];
  if (value === undefined) return undefined;
  return typeof value === 'string' ? parseTime(value) : NaN;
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

export function containerStatesOf(pod: ApiObject): ContainerState[] {
  return containerStatusesOf(pod).flatMap(({ state, lastState }) => [state ?? {}, lastState ?? {}]);
}

type Consider = (time: unknown, what: string) => void;

function considerStatus(kind: Kind, object: ApiObject, consider: Consider): void {
  if (kind.id === JOB.id) {
    consider(object.status?.completionTime, 'completed');
    consider(object.status?.startTime, 'started');
  }
  for (const { running, terminated } of kind.id === POD.id ? containerStatesOf(object) : []) {
    consider(terminated?.finishedAt, 'a container finished');
    consider(running?.startedAt ?? terminated?.startedAt, 'a container started');
  }
}

function considerWrites(object: ApiObject, consider: Consider): void {
  for (const { type, lastTransitionTime } of conditionsOf(object)) {
    if (!isReactionToMark(object, lastTransitionTime))
      consider(lastTransitionTime, `its condition ${typeof type === 'string' ? type : ''} changed`);
  }
  for (const { manager, time, subresource, fieldsV1 = {} } of object.metadata.managedFields ?? []) {
    const isReaction =
      isReactionToMark(object, time) &&
      (subresource === 'status' || Object.keys(fieldsV1).join() === 'f:status');
    if (manager !== MARK_MANAGER && !isReaction)
      consider(time, `written by ${manager ?? 'an unnamed manager'}`);
  }
}

/** An object's own last activity. Of two in the same second, the more telling one is taken. */
export function ownActivityOf(kind: Kind, object: ApiObject): Activity {
  let last = { at: creationOf(object), what: 'created' };
  const consider: Consider = (time, what) => {
    const at = timeOf(time);
    if (at > last.at) last = { at, what };
  };
  consider(nudgeOf(object)?.time, 'nudged');
  considerStatus(kind, object, consider);
  considerWrites(object, consider);
  return last;
}
