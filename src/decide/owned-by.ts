import { valueAt } from '../kube/objects';
import { bodyFor } from '../model/fields';
import type { Rule } from '../model/rule';
import type { ObjectFacts, Owner } from '../model/snapshot';
import { labelOf } from '../util/text';
import type { GuardInput, Objection } from './guard-input';

const VALID_NAME = /^[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?$/;
/** A label holds 63 characters, and a tool that cuts a name to that length also drops a dash at its end. */
const MAY_BE_CUT = 62;

/** The owner that the rule's `ownedBy` finds in a field of the object. */
export function namedOwnerOf(object: ObjectFacts, rule: Rule): Owner | undefined {
  if (!rule.ownedBy) return undefined;
  const name = valueAt(bodyFor(object, rule), rule.ownedBy.name.path);
  return typeof name === 'string' && VALID_NAME.test(name)
    ? { kind: rule.ownedBy.kind, name, uid: '' }
    : undefined;
}

/** Unlike an owner reference, it counts also if this run deletes the owner, and whatever `allowOwners` says. */
export function livingNamedOwner({ object, rule, relations }: GuardInput): Owner | undefined {
  const owner = namedOwnerOf(object, rule);
  return owner && relations.stateOf(owner)?.state === 'alive' ? owner : undefined;
}

export function unknownNamedOwner({ object, rule, relations }: GuardInput): Objection | undefined {
  if (!rule.ownedBy) return undefined;
  const { text, path } = rule.ownedBy.name;
  const owner = namedOwnerOf(object, rule);
  if (!owner)
    return { message: `${text} should name its owner, and is missing or is no valid name`, inDoubt: true };
  const found = relations.stateOf(owner);
  const mayExist = `its owner ${labelOf(owner)} may exist`;
  if (found?.state === 'unknown')
    return { message: `${mayExist}: ${found.why}`, inDoubt: true, problem: found.problem };
  return found?.state === 'gone' && path.at(-2) === 'labels' && owner.name.length >= MAY_BE_CUT
    ? { message: `${mayExist}: the label may hold only the start of a longer name`, inDoubt: true }
    : undefined;
}
