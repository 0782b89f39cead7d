import { type Activity, isActivePod, type ObjectFacts, type RetriedContainer } from '../model/snapshot';
import { countOf, labelOf, someOf } from '../util/text';
import type { Relations } from './relations';

/** The kubelet waits at most this long before a restart, and reaches that after so many restarts. */
const LONGEST_BACK_OFF = 300;
const QUICK_RESTARTS = 5;
/** After a run of this length, the kubelet starts a container again at once. */
const BACK_OFF_RESET = 600;

/** Says which pods do not count, because their Job is deleted as never started, or they are abandoned. */
export type IsIgnoredPod = (pod: ObjectFacts) => boolean;

export const NO_POD: IsIgnoredPod = () => false;

/** The phase alone does not tell: a pod is Pending while its init containers work. */
export function isWaitingPod({ pod }: ObjectFacts): boolean {
  return pod?.phase === 'Pending' && !pod.started;
}

/** What shows that a pod is active, or that an object has active pods of its own. */
export function activePodsOf(
  object: ObjectFacts,
  relations: Relations,
  isIgnoredPod: IsIgnoredPod,
): string | undefined {
  if (object.pod && isActivePod(object)) return `it is ${object.pod.phase}`;
  const pods = [...new Set([...relations.ownPodsOf(object), ...relations.podsLabelledFor(object)])].filter(
    isActivePod,
  );
  const live = pods.filter((pod) => !isIgnoredPod(pod));
  if (live.length > 0)
    return `it has ${someOf(live.map((pod) => `${labelOf(pod)} (${pod.pod?.phase ?? ''})`))}`;
  const { activePods = 0, terminatingPods = 0 } = object.job ?? {};
  if (activePods > pods.length) return `its status counts ${countOf(activePods, 'active pod')}`;
  return terminatingPods > 0 ? `its status counts ${countOf(terminatingPods, 'terminating pod')}` : undefined;
}

/** Whether a container has crashed again and again for at least half of its pod's life. */
function hasLoopedForLong({ previousRun, restarts }: RetriedContainer, podAge: number): boolean {
  const ranFor = previousRun ? previousRun.endedAt - previousRun.startedAt : NaN;
  return ranFor < BACK_OFF_RESET && restarts * LONGEST_BACK_OFF >= podAge / 2;
}

/** The kubelet retries a container for ever. That is no activity, so a loop counts from about when it began. */
function backOffActivityOf({ pod, created }: ObjectFacts, now: number): Activity | undefined {
  const isInBackOff = ({ isWaiting, previousRun }: RetriedContainer): boolean =>
    isWaiting || now - (previousRun?.endedAt ?? NaN) < BACK_OFF_RESET;
  if (!pod?.retried?.containers.some(isInBackOff)) return undefined;
  let last = pod.retried.otherActivity;
  for (const container of pod.retried.containers) {
    const looped = Math.max(container.restarts - QUICK_RESTARTS, 0) * LONGEST_BACK_OFF;
    const activity =
      isInBackOff(container) && hasLoopedForLong(container, now - created)
        ? { at: (container.previousRun?.endedAt ?? NaN) - looped, what: 'a container began to crash' }
        : { at: container.activityAt, what: 'a container ran' };
    if (activity.at > last.at) last = activity;
  }
  return last;
}

function ownActivityOf(object: ObjectFacts, isIgnoredPod: boolean, now: number): Activity {
  // The scheduler keeps writing to a pod that it cannot place.
  if (isIgnoredPod && isWaitingPod(object)) return { at: object.created, what: 'created' };
  const inBackOff = isIgnoredPod ? backOffActivityOf(object, now) : undefined;
  return inBackOff ?? { at: object.activityAt, what: object.activityWhat };
}

/** The last activity of an object, and of the pods that it owns or that reference it. */
export function lastActivityOf(
  object: ObjectFacts,
  relations: Relations,
  isIgnoredPod: IsIgnoredPod,
  isAbandoned = false,
): Activity {
  const { now } = relations.snapshot;
  let last = ownActivityOf(object, isAbandoned, now);
  for (const pod of [...relations.dependentsOf(object), ...relations.usersOf(object)]) {
    if (!pod.pod) continue;
    // Asking may make a delete a prerequisite, so it is asked only where the answer matters.
    const mayBeIgnored = isWaitingPod(pod) || pod.pod.retried !== undefined;
    const activity = ownActivityOf(pod, mayBeIgnored && isIgnoredPod(pod), now);
    if (activity.at > last.at) last = { ...activity, pod };
  }
  return last;
}
