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

/** The deletes that one decision depends on. */
export class Prerequisites {
  #group: Objects = NO_OBJECTS;
  #others?: Set<ObjectFacts>;

  constructor(private readonly deletions: Deletions) {}

  /** Gives the reason for its delete. An object that is not deleted has none, and is not added. */
  add(object: ObjectFacts): ReasonCode | undefined {
    const reason = this.deletions.reasonFor(object);
    if (reason) (this.#others ??= new Set()).add(object);
    return reason;
  }

  /** For the Jobs of the object's group. Gives the first that is not deleted. */
  addAll(group: Objects): ObjectFacts | undefined {
    this.#group = group;
    return this.deletions.firstRemaining(group);
  }

  list(): Objects {
    const others = [...(this.#others ?? [])].filter(
      (object) => !this.deletions.includes(this.#group, object),
    );
    return others.length > 0 ? this.#group.concat(others) : this.#group;
  }
}
