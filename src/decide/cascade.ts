import { JOB, POD } from '../kube/kinds';
import { labelOf } from '../text/phrases';
import type { Hearing } from './hearing';
import { isActivePod } from './life';
import { hasOneOwner, type Relations } from './relations';
import type { Item } from './snapshot';

/** Whether a user of an object will still need it after this run. */
export function stillNeeds(user: Item, { goes, isWrittenOff }: Hearing): boolean {
  if (user.pod) return isActivePod(user) && !isWrittenOff(user);
  return !user.job || !goes(user);
}

function isBusyJob({ job }: Item): boolean {
  return job !== undefined && (!job.outcome || job.activePods + job.terminatingPods > 0);
}

/** Every object that is, or owns, one that `whyKept` might keep. It spares the walk down most trees. */
export function findAboveKept(relations: Relations): Set<Item> {
  const mayBeKept = (item: Item): boolean =>
    isActivePod(item) ||
    isBusyJob(item) ||
    Boolean(item.protection ?? item.bound) ||
    relations.usersOf(item).length > 0;
  const found = new Set(relations.snapshot.items.filter((item) => item.owners.length > 0 && mayBeKept(item)));
  for (const item of found) for (const parent of relations.parentsOf(item)) found.add(parent);
  return found;
}

/** The object and what it owns, however deep. A set visits what is added to it, and ends on a cycle. */
function withDescendants(
  root: Item,
  relations: Relations,
  worthVisiting: (item: Item) => boolean,
): Set<Item> {
  const found = new Set([root]);
  for (const item of found)
    for (const child of relations.childrenOf(item)) if (worthVisiting(child)) found.add(child);
  return found;
}

function whyKept(
  child: Item,
  parent: Item,
  hearing: Hearing,
  fallsAlong: (item: Item) => boolean,
): string | undefined {
  const { item, rule, relations, goes, isWrittenOff } = hearing;
  // For a Job's own pods, `active-pod` says it already.
  const saidAlready = parent === item && item.kind === JOB;
  if (isActivePod(child) && !isWrittenOff(child) && !saidAlready) return 'is active';
  if (isBusyJob(child) && !goes(child)) return 'is still at work';
  if (child.protection) return 'is protected';
  if (child.bound && !rule.deleteBoundClaims && parent.kind !== JOB && parent.kind !== POD) return 'is bound';
  const user = relations
    .usersOf(child)
    .find((each) => (each.pod !== undefined || !fallsAlong(each)) && stillNeeds(each, hearing));
  return user && `${labelOf(user)} uses`;
}

/** The first thing that must stay and that the garbage collector would take along with the object. */
export function keptBelow(hearing: Hearing): string | undefined {
  const { item, relations, aboveKept } = hearing;
  if (!aboveKept.has(item)) return undefined;
  let falling: Set<Item> | undefined;
  const fallsAlong = (other: Item): boolean =>
    (falling ??= withDescendants(item, relations, hasOneOwner)).has(other);
  for (const parent of withDescendants(item, relations, (child) => aboveKept.has(child))) {
    for (const child of relations.childrenOf(parent)) {
      const why = child !== item && whyKept(child, parent, hearing, fallsAlong);
      if (why) return `deleting it would take along ${labelOf(child)}, which ${why}`;
    }
  }
  return undefined;
}
