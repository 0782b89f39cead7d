import { DEPLOYMENT, REPLICA_SET } from '../kube/kinds';
import { type Decision, keptFor, NO_OBJECTS, type Reason, type ReasonCode } from '../model/decision';
import { hasGrace, type Rule } from '../model/rule';
import type { ObjectFacts } from '../model/snapshot';
import { addTo } from '../util/index-by';
import { durationOf, labelOf, someOf, timestampOf } from '../util/text';
import { lastActivityOf, NO_POD } from './activity';
import { withCascades } from './cascade';
import { mayHold } from './choose-rule';
import { claimsOf } from './groups';
import { hasGracePeriod } from './links';
import type { Relations } from './relations';

/** A mark that is this much overdue is from a CronJob that was off. It no longer counts as the first look. */
const MAX_OVERDUE = 35 * 86_400;

const REASONS_OF_A_RULE: readonly ReasonCode[] = ['condition-not-met', 'too-young', 'recent', 'holds-data'];

/** Something that can wait or be waited for: an object, or a list of them that many decisions share. */
type Waiter = ObjectFacts | readonly ObjectFacts[];

interface Due {
  at: number;
  /** The object whose grace period ends then. */
  cause: ObjectFacts;
}

/** The grace period of an object that a plan deletes, by itself or with its owners. */
interface Period {
  readonly rule: Rule & { grace: number };
  readonly lastActivity: number;
  /** The deletes that take it along. */
  readonly owners: readonly ObjectFacts[];
}

/** Where an object is in its grace period. */
interface Standing extends Period {
  readonly mark: 'valid' | 'needed' | 'too-young';
  readonly dueAt: number;
}

/** The longest grace period counts. A rule that selects every object says only in its `when` which ones it means. */
function ruleForDependent(object: ObjectFacts, relations: Relations): Period['rule'] | undefined {
  const rules = relations.rulesOf(object).filter(hasGrace);
  return rules
    .filter((rule) => !rule.all || mayHold(rule, object, relations))
    .sort((a, b) => b.grace - a.grace)[0];
}

/** For each object that has a grace period, the deletes that take it along. */
function deletesByDependent(
  decisions: readonly Decision[],
  relations: Relations,
): Map<ObjectFacts, ObjectFacts[]> {
  const deletes = new Map<ObjectFacts, ObjectFacts[]>();
  for (const { object, takesAlong = NO_OBJECTS } of decisions)
    for (const each of takesAlong)
      if (!each.deletion && hasGracePeriod(each, relations)) addTo(deletes, each, object);
  return deletes;
}

function periodsOf(decisions: readonly Decision[], relations: Relations): Map<ObjectFacts, Period> {
  const { now } = relations.snapshot;
  const periods = new Map<ObjectFacts, Period>();
  for (const { object, rule, action, idleSeconds } of decisions)
    if (action === 'delete' && hasGrace(rule))
      periods.set(object, { rule, lastActivity: now - idleSeconds, owners: NO_OBJECTS });
  for (const [object, owners] of deletesByDependent(decisions, relations)) {
    const own = periods.get(object);
    const rule = ruleForDependent(object, relations);
    if (!rule || (own && own.rule.grace >= rule.grace)) continue;
    periods.set(object, {
      rule,
      lastActivity: own?.lastActivity ?? lastActivityOf(object, relations, NO_POD).at,
      owners,
    });
  }
  return periods;
}

function standingsOf(
  decisions: readonly Decision[],
  relations: Relations,
  markTime: number,
): Map<ObjectFacts, Standing> {
  const { now, serverNow } = relations.snapshot;
  const periods = periodsOf(decisions, relations);
  const hasOwnMark = (object: ObjectFacts): boolean => {
    const { markedAt = NaN } = object;
    const period = periods.get(object);
    if (!period || !(markedAt > period.lastActivity && markedAt <= serverNow)) return false;
    return serverNow - markedAt - period.rule.grace < MAX_OVERDUE;
  };
  // The Deployment controller copies annotations, and that write would otherwise restart the grace period for ever.
  const hasCopiedMark = (object: ObjectFacts): boolean =>
    object.kind.id === REPLICA_SET.id &&
    relations
      .ownersOf(object)
      .some(
        (owner) => owner.kind.id === DEPLOYMENT.id && owner.markedAt === object.markedAt && hasOwnMark(owner),
      );
  const standingOf = (object: ObjectFacts, period: Period): Standing => {
    const { rule, lastActivity, owners } = period;
    const oldEnoughAt = lastActivity + rule.minAge;
    if (hasOwnMark(object) || hasCopiedMark(object))
      return { ...period, mark: 'valid', dueAt: (object.markedAt ?? NaN) + rule.grace };
    if (owners.length > 0 && oldEnoughAt >= now)
      return { ...period, mark: 'too-young', dueAt: Math.max(oldEnoughAt, serverNow) + rule.grace };
    return { ...period, mark: 'needed', dueAt: markTime + rule.grace };
  };
  return new Map([...periods].map(([object, period]) => [object, standingOf(object, period)]));
}

/** For each object, what waits for it: the steps that need its delete, and the deletes that take it along. */
function waitersOf(decisions: readonly Decision[], relations: Relations): Map<Waiter, Waiter[]> {
  const waiters = new Map<Waiter, Waiter[]>();
  const needingJob = new Set(
    decisions
      .filter(({ object, rule, action }) => object.bound && action === 'delete' && !rule.deleteBoundClaims)
      .map(({ object }) => object),
  );
  for (const { object, action, after, takesAlong = NO_OBJECTS } of decisions) {
    if (!waiters.has(after)) for (const earlier of after) addTo(waiters, earlier, after);
    if (after.length > 0) addTo(waiters, after, object);
    // A Job and its bound PVC are deleted in the same run, when both are due.
    const claims =
      action === 'delete' ? claimsOf(object, relations).filter((each) => needingJob.has(each)) : [];
    for (const other of [...takesAlong, ...claims]) addTo(waiters, other, object);
  }
  return waiters;
}

/** For each object that must wait, the latest end of a grace period among those that are deleted together with it. */
function dueDates(
  decisions: readonly Decision[],
  standings: ReadonlyMap<ObjectFacts, Standing>,
  relations: Relations,
): Map<Waiter, Due> {
  const waitersFor = waitersOf(decisions, relations);
  const own = [...standings].flatMap(([cause, { dueAt: at }]) =>
    at > relations.snapshot.serverNow ? { at, cause } : [],
  );
  const dates = new Map<Waiter, Due>();
  for (const due of own.sort((a, b) => b.at - a.at)) {
    const pending: Waiter[] = [due.cause];
    for (let next = pending.pop(); next; next = pending.pop()) {
      if (dates.has(next)) continue;
      dates.set(next, due);
      for (const waiter of waitersFor.get(next) ?? []) pending.push(waiter);
    }
  }
  return dates;
}

/** Another configuration may select the same object. These reasons come from a rule, and do not show that it is in use. */
function isMarkOfOtherRules(
  { object, reasons, idleSeconds }: Decision,
  { selection, snapshot }: Relations,
): boolean {
  const { markedAt = NaN, markedBy } = object;
  return (
    markedBy !== undefined &&
    !selection.rules.some(({ name }) => name === markedBy) &&
    markedAt > snapshot.now - idleSeconds &&
    reasons.every(({ code }) => REASONS_OF_A_RULE.includes(code))
  );
}

/** Whether a kept object has a grace mark that this run may remove. */
export function mayUnmark(decision: Decision, relations: Relations): boolean {
  const { action, failure, object } = decision;
  // If `abandoned` fails, `active-pod` holds only for that reason.
  if (action !== 'keep' || object.deletion || failure?.key === 'abandoned') return false;
  return (
    object.markedAt !== undefined &&
    hasGracePeriod(object, relations) &&
    !isMarkOfOtherRules(decision, relations)
  );
}

function inGrace(object: ObjectFacts, { cause }: Due, standing: Standing | undefined): Reason {
  const message =
    cause === object && standing?.mark === 'valid'
      ? `marked at ${timestampOf(object.markedAt ?? 0)}, and the grace period is ${durationOf(standing.rule.grace)}`
      : `it waits for the grace period of ${labelOf(cause)}`;
  return { code: 'in-grace', message };
}

/** What becomes of an object whose delete, or whose owner's delete, must wait. */
function waiting(decision: Decision, date: Due, standing: Standing | undefined, now: number): Decision {
  const { object, action, reasons, after } = decision;
  const owners = standing?.owners ?? NO_OBJECTS;
  const due = { at: date.at, in: date.at - now };
  const waitsWith = owners.length > 0 ? after.concat(owners) : after;
  if (standing?.mark === 'needed' && action !== 'delete') {
    const message = `it is to be deleted with ${someOf(owners.map(labelOf))}`;
    // A failure of its `when` stays in the decision, so that it is reported.
    return {
      ...decision,
      rule: standing.rule,
      action: 'mark',
      reasons: [{ code: 'orphaned', message }],
      after: NO_OBJECTS,
      due,
      waitsWith,
    };
  }
  if (standing?.mark === 'needed')
    return { ...keptFor(decision, reasons), rule: standing.rule, action: 'mark', due, waitsWith };
  const reason = inGrace(object, date, standing);
  if (action !== 'keep') return { ...keptFor(decision, [reason]), due, waitsWith };
  return standing?.mark === 'valid' ? { ...decision, due, reasons: [reason, ...reasons] } : decision;
}

/** Turns each step that has not waited for its grace period into a mark or a keep, and marks what it would take along. */
export function withGrace(
  decisions: readonly Decision[],
  relations: Relations,
  markTime: number,
): Decision[] {
  const standings = standingsOf(decisions, relations, markTime);
  const dates = dueDates(decisions, standings, relations);
  const judged = decisions.map((decision) => {
    const date = decision.action === 'unmark' ? undefined : dates.get(decision.object);
    return date
      ? waiting(decision, date, standings.get(decision.object), relations.snapshot.serverNow)
      : decision;
  });
  return withCascades(judged, relations);
}
