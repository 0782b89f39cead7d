import { durationOf, labelOf, timestampOf } from '../util/phrases';
import { addTo } from '../util/index-by';
import { withCascades } from './cascade';
import { claimsOf } from './claims';
import { type Decision, NO_OBJECTS } from '../model/decision';
import type { Relations } from './relations';
import type { ObjectFacts } from '../model/snapshot';

/** A mark that is this much overdue is from a CronJob that was off. It no longer counts as the first look. */
const MAX_OVERDUE = 35 * 86_400;

/** Something that can wait or be waited for: an object, or a list of them that many decisions share. */
type Waiter = ObjectFacts | readonly ObjectFacts[];

interface Due {
  at: number;
  /** The object whose grace period ends then. */
  cause: ObjectFacts;
}

function hasValidMark(
  { object: { markedAt = NaN }, rule: { grace = 0 }, idleSeconds }: Decision,
  now: number,
): boolean {
  return markedAt > now - idleSeconds && markedAt <= now && now - markedAt - grace < MAX_OVERDUE;
}

/** When an object's own grace period ends. One that is only too young will get one later. */
function ownDue(decision: Decision, now: number, markTime: number): number | undefined {
  const { object, rule, action, reasons, due } = decision;
  if (rule.grace === undefined) return undefined;
  if (action === 'delete')
    return (hasValidMark(decision, now) ? (object.markedAt ?? NaN) : markTime) + rule.grace;
  return reasons[0].code === 'too-young' && due ? due.at + rule.grace : undefined;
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
function dueDates(decisions: readonly Decision[], relations: Relations, markTime: number): Map<Waiter, Due> {
  const { now } = relations.snapshot;
  const waitersFor = waitersOf(decisions, relations);
  const own = decisions.flatMap((decision) => {
    const at = ownDue(decision, now, markTime);
    return at !== undefined && at > now ? [{ at, cause: decision.object }] : [];
  });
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

/** Whether a kept object has a grace mark that this run may remove. */
export function mayUnmark({ action, failure, object }: Decision, relations: Relations): boolean {
  // If `abandoned` fails, `active-pod` holds only for that reason.
  if (action !== 'keep' || object.deletion || failure?.key === 'abandoned') return false;
  return object.markedAt !== undefined && relations.rulesOf(object).some(({ grace }) => grace !== undefined);
}

function describeWait({ object, rule }: Decision, cause: ObjectFacts): string {
  return cause === object
    ? `marked at ${timestampOf(object.markedAt ?? 0)}, and the grace period is ${durationOf(rule.grace ?? 0)}`
    : `it waits for the grace period of ${labelOf(cause)}`;
}

function waiting(step: Decision, { at, cause }: Due, now: number): Decision {
  const { object, rule, action, idleSeconds, after: waitsWith } = step;
  const needsMark = action === 'delete' && rule.grace !== undefined && !hasValidMark(step, now);
  return {
    object,
    rule,
    action: needsMark ? 'mark' : 'keep',
    reasons: needsMark ? step.reasons : [{ code: 'in-grace', message: describeWait(step, cause) }],
    idleSeconds,
    after: NO_OBJECTS,
    due: { at, in: at - now },
    waitsWith,
  };
}

/** Turns each step that has not waited for its grace period into a mark or a keep. */
export function withGrace(
  decisions: readonly Decision[],
  relations: Relations,
  markTime: number,
): Decision[] {
  const dates = dueDates(decisions, relations, markTime);
  const judged = decisions.map((decision) => {
    const isKept = decision.action === 'keep' || decision.action === 'unmark';
    const date = isKept ? undefined : dates.get(decision.object);
    return date ? waiting(decision, date, relations.snapshot.now) : decision;
  });
  return withCascades(judged, relations);
}
