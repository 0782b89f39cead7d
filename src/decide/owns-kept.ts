import { JOB, type Kind, POD } from '../kube/kinds';
import { LONG_LIST } from '../model/decision';
import { resourceOf } from '../model/resources';
import { isActivePod, type ObjectFacts } from '../model/snapshot';
import { labelOf } from '../util/text';
import { lastActivityOf } from './activity';
import { Cascade } from './cascade';
import type { GuardInput, Objection } from './guard-input';
import { protectionOf, ttlOf } from './protection';
import { hasOneOwner, type Relations } from './relations';
import { mentionOf, optionalKindOf, stillNeeds } from './users';

type Ownership = readonly [owner: Pick<ObjectFacts, 'kind'>, dependent: ObjectFacts];

function isBusyJob({ job }: ObjectFacts): boolean {
  return job !== undefined && (!job.outcome || job.activePods + job.terminatingPods > 0);
}

function hasMarks(object: ObjectFacts, relations: Relations): boolean {
  return Boolean(
    object.marks ??
    relations.snapshot.marks?.ttl ??
    relations.ownersOf(object).some((owner) => owner.marks?.ttl),
  );
}

/** Whether `ownsKept` might name an object. It is quick, and may also be true of one that it would not name. */
export function mayBeKept(object: ObjectFacts, relations: Relations): boolean {
  const { search } = relations.snapshot;
  const mayNeedIt = (user: ObjectFacts): boolean =>
    !user.pod || isActivePod(user) || user.marks !== undefined || relations.rulesOf(user).length > 0;
  return (
    isActivePod(object) ||
    isBusyJob(object) ||
    hasMarks(object, relations) ||
    object.bound === true ||
    relations.recent.has(object) ||
    relations.usersOf(object).some(mayNeedIt) ||
    relations.mentionersOf(object).length > 0 ||
    Boolean(search?.gaps.length && resourceOf(object.kind).referable)
  );
}

/** For each owner, however far up, the nearest dependent that may be kept. It spares most walks down. */
function findOwnersOfKept(relations: Relations): Map<ObjectFacts, Ownership> {
  const found = new Map<ObjectFacts, Ownership>();
  for (const dependent of relations.owned()) {
    for (const owner of mayBeKept(dependent, relations) ? relations.ownersOf(dependent) : [])
      if (!found.has(owner)) found.set(owner, [owner, dependent]);
  }
  for (const [object, nearest] of found)
    for (const owner of relations.ownersOf(object)) if (!found.has(owner)) found.set(owner, nearest);
  return found;
}

/** In these three, the message goes on from "which". */
function whyUnfinished([owner, dependent]: Ownership, input: GuardInput): Objection | undefined {
  const { object, deleted, isIgnoredPod } = input;
  // For a Job's own pods, `active-pod` says it already.
  const saidAlready = owner === object && object.kind.id === JOB.id;
  if (isActivePod(dependent) && !isIgnoredPod(dependent) && !saidAlready) return { message: 'is active' };
  return isBusyJob(dependent) && !deleted.has(dependent) ? { message: 'has not finished' } : undefined;
}

function whyProtected([owner, dependent]: Ownership, input: GuardInput): Objection | undefined {
  const { rule, now, relations, isIgnoredPod } = input;
  // The marks of the namespace hold for the owner too, and `protected` says so.
  const protection = dependent.marks && protectionOf(dependent, [], relations);
  if (protection) return { ...protection, message: 'is protected' };
  const ttl = ttlOf(dependent, relations.rulesOf(dependent), relations);
  const until = ttl ? lastActivityOf(dependent, relations, isIgnoredPod).at + ttl.seconds : -Infinity;
  if (until >= now) return { message: 'is within its sweeper/ttl', until };
  if (relations.recent.has(dependent)) return { message: 'is among the newest of its series' };
  const mayLoseClaim = rule.deleteBoundClaims || owner.kind.id === JOB.id || owner.kind.id === POD.id;
  return dependent.bound && !mayLoseClaim ? { message: 'is bound' } : undefined;
}

function whyNeeded(
  dependent: ObjectFacts,
  input: GuardInput,
  isDeletedToo: (user: ObjectFacts) => boolean,
): Objection | undefined {
  const { rule, relations } = input;
  const user = relations
    .usersOf(dependent)
    .find((each) => (each.pod !== undefined || !isDeletedToo(each)) && stillNeeds(each, input));
  if (user) return { message: `${labelOf(user)} uses`, optional: optionalKindOf(user, relations) };
  // What keeps it under its own rule keeps it here too.
  const mentions = [...new Set([rule, ...relations.rulesOf(dependent)])].flatMap(
    (each) => mentionOf(dependent, { ...input, rule: each }) ?? [],
  );
  const mention = mentions.find(({ inDoubt }) => !inDoubt) ?? mentions[0];
  return mention && { ...mention, message: `must stay (${mention.message})` };
}

/** Everything below the object counts, whatever other owners it has, since those may be deleted at any time. */
export function* ownershipsBelow(object: ObjectFacts, relations: Relations): Generator<Ownership> {
  const ownersOfKept = relations.derived(findOwnersOfKept);
  const nearest = ownersOfKept.get(object);
  if (!nearest) return;
  yield nearest;
  for (const owner of relations.withDescendants(object, (each) => ownersOfKept.has(each)))
    for (const dependent of relations.dependentsOf(owner)) yield [owner, dependent];
}

/** The kind of the dependent, or of an owner on each way up from it to the object, if a run need not read that kind. */
function optionalKindBetween(
  object: ObjectFacts,
  dependent: ObjectFacts,
  relations: Relations,
): Kind | undefined {
  const reached = new Set([dependent]);
  let optional: Kind | undefined;
  for (const link of reached) {
    if (link === object) return undefined;
    const kind = optionalKindOf(link, relations);
    optional ??= kind;
    if (!kind && reached.size < LONG_LIST) for (const owner of relations.ownersOf(link)) reached.add(owner);
  }
  return optional;
}

/** The first of these dependents that must stay. The message begins with its name. */
export function firstKept(ownerships: Iterable<Ownership>, input: GuardInput): Objection | undefined {
  const { object, relations } = input;
  let collected: Set<ObjectFacts> | undefined;
  const isDeletedToo = (user: ObjectFacts): boolean => {
    const soleDependentsOf = (owner: ObjectFacts): ObjectFacts[] =>
      relations.dependentsOf(owner).filter(hasOneOwner);
    collected ??= new Set([object, ...new Cascade(soleDependentsOf).delete(object)]);
    return collected.has(user);
  };
  let doubt: Objection | undefined;
  for (const ownership of ownerships) {
    const [, dependent] = ownership;
    if (dependent === object) continue;
    const why =
      whyUnfinished(ownership, input) ??
      whyProtected(ownership, input) ??
      whyNeeded(dependent, input, isDeletedToo);
    if (!why) continue;
    const message = `${labelOf(dependent)}, which ${why.message}`;
    const objection = {
      ...why,
      message,
      optional: why.optional ?? optionalKindBetween(object, dependent, relations),
    };
    if (!why.inDoubt) return objection;
    doubt ??= objection;
  }
  return doubt;
}

/** The first thing that must stay and that the garbage collector would delete with the object. */
export function ownsKept(input: GuardInput): Objection | undefined {
  const { object, relations } = input;
  if (!relations.derived(findOwnersOfKept).has(object)) return undefined;
  const kept = firstKept(ownershipsBelow(object, relations), input);
  return kept && { ...kept, message: `deleting it would also delete ${kept.message}` };
}
