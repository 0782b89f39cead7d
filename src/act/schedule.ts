import type { Step } from '../model/decision';

/** If more namespaces are throttled, it is the server that is busy, and going on with others would not help. */
const MANY_THROTTLED = 4;
/** Steps that wait for their prerequisites are not counted, up to so many for each request: a Job's Secret and claim. */
const WAITING_PER_REQUEST = 2;

/** The steps of one namespace, as far as it matters for whose turn it is. */
export interface Load {
  readonly next: Pick<Step, 'action'> | undefined;
  readonly underWay: { readonly size: number };
  /** The steps under way that wait for their prerequisites. */
  readonly waiting: number;
  /** How its last write failed, unless one has worked since. */
  readonly failing?: 'throttled' | 'failed';
  /** Its writes have failed at some time, so its steps do not count against those of the others. */
  readonly isApart?: boolean;
}

const underWayIn = (queues: readonly Load[]): number =>
  queues.reduce((sum, { underWay }) => sum + underWay.size, 0);

function hasRoomFor(queues: readonly Load[], concurrency: number): boolean {
  const waiting = queues.reduce((sum, queue) => sum + queue.waiting, 0);
  return underWayIn(queues) - Math.min(waiting, concurrency * WAITING_PER_REQUEST) < concurrency;
}

/** Whether a namespace whose write has just failed goes on apart from the others. */
export function goesApart({ failing }: Load, queues: readonly Load[]): boolean {
  const throttled = queues.filter((each) => each.isApart && each.failing === 'throttled');
  return failing === 'failed' || (failing === 'throttled' && throttled.length < MANY_THROTTLED);
}

/**
 * The namespace that may start a step now. The first one with work gets all the steps, so that few snapshots have to
 * be kept fresh. One whose writes fail gets fewer steps of its own, and delays no other.
 */
export function nextQueue<T extends Load>(queues: readonly T[], concurrency: number): T | undefined {
  const apart = queues.filter(({ isApart }) => isApart);
  const failing = underWayIn(apart.filter((each) => each.failing));
  const hasRoom = (queue: Load): boolean =>
    queue.failing
      ? queue.underWay.size < concurrency / 4 && failing < concurrency / 2
      : hasRoomFor([queue], concurrency);
  const found = apart.find((queue) => queue.next && hasRoom(queue));
  const together = queues.filter(({ isApart }) => !isApart);
  if (found ?? !hasRoomFor(together, concurrency)) return found;
  // Deletes and marks go before reports.
  return together.find(({ next }) => next && next.action !== 'report') ?? together.find(({ next }) => next);
}
