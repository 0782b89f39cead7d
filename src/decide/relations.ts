import { CLAIM } from '../kube/kinds';
import { NO_OBJECTS as NONE, type ReasonCode } from '../model/decision';
import { isData, resourceOf } from '../model/resources';
import type { Rule } from '../model/rule';
import type { Selection } from '../model/select';
import {
  ANY_ORDINAL,
  labelWord,
  listsKind,
  type Mention,
  NOTHING_FOUND,
  type ObjectFacts,
  objectOf,
  type Owner,
  ownerKey,
  type OwnerState,
  referenceTo,
  type Snapshot,
} from '../model/snapshot';
import { getOrAdd, indexBy } from '../util/index-by';
import { Groups } from './groups';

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

/** The objects that `ownedBy` can name. */
function ownersByName({ objects, selection }: Relations): Map<string, ObjectFacts[]> {
  const kinds = new Set(selection.rules.map(({ ownedBy }) => ownedBy?.kind.id));
  return indexBy(objects, ({ kind, name }) => (kinds.has(kind.id) ? [`${kind.id}/${name}`] : undefined));
}

const keyOfMention = ({ kind, word }: Mention): string => (kind ? referenceTo(kind, word) : word);

/** The keys of the mentions that mean this object. */
function keysFor({ kind, name, labelKeys }: ObjectFacts): string[] {
  return [name, referenceTo(kind, name), ...(labelKeys?.split(' ').map(labelWord) ?? [])];
}

/** Where one object names another. */
export function mentionBy({ mentions }: ObjectFacts, subject: ObjectFacts): Mention | undefined {
  const keys = keysFor(subject);
  return mentions?.find(
    (each) => keys.includes(keyOfMention(each)) && each.namespaces.includes(subject.namespace),
  );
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
    const {
      namespace,
      external = [],
      search = NOTHING_FOUND,
      links = new Map<string, OwnerState>(),
    } = snapshot;
    const linked = [...links.values()].flatMap((link) => objectOf(link) ?? []);
    const others = [...external, ...search.objects, ...linked].sort(inEvaluationOrder);
    const all = others.length > 0 ? this.objects.concat(others) : this.objects;
    // An object of another namespace can only name one of these.
    const indexOwn = (
      keysOf: (object: ObjectFacts) => readonly string[] | undefined,
    ): Map<string, ObjectFacts[]> =>
      indexBy(all, (object) => (object.namespace === namespace ? keysOf(object) : undefined));
    this.#dependents = indexOwn(({ owners }) => owners.map(({ uid }) => uid));
    this.#owners = indexOwn(({ uid }) => (this.#dependents.has(uid) ? [uid] : undefined));
    this.#users = indexOwn(({ uses }) => uses);
    this.#mentioners = indexBy(all, ({ mentions }) =>
      mentions?.filter(({ namespaces }) => namespaces.includes(namespace)).map(keyOfMention),
    );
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
    const usersOfName = (each: string): readonly ObjectFacts[] =>
      this.#users.get(referenceTo(kind, each)) ?? NONE;
    const template = kind.id === CLAIM.id ? name.replace(/-\d+$/, ANY_ORDINAL) : name;
    return template === name ? usersOfName(name) : usersOfName(name).concat(usersOfName(template));
  }

  /** The objects that name it, or one of its labels. */
  mentionersOf(object: ObjectFacts): readonly ObjectFacts[] {
    if (this.#mentioners.size === 0 || !resourceOf(object.kind).referable) return NONE;
    return keysFor(object).flatMap((key) => this.#mentioners.get(key) ?? NONE);
  }

  /** An owner among the objects, those of the search and the links included. */
  objectFor({ kind, name, uid }: Owner): ObjectFacts | undefined {
    return uid ? this.#owners.get(uid)?.[0] : this.derived(ownersByName).get(`${kind.id}/${name}`)?.[0];
  }

  /** Undefined until the owner has been looked up. */
  stateOf(owner: Owner): OwnerState | undefined {
    const object = this.objectFor(owner);
    if (object && !object.searched) return { state: 'alive', object, body: object.body, marks: object.marks };
    return listsKind(this.snapshot, owner.kind)
      ? { state: 'gone' }
      : this.snapshot.owners.get(ownerKey(owner));
  }

  /** Its owners that have not been looked up. */
  unreadOwnersOf({ owners }: Pick<ObjectFacts, 'owners'>): Owner[] {
    return owners.filter((owner) => !this.stateOf(owner));
  }

  /** What `derive` gives for these relations, worked out once. */
  derived<T>(derive: (relations: Relations) => T): T {
    return getOrAdd(this.#derived, derive, () => derive(this)) as T;
  }
}
