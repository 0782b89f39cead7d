import type { Scope } from '../config/scope';
import { type Decision, isStep, type Plan, type Reason, type ReviewedPlan } from '../model/decision';
import { type Outcome, type Result, skipped } from '../model/operations';
import type { Rule } from '../model/rule';
import type { ObjectFacts } from '../model/snapshot';
import type { Origin } from '../read/source';
import { indexBy } from '../util/index-by';
import type { Problems } from '../util/problems';
import { labelOf, LAST_TIME, someOf } from '../util/text';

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
  /** Empty for `explain`. */
  runId: string;
  clusterName?: string;
  /** In seconds, on the local clock. */
  startedAt: number;
  readonly problems: Problems;
  origin?: Origin;
  scope?: Scope;
  rules: readonly Rule[];
  /** How many objects were read. Undefined until some namespace has been read in full. */
  read?: number;
  reviewed?: ReviewedPlan;
  plans: readonly Plan[];
  readonly outcomes: Map<Decision, Outcome>;
  /** What has lost all its owners by the deletes of a real run. */
  readonly collected: Set<ObjectFacts>;
  /** Derived from the plans and the outcomes by `conclude`. */
  entries: readonly Entry[];
}

const PLANNED = { result: 'planned', note: undefined } as const;
const ABORTED = skipped('--abort-above stopped the run');
const STOPPED = skipped('the run was stopped');

export function emptyReport(problems: Problems, dryRun: boolean, startedAt = Date.now() / 1000): Report {
  return {
    dryRun,
    runId: '',
    startedAt,
    problems,
    rules: [],
    plans: [],
    outcomes: new Map(),
    collected: new Set(),
    entries: [],
  };
}

/** Whether a step was taken, or would be. */
export function isTaken(result: Result | undefined): boolean {
  return result === 'planned' || result === 'done';
}

export function entryOf(decision: Decision, { outcomes, collected, dryRun }: Report): Entry {
  if (!isStep(decision)) return decision;
  const outcome = dryRun ? PLANNED : (outcomes.get(decision) ?? STOPPED);
  if (outcome.result === 'kept') return outcome.decision;
  const { result, note } = outcome;
  if (decision.action !== 'delete') return { ...decision, result, note };
  // Deletes have no other fields, and there may be 70,000 of them.
  const { object, rule, action, reasons, idleSeconds, after } = decision;
  const listed = dryRun ? decision.takesAlong : decision.takesAlong?.filter((each) => collected.has(each));
  const takesAlong = isTaken(result) && listed?.length ? listed : undefined;
  return { object, rule, action, reasons, idleSeconds, after, takesAlong, result, note };
}

/** What `act` is given of a plan. The other steps of an aborted one get their outcome here. */
export function permittedPart(plan: Plan, { outcomes }: Report): Plan {
  if (!plan.aborted) return plan;
  for (const step of plan.decisions.filter(isStep)) if (step.action !== 'unmark') outcomes.set(step, ABORTED);
  return { ...plan, decisions: plan.decisions.filter(({ action }) => action === 'unmark') };
}

export function describeOwners({ owners }: Pick<ObjectFacts, 'owners'>): string {
  return `it is deleted with its owner ${someOf(owners.map(labelOf))}`;
}

export function entriesOf({ decisions }: Plan, report: Report): Entry[] {
  const entries = decisions.map((decision) => entryOf(decision, report));
  const taken = new Set(entries.flatMap(({ takesAlong = [] }) => takesAlong.map(({ uid }) => uid)));
  return entries.map((entry) =>
    entry.action === 'keep' && taken.has(entry.object.uid)
      ? { ...entry, isDeletedWithOwner: true, note: describeOwners(entry.object) }
      : entry,
  );
}

export interface Count {
  kind: string;
  action: Entry['action'];
  result: Result | undefined;
  /** The first of each object's reasons, so that the counts add up. */
  reason: Reason['code'];
  count: number;
}

/** What the entries under one count share. It sorts those acted on first. */
export function resultKeyOf({ object, action, result, reasons }: Entry): string {
  return `${Number(action === 'keep')} ${action} ${result ?? ''} ${object.kind.name} ${reasons[0].code}`;
}

export function groupedByResult(entries: readonly Entry[]): { count: Count; members: Entry[] }[] {
  const groups = indexBy(entries, (entry) => [resultKeyOf(entry)]);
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
  return action === 'mark' ? isTaken(result) : reasons[0].code === 'in-grace';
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
