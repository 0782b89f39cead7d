import { CLAIM, isSameKind } from '../kube/kinds';
import { NO_OBJECTS as NONE, type ReasonCode } from '../model/decision';
import type { Rule } from '../model/rule';
import type { Selection } from '../model/select';
import { Groups } from './groups';
import { isData, resourceOf } from '../model/resources';
import { indexBy } from '../util/index-by';
import {
  ANY_ORDINAL,
  type ObjectFacts,
  type Owner,
  ownerKey,
  type OwnerState,
  referenceTo,
  type Snapshot,
} from '../model/snapshot';

/** Jobs come first and what serves them last, so that few objects are evaluated twice. */
function rankOf(object: ObjectFacts): number {
  if (object.job) return 0;
  return isData(object) ? 2 : 1;
}

const compare = (a: string, b: string): number => Number(a > b) - Number(a < b);

function inEvaluationOrder(a: ObjectFacts, b: ObjectFacts): number {
  return (
    rankOf(a) - rankOf(b) ||
    compare(a.kind.name, b.kind.name) ||
    compare(a.name, b.name) ||
    compare(a.uid, b.uid)
  );
}

/** Whether an object is sure to go with its owner. The garbage collector spares one that has another. */
export function hasOneOwner({ owners }: ObjectFacts): boolean {
  return owners.length === 1;
}

/** How the objects of one namespace relate to each other. Each question is answered from an index. */
export class Relations {
  readonly objects: readonly ObjectFacts[];
  readonly #dependents: Map<string, ObjectFacts[]>;
  readonly #owners: Map<string, ObjectFacts[]>;
  readonly #users: Map<string, ObjectFacts[]>;
  readonly #podsByJobName: Map<string, ObjectFacts[]>;
  readonly #mentioners: Map<string, ObjectFacts[]>;
  readonly #derived = new Map<unknown, unknown>();
  /** These two run the user's expressions, so `plan` fills them in, with pauses. */
  readonly groups: Groups;
  readonly recent = new Set<ObjectFacts>();

  constructor(
    readonly snapshot: Snapshot,
    readonly selection: Selection,
    /** The objects that the run has deleted already, and why. */
    readonly deleted: ReadonlyMap<ObjectFacts, ReasonCode> = new Map(),
  ) {
    this.objects = snapshot.objects.toSorted(inEvaluationOrder);
    const others = [...(snapshot.external ?? []), ...(snapshot.search?.objects ?? [])].sort(
      inEvaluationOrder,
    );
    const all = others.length > 0 ? this.objects.concat(others) : this.objects;
    this.#dependents = indexBy(all, ({ owners }) => owners.map(({ uid }) => uid));
    this.#owners = indexBy(all, ({ uid }) => (this.#dependents.has(uid) ? [uid] : undefined));
    this.#users = indexBy(all, ({ uses }) => uses);
    this.#mentioners = indexBy(all, ({ mentions }) => mentions?.map(({ word }) => word));
    this.#podsByJobName = indexBy(all, ({ pod }) => (pod?.jobName ? [pod.jobName] : undefined));
    this.groups = new Groups(this.objects);
  }

  rulesOf(object: ObjectFacts): readonly Rule[] {
    return this.selection.rulesOf(object);
  }

  /** Every object that has an owner, with those of the search. Some come more than once. */
  *owned(): Generator<ObjectFacts> {
    for (const dependents of this.#dependents.values()) yield* dependents;
  }

  dependentsOf({ uid }: ObjectFacts): readonly ObjectFacts[] {
    return this.#dependents.get(uid) ?? NONE;
  }

  /** The object and what it owns, however deep. A set visits what is added to it, and ends on a cycle. */
  withDescendants(root: ObjectFacts, isWanted: (object: ObjectFacts) => boolean): Set<ObjectFacts> {
    const found = new Set([root]);
    for (const owner of found)
      for (const each of this.dependentsOf(owner)) if (isWanted(each)) found.add(each);
    return found;
  }

  /** Its owners among the objects. */
  ownersOf({ owners }: ObjectFacts): ObjectFacts[] {
    return owners.flatMap(({ uid }) => this.#owners.get(uid) ?? NONE);
  }

  ownPodsOf(object: ObjectFacts): ObjectFacts[] {
    return this.dependentsOf(object).filter(({ pod }) => pod);
  }

  /** The pods that carry a Job's name, whoever owns them. */
  podsLabelledFor({ job, name }: ObjectFacts): readonly ObjectFacts[] {
    return (job && this.#podsByJobName.get(name)) ?? NONE;
  }

  /** The objects that reference it. */
  usersOf({ kind, name }: ObjectFacts): readonly ObjectFacts[] {
    if (!resourceOf(kind).referable) return NONE;
    const names = kind.id === CLAIM.id ? new Set([name, name.replace(/-\d+$/, ANY_ORDINAL)]) : [name];
    return [...names].flatMap((each) => this.#users.get(referenceTo(kind, each)) ?? NONE);
  }

  /** The objects that have its name as a word in one of their strings. */
  mentionersOf({ kind, name }: ObjectFacts): readonly ObjectFacts[] {
    return (resourceOf(kind).referable && this.#mentioners.get(name)) ?? NONE;
  }

  /** Undefined until the owner has been looked up. */
  stateOf(owner: Owner): OwnerState | undefined {
    const [object] = this.#owners.get(owner.uid) ?? NONE;
    if (object && !object.searched) return { state: 'alive', object, body: object.body, marks: object.marks };
    if (this.snapshot.listed.some((kind) => isSameKind(kind, owner.kind))) return { state: 'gone' };
    return this.snapshot.owners.get(ownerKey(owner));
  }

  /** Its owners that have not been looked up. */
  unreadOwnersOf({ owners }: ObjectFacts): Owner[] {
    return owners.filter((owner) => !this.stateOf(owner));
  }

  /** What `derive` gives for these relations, worked out once. */
  derived<T>(derive: (relations: Relations) => T): T {
    if (!this.#derived.has(derive)) this.#derived.set(derive, derive(this));
    return this.#derived.get(derive) as T;
  }
}
