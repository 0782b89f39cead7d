import type { Result } from '../model/operations';
import type { Outcome } from '../act/write';
import type { Rule } from '../model/rule';
import type { Scope } from '../config/scope';
import { type Decision, isStep, type Plan, type Reason } from '../model/decision';
import { indexBy } from '../util/index-by';
import type { ObjectFacts } from '../model/snapshot';
import type { Origin } from '../read/source';
import { labelOf, LAST_TIME, someOf } from '../util/phrases';
import { Problems } from '../util/problems';
import { addFindings } from './findings';

/** A selected object, with its last decision and what came of it. */
export interface Entry extends Decision {
  /** None for what is kept. */
  readonly result?: Result;
  readonly note?: string;
  /** No rule acts on it, but the garbage collector deletes it with its owner. */
  readonly isDeletedWithOwner?: true;
}

/** What a run has found and done so far. It is printed however far the run gets. */
export interface Report {
  dryRun: boolean;
  /** In seconds, on the local clock. */
  startedAt: number;
  readonly problems: Problems;
  origin?: Origin;
  scope?: Scope;
  rules: readonly Rule[];
  /** How many objects were read. Undefined until some namespace has been read in full. */
  read?: number;
  plans: readonly Plan[];
  readonly outcomes: Map<Decision, Outcome>;
  /** Derived from the plans and the outcomes by `conclude`. */
  entries: readonly Entry[];
  /** Where nothing was selected: how the names that were there begin, and how many of each. */
  prefixesSeen: readonly (readonly [string, number])[];
}

export function emptyReport(): Report {
  const empty = { rules: [], plans: [], outcomes: new Map(), entries: [], prefixesSeen: [] };
  return { dryRun: false, startedAt: Date.now() / 1000, problems: new Problems(), ...empty };
}

export function entryOf(decision: Decision, outcome: Outcome | undefined, dryRun: boolean): Entry {
  if (outcome?.result === 'kept') return outcome.decision;
  if (!isStep(decision)) return decision;
  const { object, rule, action, reasons, idleSeconds, after } = decision;
  const note = (outcome ?? dryRun) ? outcome?.note : 'the run was stopped';
  const result = outcome?.result ?? (dryRun ? 'planned' : 'skipped');
  const takesAlong = result === 'planned' || result === 'done' ? decision.takesAlong : undefined;
  // Deletes have no other fields, and there may be 70,000 of them.
  if (action !== 'delete') return { ...decision, result, note };
  return { object, rule, action, reasons, idleSeconds, after, takesAlong, result, note };
}

/** An object with several owners is deleted only if all of them are. */
function withActualCascades(entries: Entry[]): Entry[] {
  if (!entries.some(({ takesAlong }) => takesAlong)) return entries;
  const isDeleted = ({ action, result }: Entry): boolean =>
    action === 'delete' && (result === 'planned' || result === 'done' || result === 'gone');
  const listed = new Set(entries.flatMap(({ takesAlong }) => takesAlong ?? []).map(({ uid }) => uid));
  const staying = new Set(
    entries
      .filter((entry) => !isDeleted(entry) && !listed.has(entry.object.uid))
      .map(({ object }) => object.uid),
  );
  const isTakenAlong = ({ uid, owners }: ObjectFacts): boolean => {
    if (owners.some((owner) => staying.has(owner.uid))) staying.add(uid);
    return !staying.has(uid);
  };
  return entries
    .map((entry) =>
      entry.takesAlong?.every(isTakenAlong) === false
        ? { ...entry, takesAlong: entry.takesAlong.filter(isTakenAlong) }
        : entry,
    )
    .map((entry) => {
      const { uid, owners } = entry.object;
      if (entry.action !== 'keep' || !listed.has(uid) || staying.has(uid)) return entry;
      return {
        ...entry,
        isDeletedWithOwner: true,
        note: `it is deleted with its owner ${someOf(owners.map(labelOf))}`,
      };
    });
}

/** Derives the entries, and the errors and warnings that follow from them. */
export function conclude(report: Report, isWanted?: (entry: Entry) => boolean): void {
  const { plans, outcomes, dryRun } = report;
  report.entries = plans.flatMap(({ decisions }) =>
    withActualCascades(decisions.map((decision) => entryOf(decision, outcomes.get(decision), dryRun))),
  );
  addFindings(report, isWanted);
  if (isWanted) report.entries = report.entries.filter(isWanted);
}

export interface Count {
  kind: string;
  action: Entry['action'];
  result: Result | undefined;
  /** The first of each object's reasons, so that the counts add up. */
  reason: Reason['code'];
  count: number;
}

/** The entries under the result that they share, those acted on first. */
export function groupedByResult(entries: readonly Entry[]): { count: Count; members: Entry[] }[] {
  const groups = indexBy(entries, ({ object, action, result, reasons }) => [
    `${Number(action === 'keep')} ${action} ${result ?? ''} ${object.kind.name} ${reasons[0].code}`,
  ]);
  return [...groups]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, members]) => {
      const [{ object, action, result, reasons }] = members as [Entry];
      const count = {
        kind: object.kind.name,
        action,
        result,
        reason: reasons[0].code,
        count: members.length,
      };
      return { count, members };
    });
}

export function countsOf(entries: readonly Entry[]): Count[] {
  return groupedByResult(entries).map(({ count }) => count);
}

export function countWhere(entries: readonly Entry[], test: (entry: Entry) => unknown): number {
  return entries.reduce((count, entry) => count + (test(entry) ? 1 : 0), 0);
}

/** What is deleted with its owner and has no delete of its own. */
export function takenAlongOnly(entries: readonly Entry[]): Set<ObjectFacts> {
  const taken = new Set(entries.flatMap(({ takesAlong }) => takesAlong ?? []));
  for (const { object, action } of entries) if (action === 'delete') taken.delete(object);
  return taken;
}

/** Marked, or waiting for an object that is. */
export function isInGrace({ action, result, reasons }: Entry): boolean {
  return action === 'mark' ? result === 'planned' || result === 'done' : reasons[0].code === 'in-grace';
}

/** When the first object in its grace period is due. */
export function nextDueAt(entries: readonly Entry[]): number | undefined {
  const first = entries
    .filter(isInGrace)
    .reduce((earliest, { due }) => Math.min(earliest, due?.at ?? Infinity), Infinity);
  return first < LAST_TIME ? first : undefined;
}

/** Something to act on, now or in a later run, or terminating for too long. */
export function isLeftOver({ action, reasons, stuck }: Entry): boolean {
  if (action !== 'keep') return action !== 'unmark';
  return ['in-grace', 'not-in-plan', 'limit-reached'].includes(reasons[0].code) || stuck === true;
}
