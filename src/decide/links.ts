import { isCustom } from '../kube/kinds';
import type { Decision, Plan } from '../model/decision';
import { hasGrace, isAllowedLink, isLeftOutOfSearch } from '../model/rule';
import {
  listsKind,
  type ObjectFacts,
  objectOf,
  type Owner,
  ownerKey,
  type Planning,
  type Snapshot,
} from '../model/snapshot';
import { Cascade } from './cascade';
import { mayBeKept } from './owns-kept';
import type { Relations } from './relations';

/*
 * The garbage collector follows a chain of owners whether or not sweeper has read all of it. A link is an owner of a
 * kind that the snapshot does not list.
 */

type Dependent = Pick<ObjectFacts, 'uid' | 'owners'>;

/** An owner that is known already, or else whether it is to be read. */
type FindOwner = (owner: Owner, dependent: Dependent | ObjectFacts) => ObjectFacts | boolean;

/** Gives the objects and all that is above them, and reads the links on the way. */
function* withOwners(
  objects: readonly Dependent[],
  snapshot: Snapshot,
  find: FindOwner,
): Planning<Set<Dependent>> {
  snapshot.links ??= new Map();
  const { links } = snapshot;
  const reached = new Set(objects);
  const follow = (owner: Owner, dependent: Dependent, unread: Owner[]): void => {
    const found = find(owner, dependent);
    const link = found === true ? links.get(ownerKey(owner)) : undefined;
    const object = link ? objectOf(link) : found;
    if (object === true) unread.push(owner);
    else if (object) reached.add(object);
  };
  for (;;) {
    const unread: Owner[] = [];
    for (const dependent of reached) for (const owner of dependent.owners) follow(owner, dependent, unread);
    if (unread.length === 0) return reached;
    yield [{ snapshot, owners: unread, links }];
  }
}

export function hasGracePeriod(object: ObjectFacts, relations: Relations): boolean {
  return relations.rulesOf(object).some(hasGrace);
}

/** Whether a delete that reaches the object may have to wait, or not happen. */
export function mayHoldBackOwners(object: ObjectFacts, relations: Relations): boolean {
  return mayBeKept(object, relations) || hasGracePeriod(object, relations);
}

/**
 * Follows the owners upward from all that a delete must not reach, if a custom resource is to be deleted. For other
 * deletes the search has found the links, except those that `allowNamedBy` leaves out. Says whether it read any.
 */
export function* readLinks(
  decisions: readonly Decision[],
  relations: Relations,
  trustsSearch: boolean,
): Planning<boolean> {
  const { snapshot, selection } = relations;
  const deletes = decisions.filter(({ action }) => action === 'delete');
  const followsAll = deletes.some(({ object }) => isCustom(object.kind));
  const followsSome = deletes.some(({ rule }) => rule.references !== 'jobs' && rule.allowNamedBy?.length);
  if (!followsAll && !followsSome) return false;
  const starts = [...relations.owned()].filter((each) => mayHoldBackOwners(each, relations));
  const before = snapshot.links?.size ?? 0;
  yield* withOwners(starts, snapshot, (owner, dependent) => {
    const known = relations.objectFor(owner);
    if (known && (!known.searched || trustsSearch || !followsAll)) return known;
    const isAboveAllowed = 'searched' in dependent && isAllowedLink(dependent, selection.rules);
    if (listsKind(snapshot, owner.kind) || isAboveAllowed) return false;
    return followsAll || (isCustom(owner.kind) && isLeftOutOfSearch(owner.kind, selection.rules));
  });
  return (snapshot.links?.size ?? 0) > before;
}

/** The deletes of a plan that take an object along. The snapshot may lack the object, and owners between the two. */
export function* deletesAbove(object: Dependent, { snapshot, decisions }: Plan): Planning<ObjectFacts[]> {
  const read = new Map(snapshot.objects.map((each) => [each.uid, each]));
  const reached = yield* withOwners(
    [object],
    snapshot,
    (owner) => read.get(owner.uid) ?? !listsKind(snapshot, owner.kind),
  );
  const above = new Set([...reached].map(({ uid }) => uid));
  const cascade = Cascade.among(reached, ({ uid }) => !above.has(uid));
  const deleted = decisions
    .filter(
      (each) => each.action === 'delete' && each.object.uid !== object.uid && above.has(each.object.uid),
    )
    .map((each) => each.object);
  for (const owner of deleted) cascade.delete(owner);
  return cascade.collected.has(object) ? deleted : [];
}
