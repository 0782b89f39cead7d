import type { Rule } from '../model/rule';
import { shorten } from '../util/shorten';
import { isWaitingPod, lastActivityOf } from './activity';
import { type Choice, chooseRule } from './choose-rule';
import { type Decision, GUARD_CODES, NO_OBJECTS, type Reason, type Reasons } from '../model/decision';
import { deleteReasonOf } from './delete-reason';
import { type Deletions, Prerequisites } from './deletions';
import { fieldsOf, fieldText } from '../model/fields';
import type { GuardInput, Objection } from './guard-input';
import { GUARDS } from './guards';
import { hasOneOwner, type Relations } from './relations';
import { resourceOf } from '../model/resources';
import { isActivePod, type ObjectFacts, type Owner } from '../model/snapshot';

const MAX_NUDGES = 3;
const LONGEST_FIELD = 200;
const LONGEST_MESSAGE = 1000;

export interface EvaluationContext {
  readonly relations: Relations;
  readonly deletions: Deletions;
  /** Leaves out the objections that say nothing about whether an object is alive. Only to tell when to unmark. */
  readonly ignoreDoubts?: boolean;
}

export type Evaluation =
  | { status: 'not-selected' }
  | { status: 'decided'; decision: Decision }
  /** Look these up and evaluate again. `assumed` is the decision if they are gone. */
  | { status: 'needs-owners'; owners: Owner[]; assumed: Decision };

function actionFor(
  object: ObjectFacts,
  rule: Rule,
  isAbandoned: boolean,
  relations: Relations,
): Rule['action'] {
  if (!isAbandoned)
    return rule.action === 'nudge' && (object.nudges ?? 0) >= MAX_NUDGES ? 'report' : rule.action;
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
  after: Prerequisites,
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
    (owner === object ? deleteReason?.code : after.add(owner)) === 'never-started';
  const isIgnoredPod = (pod: ObjectFacts): boolean =>
    (isAbandoned && (pod === object || pod.owners.some(({ uid }) => uid === object.uid))) ||
    (isWaitingPod(pod) && hasOneOwner(pod) && relations.ownersOf(pod).some(neverStarted));
  return {
    object,
    rule,
    action: actionFor(object, rule, isAbandoned, relations),
    now: relations.snapshot.now,
    relations,
    deleteReason,
    lastActivity: lastActivityOf(object, relations, isIgnoredPod, isAbandoned),
    unmet: unmet === undefined ? undefined : { message: unmet, inDoubt: failure !== undefined },
    dependOnDeletionOf: (other) => after.add(other) !== undefined,
    dependOnDeletionOfAll: (others) => after.addAll(others),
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

/** Most decisions have none of these, so they are left out and not set to undefined. */
function detailsOf(
  objections: readonly Objection[],
  { object, rule, now }: GuardInput,
  { failure }: Choice,
): object[] {
  const dueAt = Math.max(...objections.map(({ until }) => until ?? -Infinity));
  const problems = objections.flatMap(({ problem }) => problem ?? []);
  return [
    dueAt >= now && { due: { at: dueAt, in: dueAt - now } },
    object.deletion && now - object.deletion.since > rule.minAge && { stuck: true },
    failure && { failure },
    problems.length > 0 && { problems },
    objections.some(({ inDoubt }) => inDoubt) && { inDoubt: true },
    objections.every(({ optional }) => optional) && { keptByOptionalRead: true },
  ].filter((detail) => typeof detail === 'object');
}

function decide(
  object: ObjectFacts,
  choice: Choice,
  { relations, deletions, ignoreDoubts }: EvaluationContext,
): Decision {
  const after = new Prerequisites(deletions);
  const input = guardInputFor(object, choice, relations, after);
  const { rule, now, deleteReason, lastActivity } = input;
  const [objections, reasons]: [Objection[], Reason[]] = [[], []];
  for (const code of GUARD_CODES) {
    const answer = GUARDS[code](input);
    const objection = typeof answer === 'string' ? { message: answer } : answer;
    if (!objection || (ignoreDoubts && objection.inDoubt)) continue;
    objections.push(objection);
    reasons.push({ code, message: bounded(objection.message) });
  }
  const acts = deleteReason !== undefined && objections.length === 0;
  const decision: Decision = {
    object,
    rule,
    action: acts ? input.action : 'keep',
    // `unfinished` holds wherever there is no reason to delete, so the list is never empty.
    reasons: acts ? [withDetails(deleteReason, input)] : (reasons.slice() as unknown as Reasons),
    idleSeconds: Math.floor(now - lastActivity.at),
    after: acts ? after.list() : NO_OBJECTS,
  };
  return acts ? decision : (Object.assign(decision, ...detailsOf(objections, input, choice)) as Decision);
}

/** Makes every decision: for the plan, for `explain` and `scan`, and again before each write. */
export function evaluate(object: ObjectFacts, context: EvaluationContext): Evaluation {
  const { relations } = context;
  const choice = chooseRule(object, relations);
  if (!choice) return { status: 'not-selected' };
  const decision = decide(object, choice, context);
  const laterRuleMayAct = choice.provisional && object.rules.at(-1) !== choice.rule;
  const mayChange = decision.action !== 'keep' || laterRuleMayAct;
  const owners = mayChange ? object.owners.filter((owner) => !relations.stateOf(owner)) : [];
  return owners.length > 0
    ? { status: 'needs-owners', owners, assumed: decision }
    : { status: 'decided', decision };
}
