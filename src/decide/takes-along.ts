import type { Decision } from '../model/decision';
import { hasOneOwner, type Relations } from './relations';
import type { ObjectFacts, Owner } from '../model/snapshot';

/** The owners that `withCascades` must know: the other owners of what the deleted objects own. */
export function otherOwnersToLookUp(decisions: readonly Decision[], relations: Relations): Owner[] {
  const reached = new Set<ObjectFacts>();
  for (const { action, object } of decisions)
    if (action === 'delete') for (const each of relations.dependentsOf(object)) reached.add(each);
  for (const object of reached) for (const each of relations.dependentsOf(object)) reached.add(each);
  return [...reached].flatMap((object) =>
    hasOneOwner(object) ? [] : object.owners.filter((owner) => !relations.stateOf(owner)),
  );
}

/** Adds to each delete what the garbage collector deletes with it: the objects that have no owner left that is known to live. */
export function withCascades(decisions: readonly Decision[], relations: Relations): Decision[] {
  const isDeletedOwner = ({ action, object }: Decision): boolean =>
    action === 'delete' && relations.dependentsOf(object).length > 0;
  const cascades = ({ propagation }: ObjectFacts): boolean => propagation !== 'Orphan';
  const lost = new Map(
    decisions
      .filter((decision) => isDeletedOwner(decision) && cascades(decision.object))
      .map(({ object }) => [object.uid, object]),
  );
  const losesAllOwners = ({ owners }: ObjectFacts): boolean =>
    owners.every((owner) => lost.has(owner.uid) || relations.stateOf(owner)?.state !== 'alive');
  for (const owner of lost.values()) {
    for (const dependent of relations.dependentsOf(owner))
      if (cascades(dependent) && losesAllOwners(dependent)) lost.set(dependent.uid, dependent);
  }
  return decisions.map((decision) => {
    if (!isDeletedOwner(decision)) return decision;
    const { object, after } = decision;
    // The delete of its owner comes first and lists all of it, so a long chain is listed once.
    const isListed =
      hasOneOwner(object) && after.some((each) => each.uid === object.owners[0]?.uid && cascades(each));
    const [, ...takesAlong] = isListed ? [] : relations.withDescendants(object, losesAllOwners);
    return { ...decision, takesAlong: takesAlong.length > 0 ? takesAlong : undefined };
  });
}
