import { JOB, POD } from '../kube/kinds';
import { labelOf } from '../util/phrases';
import { lastActivityOf } from './activity';
import type { GuardInput, Objection } from './guard-input';
import { protectionOf, ttlOf } from './protection';
import { hasOneOwner, type Relations } from './relations';
import { resourceOf } from '../model/resources';
import { isActivePod, type ObjectFacts } from '../model/snapshot';
import { isOptionalRead, mentionOf, stillNeeds } from './users';

type Ownership = readonly [owner: ObjectFacts, dependent: ObjectFacts];

function isBusyJob({ job }: ObjectFacts): boolean {
  return job !== undefined && (!job.outcome || job.activePods + job.terminatingPods > 0);
}

/** For each owner, however far up, the nearest dependent that `whyKept` might keep. It spares most walks down. */
export function findOwnersOfKept(relations: Relations): Map<ObjectFacts, Ownership> {
  const { marks, search } = relations.snapshot;
  const mayBeKept = (object: ObjectFacts): boolean =>
    isActivePod(object) ||
    isBusyJob(object) ||
    Boolean(object.marks ?? marks?.ttl) ||
    relations.ownersOf(object).some((owner) => owner.marks?.ttl) ||
    object.bound === true ||
    relations.recent.has(object) ||
    relations.usersOf(object).length + relations.mentionersOf(object).length > 0 ||
    Boolean(search?.gaps.length && resourceOf(object.kind).referable);
  const found = new Map<ObjectFacts, Ownership>();
  for (const dependent of relations.owned()) {
    for (const owner of mayBeKept(dependent) ? relations.ownersOf(dependent) : [])
      if (!found.has(owner)) found.set(owner, [owner, dependent]);
  }
  for (const [object, nearest] of found)
    for (const owner of relations.ownersOf(object)) if (!found.has(owner)) found.set(owner, nearest);
  return found;
}

/** The message goes on from "which". */
function whyKept(
  [owner, dependent]: Ownership,
  input: GuardInput,
  cascade: () => Set<ObjectFacts>,
): Objection | undefined {
  const { object, rule, now, relations, dependOnDeletionOf, isIgnoredPod } = input;
  // For a Job's own pods, `active-pod` says it already.
  const saidAlready = owner === object && object.kind.id === JOB.id;
  if (isActivePod(dependent) && !isIgnoredPod(dependent) && !saidAlready) return { message: 'is active' };
  if (isBusyJob(dependent) && !dependOnDeletionOf(dependent)) return { message: 'has not finished' };
  // The marks of the namespace hold for the owner too, and `protected` says so.
  const protection = dependent.marks && protectionOf(dependent, [], relations);
  if (protection) return { ...protection, message: 'is protected' };
  const ttl = ttlOf(dependent, dependent.rules, relations);
  const until = ttl && lastActivityOf(dependent, relations, isIgnoredPod).at + ttl.seconds;
  if (until !== undefined && until >= now) return { message: 'is within its sweeper/ttl', until };
  if (relations.recent.has(dependent)) return { message: 'is among the newest of its series' };
  if (dependent.bound && !rule.deleteBoundClaims && owner.kind.id !== JOB.id && owner.kind.id !== POD.id)
    return { message: 'is bound' };
  const user = relations
    .usersOf(dependent)
    .find((each) => (each.pod !== undefined || !cascade().has(each)) && stillNeeds(each, input));
  if (user) return { message: `${labelOf(user)} uses`, optional: isOptionalRead(user, rule) };
  // What keeps it under its own rule keeps it here too.
  const mentions = [...new Set([rule, ...dependent.rules])].flatMap(
    (each) => mentionOf(dependent, { ...input, rule: each }) ?? [],
  );
  const mention = mentions.find(({ inDoubt }) => !inDoubt) ?? mentions[0];
  return mention && { ...mention, message: `must stay (${mention.message})` };
}

/** The first thing that must stay and that the garbage collector would delete with the object. */
export function ownsKept(input: GuardInput): Objection | undefined {
  const { object, rule, relations } = input;
  const ownersOfKept = relations.derived(findOwnersOfKept);
  const nearest = ownersOfKept.get(object);
  if (!nearest) return undefined;
  let deletedWithIt: Set<ObjectFacts> | undefined;
  const cascade = (): Set<ObjectFacts> => (deletedWithIt ??= relations.withDescendants(object, hasOneOwner));
  function* ownerships(first: Ownership): Generator<Ownership> {
    yield first;
    for (const owner of relations.withDescendants(object, (each) => ownersOfKept.has(each)))
      for (const dependent of relations.dependentsOf(owner)) yield [owner, dependent];
  }
  let doubt: Objection | undefined;
  for (const ownership of ownerships(nearest)) {
    const [, dependent] = ownership;
    const why = dependent === object ? undefined : whyKept(ownership, input, cascade);
    if (!why) continue;
    const message = `deleting it would take along ${labelOf(dependent)}, which ${why.message}`;
    const objection = { ...why, message, optional: why.optional === true || isOptionalRead(dependent, rule) };
    if (!why.inDoubt) return objection;
    doubt ??= objection;
  }
  return doubt;
}
