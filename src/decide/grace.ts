import { durationOf, labelOf, timestampOf } from '../util/phrases';
import { claimsOf } from './claims';
import { type Decision, keptFor, NO_OBJECTS } from '../model/decision';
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

/** For each object that must wait, the latest end of a grace period among those that go together with it. */
function dueDates(decisions: readonly Decision[], relations: Relations, markTime: number): Map<Waiter, Due> {
  const { now } = relations.snapshot;
  const waitersFor = new Map<Waiter, Waiter[]>();
  const addWaiter = (waiter: Waiter, awaited: Waiter): void => {
    if (!waitersFor.get(awaited)?.push(waiter)) waitersFor.set(awaited, [waiter]);
  };
  const needingJob = new Set(
    decisions
      .filter(({ object, rule, action }) => object.bound && action === 'delete' && !rule.deleteBoundClaims)
      .map(({ object }) => object),
  );
  for (const { object, action, after, takesAlong = NO_OBJECTS } of decisions) {
    if (after.length > 0 && !waitersFor.has(after)) for (const earlier of after) addWaiter(after, earlier);
    if (after.length > 0) addWaiter(object, after);
    const claims =
      object.job && action === 'delete'
        ? claimsOf(object, relations).filter((each) => needingJob.has(each))
        : [];
    for (const other of [...takesAlong, ...claims]) addWaiter(object, other);
  }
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

export function mayUnmark({ action, failure, object }: Decision): boolean {
  // If `abandoned` fails, `active-pod` holds only for that reason.
  if (action !== 'keep' || object.deletion || failure?.key === 'abandoned') return false;
  return object.markedAt !== undefined && object.rules.some(({ grace }) => grace !== undefined);
}

/** Turns each delete that has not waited for its grace period into a mark or a keep, and unmarks what is alive. */
export function withGrace(
  decisions: readonly Decision[],
  relations: Relations,
  markTime: number,
  isAlive: (object: ObjectFacts) => boolean,
): Decision[] {
  const { now } = relations.snapshot;
  const dates = dueDates(decisions, relations, markTime);
  return decisions.map((decision) => {
    const { object, rule, action, reasons } = decision;
    if (action === 'keep')
      return mayUnmark(decision) && isAlive(object) ? { ...decision, action: 'unmark' } : decision;
    const date = dates.get(object);
    if (!date) return decision;
    const waiting = {
      due: { at: date.at, in: date.at - now },
      deleteCode: action === 'delete' ? reasons[0].code : undefined,
    };
    if (action === 'delete' && rule.grace !== undefined && !hasValidMark(decision, now))
      return Object.assign(keptFor(decision, reasons), waiting, { action: 'mark' as const });
    const message =
      date.cause === object
        ? `marked at ${timestampOf(object.markedAt ?? now)}, and the grace period is ${durationOf(rule.grace ?? 0)}`
        : `it waits for the grace period of ${labelOf(date.cause)}`;
    return Object.assign(keptFor(decision, [{ code: 'in-grace', message }]), waiting);
  });
}
