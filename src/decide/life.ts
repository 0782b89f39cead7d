import { countOf, labelOf, someOf } from '../text/phrases';
import type { Relations } from './relations';
import type { Item } from './snapshot';

/** Says which pods do not count, because their Job goes as never started. */
export type WrittenOff = (pod: Item) => boolean;

export const NO_POD: WrittenOff = () => false;

/** Pending, Unknown and still-terminating pods count. */
export function isActivePod({ pod }: Item): boolean {
  return pod !== undefined && pod.phase !== 'Succeeded' && pod.phase !== 'Failed';
}

/** The phase alone does not tell: a pod is Pending while its init containers work. */
export function isWaitingPod({ pod }: Item): boolean {
  return pod?.phase === 'Pending' && !pod.started;
}

/** What shows that a pod is active, or that an object has active pods of its own. */
export function activityOf(item: Item, relations: Relations, isWrittenOff: WrittenOff): string | undefined {
  if (item.pod && isActivePod(item)) return `it is ${item.pod.phase}`;
  const pods = [...new Set([...relations.ownPodsOf(item), ...relations.podsLabelledFor(item)])].filter(
    isActivePod,
  );
  const live = pods.filter((pod) => !isWrittenOff(pod));
  if (live.length > 0)
    return `it has ${someOf(live.map((pod) => `${labelOf(pod)} (${pod.pod?.phase ?? ''})`))}`;
  const { activePods = 0, terminatingPods = 0 } = item.job ?? {};
  if (activePods > pods.length) return `its status counts ${countOf(activePods, 'active pod')}`;
  return terminatingPods > 0 ? `its status counts ${countOf(terminatingPods, 'terminating pod')}` : undefined;
}

export interface Sign {
  at: number;
  what: string;
  /** The pod that gave it, if the object itself did not. */
  pod?: Item;
}

/** The newest sign of life of an object and of the pods that it owns or that reference it. */
export function lastSignOf(item: Item, relations: Relations, isWrittenOff: WrittenOff): Sign {
  let last: Sign = { at: item.signAt, what: item.signWhat };
  for (const pod of [...relations.childrenOf(item), ...relations.usersOf(item)]) {
    if (!pod.pod) continue;
    // The scheduler keeps writing to a pod that it cannot place.
    const sign = isWrittenOff(pod)
      ? { at: pod.pod.created, what: 'created' }
      : { at: pod.signAt, what: pod.signWhat };
    if (sign.at > last.at) last = { ...sign, pod };
  }
  return last;
}
