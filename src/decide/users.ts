import { includesKind, type Kind } from '../kube/kinds';
import { readPermissions } from '../model/permissions';
import { resourceOf } from '../model/resources';
import { allowsNamedBy } from '../model/rule';
import { isActivePod, type ObjectFacts } from '../model/snapshot';
import { labelOf, someOf } from '../util/text';
import { Cascade } from './cascade';
import { claimsOf } from './groups';
import type { GuardInput, Objection } from './guard-input';
import { protectionOf } from './protection';
import { hasOneOwner, mentionBy, type Relations } from './relations';

/** A chain of owners is followed this far. What lies below counts as staying. */
const MAX_OWNER_DEPTH = 16;

const requiredKinds = ({ selection }: Relations): Kind[] =>
  readPermissions(selection.rules).flatMap(({ kind, optional }) => (optional ? [] : kind));

/** The kind of an object that a run with these rules need not read. */
export function optionalKindOf(
  { kind, namespace, searched }: ObjectFacts,
  relations: Relations,
): Kind | undefined {
  const isSearched = searched ?? namespace !== relations.snapshot.namespace;
  return isSearched || !includesKind(relations.derived(requiredKinds), kind) ? kind : undefined;
}

/** Whether a user of an object will still need it after this run. */
export function stillNeeds(user: ObjectFacts, { relations, deleted, isIgnoredPod }: GuardInput): boolean {
  if (!user.pod) return !user.job || !deleted.has(user);
  if (isActivePod(user)) return !isIgnoredPod(user);
  return relations.recent.has(user) || protectionOf(user, relations.rulesOf(user), relations) !== undefined;
}

export function inUse(input: GuardInput): Objection | undefined {
  const { object, relations } = input;
  const users = relations.usersOf(object).filter((user) => user !== object && stillNeeds(user, input));
  if (users.length === 0) return undefined;
  const kinds = users.map((user) => optionalKindOf(user, relations));
  return {
    message: `used by ${someOf(users.map(labelOf))}`,
    optional: kinds.every(Boolean) ? kinds[0] : undefined,
  };
}

/** Whether the object that mentions `subject` is neither owned by it, nor deleted by this run or with an owner. */
function remains(mentioner: ObjectFacts, subject: ObjectFacts, input: GuardInput): boolean {
  const { object, relations, deleted } = input;
  if (mentioner.pod) return mentioner !== object && stillNeeds(mentioner, input);
  const isDeleted = (each: ObjectFacts): boolean => each === object || deleted.has(each);
  if (mentioner === subject || isDeleted(mentioner)) return false;
  const chain: ObjectFacts[] = [];
  for (let top: ObjectFacts | undefined = mentioner; top && chain.length < MAX_OWNER_DEPTH;) {
    const owners = relations.ownersOf(top);
    if (owners.includes(subject)) return false;
    chain.push(top);
    const deletedOwners = owners.filter(isDeleted);
    if (deletedOwners.length > 0) {
      const cascade = Cascade.among(chain);
      return !deletedOwners.some((owner) => cascade.delete(owner).includes(mentioner));
    }
    top = hasOneOwner(top) ? owners.find(({ propagation }) => propagation !== 'Orphan') : undefined;
  }
  return true;
}

/** What was not searched, where the rule must know it. */
export function gapsFor({ rule, relations }: Pick<GuardInput, 'rule' | 'relations'>): string | undefined {
  const gaps = relations.snapshot.search?.gaps;
  if (!gaps?.length || rule.references === 'jobs') return undefined;
  const names = gaps
    .filter(
      ({ kind, onlyIfComplete }) =>
        !(kind && allowsNamedBy(rule, kind)) && (!onlyIfComplete || rule.references === 'complete'),
    )
    .map(({ name }) => name);
  return names.length > 0 ? someOf(names) : undefined;
}

function describeMention(by: ObjectFacts, subject: ObjectFacts): string {
  const { word = '', path = '' } = mentionBy(by, subject) ?? {};
  const where = by.namespace && by.namespace !== subject.namespace ? ` in ${by.namespace}` : '';
  return `${labelOf(by)}${where} names ${word === subject.name ? 'it' : `its ${word}`} at ${path}`;
}

/** Why a name in a string keeps `subject`, which is the evaluated object or one of its dependents. */
export function mentionOf(subject: ObjectFacts, input: GuardInput): Objection | undefined {
  const { rule, relations } = input;
  const mentioners = relations.mentionersOf(subject);
  const users = mentioners.length > 0 ? new Set(relations.usersOf(subject)) : undefined;
  const found = mentioners.find(
    (each) => !users?.has(each) && !allowsNamedBy(rule, each.kind) && remains(each, subject, input),
  );
  if (found) return { message: describeMention(found, subject), optional: optionalKindOf(found, relations) };
  const gaps = resourceOf(subject.kind).referable && gapsFor(input);
  return gaps === undefined
    ? undefined
    : { message: `not searched, and may name it: ${gaps}`, inDoubt: true };
}

export function namedBy(input: GuardInput): Objection | undefined {
  const { object, relations } = input;
  if (!object.job) return mentionOf(object, input);
  // Without its Job, the claim would stay for ever as `holds-data`.
  const [claim] = relations.snapshot.search?.gaps.length ? claimsOf(object, relations) : [];
  const gaps = claim && gapsFor({ relations, rule: relations.rulesOf(claim)[0] ?? input.rule });
  return claim && gaps
    ? { message: `not searched, and may name its ${labelOf(claim)}: ${gaps}`, inDoubt: true }
    : undefined;
}
