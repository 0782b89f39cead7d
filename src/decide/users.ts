import { allowsNamedBy, type Rule } from '../model/rule';
import { includesKind } from '../kube/kinds';
import { labelOf, someOf } from '../util/phrases';
import { claimsOf } from './claims';
import type { GuardInput, Objection } from './guard-input';
import { protectionOf } from './protection';
import { hasOneOwner } from './relations';
import { resourceOf } from '../model/resources';
import { isActivePod, type ObjectFacts } from '../model/snapshot';

/** A chain of owners is followed this far. What lies below counts as staying. */
const MAX_OWNER_DEPTH = 16;

/** Whether an object was read only because the account happens to be allowed to. */
export function isOptionalRead({ kind, searched }: ObjectFacts, rule: Rule): boolean {
  return searched ?? (resourceOf(kind).optional === true && !includesKind(rule.kinds, kind));
}

/** Whether a user of an object will still need it after this run. */
export function stillNeeds(
  user: ObjectFacts,
  { relations, dependOnDeletionOf, isIgnoredPod }: GuardInput,
): boolean {
  if (!user.pod) return !user.job || !dependOnDeletionOf(user);
  if (isActivePod(user)) return !isIgnoredPod(user);
  return relations.recent.has(user) || protectionOf(user, user.rules, relations) !== undefined;
}

export function inUse(input: GuardInput): Objection | undefined {
  const users = input.relations
    .usersOf(input.object)
    .filter((user) => user !== input.object && stillNeeds(user, input));
  if (users.length === 0) return undefined;
  const optional = users.every((user) => isOptionalRead(user, input.rule));
  return { message: `used by ${someOf(users.map(labelOf))}`, optional };
}

/** Whether the object that mentions `subject` is neither owned by it, nor deleted by this run or with an owner. */
function remains(mentioner: ObjectFacts, subject: ObjectFacts, input: GuardInput): boolean {
  const { object, relations, dependOnDeletionOf } = input;
  if (mentioner.pod) return mentioner !== object && stillNeeds(mentioner, input);
  const isDeleted = (each: ObjectFacts): boolean => each === object || dependOnDeletionOf(each);
  if (mentioner === subject || isDeleted(mentioner)) return false;
  for (let [dependent, depth] = [mentioner, 0]; depth < MAX_OWNER_DEPTH; depth++) {
    const owners = relations.ownersOf(dependent);
    if (owners.includes(subject)) return false;
    const [first] = owners;
    if (
      !first ||
      owners.length < dependent.owners.length ||
      owners.some((each) => each.propagation === 'Orphan')
    )
      break;
    if (owners.every(isDeleted)) return false;
    if (!hasOneOwner(dependent)) break;
    dependent = first;
  }
  return true;
}

/** What was not searched and could have named the object. */
function gapsFor(subject: ObjectFacts, { rule, relations }: GuardInput): string | undefined {
  const gaps = relations.snapshot.search?.gaps;
  if (!gaps?.length || rule.references === 'jobs' || !resourceOf(subject.kind).referable) return undefined;
  const names = gaps
    .filter(
      ({ kind, onlyIfComplete }) =>
        !(kind && allowsNamedBy(rule, kind)) && (!onlyIfComplete || rule.references === 'complete'),
    )
    .map(({ name }) => name);
  return names.length > 0 ? someOf(names) : undefined;
}

/** Why a name in a string keeps `subject`, which is the evaluated object or one of its dependents. */
export function mentionOf(subject: ObjectFacts, input: GuardInput): Objection | undefined {
  const { rule, relations } = input;
  const mentioners = relations.mentionersOf(subject);
  const users = mentioners.length > 0 ? new Set(relations.usersOf(subject)) : undefined;
  const found = mentioners.find(
    (each) => !users?.has(each) && !allowsNamedBy(rule, each.kind) && remains(each, subject, input),
  );
  if (found) {
    const where = found.namespace && found.namespace !== subject.namespace ? ` in ${found.namespace}` : '';
    const path = found.mentions?.find(({ word }) => word === subject.name)?.path ?? '';
    return {
      message: `${labelOf(found)}${where} names it at ${path}`,
      optional: isOptionalRead(found, rule),
    };
  }
  const gaps = gapsFor(subject, input);
  return gaps === undefined
    ? undefined
    : { message: `not searched, and may name it: ${gaps}`, inDoubt: true };
}

export function namedBy(input: GuardInput): Objection | undefined {
  const { object, relations } = input;
  if (!object.job) return mentionOf(object, input);
  // Without its Job, the claim would stay for ever as `holds-data`.
  const [claim] = relations.snapshot.search?.gaps.length ? claimsOf(object, relations) : [];
  const gaps = claim && gapsFor(claim, { ...input, rule: claim.rules[0] ?? input.rule });
  return claim && gaps
    ? { message: `not searched, and may name its ${labelOf(claim)}: ${gaps}`, inDoubt: true }
    : undefined;
}
