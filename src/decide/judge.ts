import type { Choice } from './choose-rule';
import { endingOf } from './ending';
import { fieldsOf, fieldText } from './fields';
import { type Guard, GUARDS, requiredIdle } from './guards';
import type { Hearing } from './hearing';
import { isWaitingPod, lastSignOf } from './life';
import { hasOneOwner, type Relations } from './relations';
import type { Item } from './snapshot';
import type { KeepCode, Reason, Reasons, Verdict } from './verdict';

const MAX_NUDGES = 3;
const LONGEST_FIELD = 200;
const NO_PREREQUISITES: readonly Verdict[] = [];
const GUARDS_IN_ORDER = Object.entries(GUARDS) as [KeepCode, Guard][];

export interface Court {
  readonly relations: Relations;
  readonly aboveKept: ReadonlySet<Item>;
  /** The verdict that deletes an object, if there is one so far. */
  deletionOf(item: Item): Verdict | undefined;
}

function openHearing(item: Item, { rule, unmet }: Choice, court: Court, after: Set<Verdict>): Hearing {
  const { relations, aboveKept } = court;
  const ending = endingOf(item, rule, relations);
  const sweptAs = (other: Item): Reason['code'] | undefined => {
    const verdict = court.deletionOf(other);
    if (verdict) after.add(verdict);
    return verdict?.reasons[0].code;
  };
  const neverStarted = (owner: Item): boolean =>
    (owner === item ? ending?.code : sweptAs(owner)) === 'never-started';
  const isWrittenOff = (pod: Item): boolean =>
    isWaitingPod(pod) && hasOneOwner(pod) && relations.parentsOf(pod).some(neverStarted);
  return {
    item,
    rule,
    action: rule.action === 'nudge' && (item.nudges ?? 0) >= MAX_NUDGES ? 'report' : rule.action,
    now: relations.snapshot.now,
    relations,
    ending,
    lastSign: lastSignOf(item, relations, isWrittenOff),
    unmet,
    goes: (other) => sweptAs(other) !== undefined,
    isWrittenOff,
    aboveKept,
  };
}

function withDetails({ code, message }: Reason, { item, rule, action }: Hearing): Reason {
  const shown = fieldsOf(item, rule).map(
    ([path, value]) => `${path}: ${fieldText(value).slice(0, LONGEST_FIELD)}`,
  );
  const nudges = action === rule.action ? [] : [`${item.nudges ?? 0} nudges changed nothing`];
  return { code, message: [message, ...nudges, ...shown].join('; ') };
}

/** Puts one object before every guard. */
export function judge(item: Item, choice: Choice, court: Court): Verdict {
  const after = new Set<Verdict>();
  const hearing = openHearing(item, choice, court, after);
  const { rule, now, ending, lastSign } = hearing;
  const objections: Reason[] = [];
  for (const [code, guard] of GUARDS_IN_ORDER) {
    const message = guard(hearing);
    if (message !== undefined) objections.push({ code, message });
  }
  const sweeps = ending !== undefined && objections.length === 0;
  const verdict: Verdict = {
    item,
    rule,
    action: sweeps ? hearing.action : 'keep',
    // `unfinished` objects wherever there is no ending, so there is always a reason.
    reasons: sweeps ? [withDetails(ending, hearing)] : (objections as unknown as Reasons),
    idleSeconds: Math.floor(now - lastSign.at),
    after: sweeps && after.size > 0 ? [...after] : NO_PREREQUISITES,
    result: sweeps ? 'planned' : undefined,
  };
  const dueAt = lastSign.at + requiredIdle(hearing);
  if (dueAt >= now) verdict.due = { at: dueAt, in: dueAt - now };
  if (item.deletion && now - item.deletion.since > rule.minAge) verdict.stuck = true;
  if (choice.failure !== undefined) verdict.failure = choice.failure;
  return verdict;
}
