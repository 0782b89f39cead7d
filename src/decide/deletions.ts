import { LONG_LIST, NO_OBJECTS, type ReasonCode } from '../model/decision';
import type { ObjectFacts } from '../model/snapshot';

type Objects = readonly ObjectFacts[];

/** Which objects this run deletes, as far as is known. An object that is deleted stays so. */
export class Deletions {
  /** How many objects at the start of a long list are deleted. */
  readonly #progress = new Map<Objects, number>();
  readonly #sets = new Map<Objects, Set<ObjectFacts>>();

  constructor(readonly reasonFor: (object: ObjectFacts) => ReasonCode | undefined) {}

  firstRemaining(objects: Objects): ObjectFacts | undefined {
    let count = this.#progress.get(objects) ?? 0;
    for (let next = objects[count]; next && this.reasonFor(next); next = objects[count]) count++;
    if (objects.length >= LONG_LIST) this.#progress.set(objects, count);
    return objects[count];
  }

  includes(objects: Objects, object: ObjectFacts): boolean {
    if (objects.length < LONG_LIST) return objects.includes(object);
    const set = this.#sets.get(objects) ?? new Set(objects);
    this.#sets.set(objects, set);
    return set.has(object);
  }
}

/**
 * The deletes of other objects, as the evaluation of one object sees them. It keeps its answers, so that no guard
 * can rely on a delete without making it a prerequisite.
 */
export class OtherDeletes {
  /** Asked about, and not deleted. The decision may change if one of them is deleted later. */
  readonly remaining: ObjectFacts[] = [];
  #group: Objects = NO_OBJECTS;
  #deleted?: Set<ObjectFacts>;

  constructor(private readonly deletions: Deletions) {}

  /** Nothing if this run does not delete the object. */
  reasonFor(object: ObjectFacts): ReasonCode | undefined {
    const reason = this.deletions.reasonFor(object);
    if (reason) {
      this.#deleted ??= new Set();
      this.#deleted.add(object);
    } else this.remaining.push(object);
    return reason;
  }

  has(object: ObjectFacts): boolean {
    return this.reasonFor(object) !== undefined;
  }

  /** For the Jobs of the object's group. Gives the first that is not deleted. */
  firstRemainingOf(group: Objects): ObjectFacts | undefined {
    const first = this.deletions.firstRemaining(group);
    if (first) this.remaining.push(first);
    else this.#group = group;
    return first;
  }

  /** The deletes that the answers relied on. */
  prerequisites(): Objects {
    const others = [...(this.#deleted ?? [])].filter(
      (object) => !this.deletions.includes(this.#group, object),
    );
    return others.length > 0 ? this.#group.concat(others) : this.#group;
  }
}
