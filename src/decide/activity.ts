import { type Activity, isActivePod, type ObjectFacts } from '../model/snapshot';
import { countOf, labelOf, someOf } from '../util/text';
import type { Relations } from './relations';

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

/** The newest sign of life of an object and of the pods that it owns or that reference it. */
export function lastActivityOf(
  object: ObjectFacts,
  relations: Relations,
  isIgnoredPod: IsIgnoredPod,
  isAbandoned = false,
): Activity {
  let last: Activity = { at: object.activityAt, what: object.activityWhat };
  if (isWaitingPod(object) && isAbandoned) last = { at: object.created, what: 'created' };
  for (const pod of [...relations.dependentsOf(object), ...relations.usersOf(object)]) {
    if (!pod.pod) continue;
    // The scheduler keeps writing to a pod that it cannot place.
    const sign =
      isWaitingPod(pod) && isIgnoredPod(pod)
        ? { at: pod.created, what: 'created' }
        : { at: pod.activityAt, what: pod.activityWhat };
    if (sign.at > last.at) last = { ...sign, pod };
  }
  return last;
}
