import { type Decision, NO_OBJECTS, type Plan } from '../model/decision';
import type { ObjectFacts, Owner } from '../model/snapshot';
import { indexBy } from '../util/index-by';
import { hasOneOwner, type Relations } from './relations';

type Dependent = Pick<ObjectFacts, 'uid' | 'owners' | 'propagation'>;

/**
 * What the garbage collector does. It deletes an object when all the object's owners are gone. An owner with the
 * `orphan` finalizer leaves its dependents behind.
 */
export class Cascade<T extends Dependent = ObjectFacts> {
  /** What has lost all its owners. */
  readonly collected = new Set<T>();
  readonly #deletedOwners = new Set<string>();

  /** `isGone` is asked about an owner that this cascade has not deleted. */
  constructor(
    private readonly dependentsOf: (owner: T) => readonly T[],
    private readonly isGone: (owner: Owner) => boolean = () => false,
  ) {}

  /** A cascade that reaches only these objects. */
  static among<T extends Dependent>(objects: Iterable<T>, isGone?: (owner: Owner) => boolean): Cascade<T> {
    const dependents = indexBy(objects, ({ owners }) => owners.map(({ uid }) => uid));
    return new Cascade<T>(({ uid }) => dependents.get(uid) ?? [], isGone);
  }

  /** Deletes an object, and gives what the garbage collector then deletes. */
  delete(object: T): T[] {
    const deleted = [object];
    const isLost = (owner: Owner): boolean => this.#deletedOwners.has(owner.uid) || this.isGone(owner);
    for (const owner of deleted) {
      const dependents = owner.propagation === 'Orphan' ? [] : this.dependentsOf(owner);
      if (dependents.length > 0) this.#deletedOwners.add(owner.uid);
      for (const dependent of dependents) {
        if (this.collected.has(dependent) || !dependent.owners.every(isLost)) continue;
        this.collected.add(dependent);
        deleted.push(dependent);
      }
    }
    return deleted.slice(1);
  }
}

/** The owners that `withCascades` must know: the other owners of what the deleted objects own. */
export function otherOwnersToLookUp(decisions: readonly Decision[], relations: Relations): Owner[] {
  const reached = new Set<ObjectFacts>();
  for (const { action, object } of decisions)
    if (action === 'delete') for (const each of relations.dependentsOf(object)) reached.add(each);
  for (const object of reached) for (const each of relations.dependentsOf(object)) reached.add(each);
  return [...reached].flatMap((object) => (hasOneOwner(object) ? [] : relations.unreadOwnersOf(object)));
}

/** Adds to each delete what is deleted with it. An owner that is not known to be alive counts as gone. */
export function withCascades(decisions: readonly Decision[], relations: Relations): Decision[] {
  const cascade = new Cascade(
    (owner: ObjectFacts) => relations.dependentsOf(owner),
    (owner) => relations.stateOf(owner)?.state !== 'alive',
  );
  const isDeletedOwner = ({ action, object }: Decision): boolean =>
    action === 'delete' && relations.dependentsOf(object).length > 0;
  for (const object of relations.deleted.keys()) cascade.delete(object);
  for (const decision of decisions) if (isDeletedOwner(decision)) cascade.delete(decision.object);
  return decisions.map((decision) => {
    if (!isDeletedOwner(decision)) return decision;
    const { object, rule, action, reasons, idleSeconds, after } = decision;
    // The delete of its owner comes first and lists all of it, so a long chain is listed once.
    const isListed =
      hasOneOwner(object) &&
      after.some(({ uid, propagation }) => uid === object.owners[0]?.uid && propagation !== 'Orphan');
    const isCollected = (each: ObjectFacts): boolean => cascade.collected.has(each);
    // `slice` leaves no spare room in the list, and there may be tens of thousands of them.
    const below = isListed ? [] : [...relations.withDescendants(object, isCollected)].slice(1);
    return {
      object,
      rule,
      action,
      reasons,
      idleSeconds,
      after,
      takesAlong: below.length > 0 ? below : undefined,
    };
  });
}

/** A cascade over what a plan's deletes take along, for following the deletes as they happen. */
export function plannedCascade({ decisions }: Plan): Cascade {
  const dependents = new Set(decisions.flatMap(({ takesAlong }) => takesAlong ?? NO_OBJECTS));
  // An owner that the plan does not delete was not known to be alive, or the plan would not have listed the dependent.
  const gone = new Set([...dependents].flatMap(({ owners }) => owners.map(({ uid }) => uid)));
  for (const { uid } of dependents) gone.delete(uid);
  for (const { action, object } of decisions) if (action === 'delete') gone.delete(object.uid);
  return Cascade.among(dependents, ({ uid }) => gone.has(uid));
}
