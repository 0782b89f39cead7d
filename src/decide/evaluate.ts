import { type Decision, GUARD_CODES, NO_OBJECTS, type Reason, type Reasons } from '../model/decision';
import { fieldsOf, fieldText } from '../model/fields';
import { resourceOf } from '../model/resources';
import type { Rule } from '../model/rule';
import { isActivePod, type ObjectFacts, type Owner } from '../model/snapshot';
import { shorten } from '../util/text';
import { isWaitingPod, lastActivityOf } from './activity';
import { type Choice, chooseRule } from './choose-rule';
import { deleteReasonOf } from './delete-reason';
import { type Deletions, OtherDeletes } from './deletions';
import type { GuardInput, Objection } from './guard-input';
import { GUARDS } from './guards';
import { namedOwnerOf } from './owned-by';
import { hasOneOwner, type Relations } from './relations';

const MAX_NUDGES = 3;
const LONGEST_FIELD = 200;
const LONGEST_MESSAGE = 1000;

export interface EvaluationContext {
  readonly relations: Relations;
  readonly deletions: Deletions;
  /** Leaves out the objections that say nothing about whether an object is alive. Only to tell when to unmark. */
  readonly ignoreDoubts?: boolean;
}

export interface Evaluation {
  readonly decision: Decision;
  /** The decision assumes that these are gone, and stands only after they have been looked up. */
  readonly unreadOwners: readonly Owner[];
  /** The decision may change if this run deletes one of these. */
  readonly remaining: readonly ObjectFacts[];
}

function actionFor(object: ObjectFacts, rule: Rule): Rule['action'] {
  return rule.action === 'nudge' && (object.nudges ?? 0) >= MAX_NUDGES ? 'report' : rule.action;
}

function actionForAbandoned(object: ObjectFacts, rule: Rule, relations: Relations): Rule['action'] {
  // A controller would start the work again.
  const hasController = object.owners.some(
    ({ controller, kind }) => controller ?? resourceOf(kind).template?.length,
  );
  const mayDelete = object.pod && !hasController && !relations.ownPodsOf(object).some(isActivePod);
  return mayDelete && rule.deleteAbandoned && rule.action === 'delete' ? 'delete' : 'report';
}

function guardInputFor(
  object: ObjectFacts,
  choice: Choice,
  relations: Relations,
  deleted: OtherDeletes,
): GuardInput {
  const { rule, unmet, failure } = choice;
  const ownReason = deleteReasonOf(object, rule, relations);
  // A Job that can be deleted as never started, or as past its deadline, is.
  const isAbandoned = choice.abandoned === true && (!object.job || !ownReason);
  const deleteReason: Reason | undefined = isAbandoned
    ? { code: 'abandoned', message: rule.reason ?? `the rule ${rule.name} finds it abandoned` }
    : ownReason;
  const neverStarted = (owner: ObjectFacts): boolean =>
    owner.propagation !== 'Orphan' &&
    (owner === object ? deleteReason?.code : deleted.reasonFor(owner)) === 'never-started';
  const isIgnoredPod = (pod: ObjectFacts): boolean =>
    (isAbandoned && (pod === object || pod.owners.some(({ uid }) => uid === object.uid))) ||
    (isWaitingPod(pod) && hasOneOwner(pod) && relations.ownersOf(pod).some(neverStarted));
  return {
    object,
    rule,
    action: isAbandoned ? actionForAbandoned(object, rule, relations) : actionFor(object, rule),
    now: relations.snapshot.now,
    relations,
    deleteReason,
    lastActivity: lastActivityOf(object, relations, isIgnoredPod, isAbandoned),
    unmet: unmet === undefined ? undefined : { message: unmet, inDoubt: failure !== undefined },
    deleted,
    isIgnoredPod,
  };
}

/** Text from the cluster can be of any length. */
function bounded(message: string): string {
  return message.length > LONGEST_MESSAGE ? shorten(message, LONGEST_MESSAGE) : message;
}

function withDetails({ code, message }: Reason, { object, rule, action }: GuardInput): Reason {
  const shown = fieldsOf(object, rule).map(
    ([path, value]) => `${path}: ${shorten(fieldText(value), LONGEST_FIELD)}`,
  );
  const nudges =
    code !== 'abandoned' && action !== rule.action ? [`${object.nudges ?? 0} nudges changed nothing`] : [];
  const own = rule.reason !== undefined && rule.reason !== message ? [bounded(rule.reason)] : [];
  return { code, message: [bounded(message), ...own, ...nudges, ...shown].join('; ') };
}

type Objections = readonly { code: Reason['code']; objection: Objection }[];

function objectionsTo(input: GuardInput, ignoreDoubts = false): Objections {
  const found: Objections[number][] = [];
  for (const code of GUARD_CODES) {
    const answer = GUARDS[code](input);
    const objection = typeof answer === 'string' ? { message: answer } : answer;
    if (objection && !(ignoreDoubts && objection.inDoubt)) found.push({ code, objection });
  }
  return found;
}

function idleSecondsOf({ now, lastActivity }: GuardInput): number {
  return Math.floor(now - lastActivity.at);
}

function keep(found: Objections, input: GuardInput, { failure }: Choice): Decision {
  const { object, rule, now } = input;
  // `unfinished` holds wherever there is no reason to delete, so the list is never empty.
  const reasons = found.map(({ code, objection }) => ({ code, message: bounded(objection.message) }));
  const decision: Decision = {
    object,
    rule,
    action: 'keep',
    reasons: reasons as readonly Reason[] as Reasons,
    idleSeconds: idleSecondsOf(input),
    after: NO_OBJECTS,
  };
  // Most decisions have none of these, so they are left out and not set to undefined.
  const objections = found.map(({ objection }) => objection);
  const dueAt = Math.max(...objections.map(({ until }) => until ?? -Infinity));
  const problems = objections.flatMap(({ problem }) => problem ?? []);
  if (dueAt >= now) decision.due = { at: dueAt, in: dueAt - now };
  if (object.deletion && now - object.deletion.since > rule.minAge) decision.stuck = true;
  if (failure) decision.failure = failure;
  if (problems.length > 0) decision.problems = problems;
  if (objections.some(({ inDoubt }) => inDoubt)) decision.inDoubt = true;
  if (objections.every(({ optional }) => optional)) decision.keptByOptionalRead = objections[0]?.optional;
  return decision;
}

function unreadOwnersOf({ object, rule, relations }: GuardInput): Owner[] {
  const named = namedOwnerOf(object, rule);
  return relations.unreadOwnersOf(named ? { owners: [...object.owners, named] } : object);
}

/** Checks one object with the guards. Nothing if no rule selects it. */
export function evaluate(object: ObjectFacts, context: EvaluationContext): Evaluation | undefined {
  const { relations, deletions, ignoreDoubts } = context;
  const choice = chooseRule(object, relations);
  if (!choice) return undefined;
  const deleted = new OtherDeletes(deletions);
  const input = guardInputFor(object, choice, relations, deleted);
  const { rule, action, deleteReason } = input;
  const objections = objectionsTo(input, ignoreDoubts);
  if (deleteReason && objections.length === 0) {
    const reasons: Reasons = [withDetails(deleteReason, input)];
    const idleSeconds = idleSecondsOf(input);
    const decision = { object, rule, action, reasons, idleSeconds, after: deleted.prerequisites() };
    return { decision, unreadOwners: unreadOwnersOf(input), remaining: NO_OBJECTS };
  }
  const laterRuleMayAct = choice.provisional && relations.rulesOf(object).at(-1) !== rule;
  return {
    decision: keep(objections, input, choice),
    unreadOwners: laterRuleMayAct ? relations.unreadOwnersOf(object) : [],
    remaining: deleted.remaining,
  };
}
