import type { Decision } from '../model/decision';
import { bodyFor } from '../model/fields';
import type { Condition, Rule } from '../model/rule';
import { isActivePod, type ObjectFacts } from '../model/snapshot';
import { suspensionOf } from './delete-reason';
import type { Relations } from './relations';

/** The rule that decides for an object. */
export interface Choice {
  rule: Rule;
  /** Why its `when` keeps the object. */
  unmet?: string;
  failure?: Decision['failure'];
  /** An expression reads owners that have not been looked up, and is taken to hold until they are. */
  provisional?: boolean;
  /** An expression reads an owner that could not be read. It is taken to hold, and `owner-unknown` keeps the object. */
  unknown?: boolean;
  abandoned?: boolean;
}

type Answer = ReturnType<Condition['evaluate']> | 'provisional' | 'unknown';

function ask(condition: Condition, object: ObjectFacts, rule: Rule, relations: Relations): Answer {
  const owners = condition.reads.owners ? object.owners.map((owner) => relations.stateOf(owner)) : [];
  if (owners.includes(undefined)) return 'provisional';
  if (owners.some((owner) => owner?.state === 'unknown')) return 'unknown';
  return condition.evaluate({
    object: bodyFor(object, rule),
    owners: owners.flatMap((owner) => (owner?.state === 'alive' ? [owner.body] : [])),
    pods: condition.reads.pods ? relations.ownPodsOf(object).map(({ body }) => body) : [],
    now: new Date(relations.snapshot.now * 1000),
  });
}

function mayBeAbandoned(object: ObjectFacts, relations: Relations): boolean {
  return object.job ? !object.job.outcome && !suspensionOf(object, relations) : isActivePod(object);
}

function tryRule(object: ObjectFacts, rule: Rule, relations: Relations): Choice {
  const failed = (key: 'when' | 'abandoned', why: string): Choice => ({
    rule,
    failure: { key, why },
    unmet: `the condition of the rule ${rule.name} failed: ${why}`,
  });
  const when = rule.when ? ask(rule.when, object, rule, relations) : true;
  if (when === false) return { rule, unmet: `the condition of the rule ${rule.name} does not hold` };
  if (typeof when === 'object') return failed('when', when.failure);
  if (!rule.abandoned || !mayBeAbandoned(object, relations))
    return { rule, provisional: when === 'provisional', unknown: when === 'unknown' };
  // Where `when` is not known yet, `abandoned` may rely on it, and is not asked either.
  const abandoned = when === true ? ask(rule.abandoned, object, rule, relations) : when;
  if (typeof abandoned === 'object') return failed('abandoned', abandoned.failure);
  return {
    rule,
    abandoned: abandoned !== false,
    provisional: abandoned === 'provisional',
    unknown: abandoned === 'unknown',
  };
}

/** The first rule whose `when` holds or fails, or else the first of all. None if no rule selects the object. */
export function chooseRule(object: ObjectFacts, relations: Relations): Choice | undefined {
  let first: Choice | undefined;
  for (const rule of relations.rulesOf(object)) {
    const choice = tryRule(object, rule, relations);
    if (choice.unmet === undefined || choice.failure) return choice;
    first ??= choice;
  }
  return first;
}

/** False only if the rule's `when` is known not to hold. */
export function mayHold(rule: Rule, object: ObjectFacts, relations: Relations): boolean {
  return !rule.when || ask(rule.when, object, rule, relations) !== false;
}
