import { isCustom } from '../kube/kinds';
import { type Decision, isStep, type Plan, type ReasonCode, type ReviewedPlan } from '../model/decision';
import { resourceOf } from '../model/resources';
import { hasGrace } from '../model/rule';
import type { Selection } from '../model/select';
import { type ObjectFacts, PAUSE, type Planning, type Snapshot } from '../model/snapshot';
import { otherOwnersToLookUp, withCascades } from './cascade';
import { evaluateAll } from './evaluate-all';
import { mayUnmark, withGrace } from './grace';
import { type Cap, type Draft, whyTooLarge, withinCap, withinReviewed } from './limits';
import { mayHoldBackOwners, readLinks } from './links';
import { inOrder } from './order';
import { findRecent } from './recent';
import { Relations } from './relations';
import { findSlowGroups } from './slow-groups';

export interface PlanOptions {
  /** The time that the marks of this run carry. Without it, that of the snapshot. */
  readonly markTime?: number;
  /** From `--only`. */
  readonly reviewed?: ReviewedPlan;
  readonly cap?: Cap;
  /** The most deletes that the plans may have together, before the cap. It does not apply to a reviewed plan. */
  readonly abortAbove?: number;
  /** For the check before a write. Such a plan does not search, and does not unmark. */
  readonly again?: {
    /** Every other object stays. */
    readonly isJudged: (object: ObjectFacts) => boolean;
    readonly deleted: ReadonlyMap<ObjectFacts, ReasonCode>;
  };
}

const isReferable = ({ kind }: ObjectFacts): boolean => resourceOf(kind).referable === true;

/** Whether a name in a string somewhere, or a keep label on a custom dependent, could change this decision. */
function needsSearch({ object, rule, action, takesAlong = [] }: Decision): boolean {
  if (action === 'keep' || rule.references === 'jobs') return false;
  return (
    isReferable(object) || takesAlong.some(isReferable) || (action === 'delete' && isCustom(object.kind))
  );
}

/** Only the search can tell whether a delete would reach an object through a custom owner that was not read. */
function mayCascadeUnseen({ decisions, relations }: Draft): boolean {
  const hasUnreadOwner = (object: ObjectFacts): boolean =>
    object.owners.some((owner) => isCustom(owner.kind) && relations.stateOf(owner)?.state !== 'gone') &&
    relations.ownersOf(object).length < object.owners.length &&
    (isReferable(object) || mayHoldBackOwners(object, relations));
  return (
    decisions.some(({ action, rule }) => action === 'delete' && rule.references !== 'jobs') &&
    relations.objects.some(hasUnreadOwner)
  );
}

/** Checks the objects with the guards. It asks for the owners that could change a decision, and for no others. */
function* withGuards(snapshot: Snapshot, selection: Selection, { again }: PlanOptions): Planning<Draft> {
  const relations = new Relations(snapshot, selection, again?.deleted);
  yield* relations.groups.find(relations.selection);
  yield* findRecent(relations);
  const judged = relations.objects.filter(
    (object) => relations.rulesOf(object).length > 0 && (again?.isJudged(object) ?? true),
  );
  for (;;) {
    const round = yield* evaluateAll(judged, relations);
    if (round.unreadOwners.length === 0) {
      yield [{ snapshot, owners: otherOwnersToLookUp(round.decisions, relations) }];
      return { relations, decisions: withCascades(round.decisions, relations) };
    }
    // Freed while the owners are read.
    round.decisions = [];
    yield [{ snapshot, owners: round.unreadOwners }];
  }
}

/** The same, with the search and the links if they could matter. */
function* withAllReads(snapshot: Snapshot, selection: Selection, options: PlanOptions): Planning<Draft> {
  for (;;) {
    let draft: Draft | undefined = yield* withGuards(snapshot, selection, options);
    const maySearch = !snapshot.search && !options.again;
    if (maySearch && (draft.decisions.some(needsSearch) || mayCascadeUnseen(draft))) {
      // Freed during the search.
      draft = undefined;
      yield [{ snapshot, search: true }];
    } else if (!(yield* readLinks(draft.decisions, draft.relations, !options.again))) return draft;
  }
}

/** Removes the grace mark of what is alive. An object that stays only because of a doubt keeps its mark. */
function* withUnmarks({ decisions, relations }: Draft): Planning<Decision[]> {
  const isMarked = (decision: Decision): boolean => mayUnmark(decision, relations);
  const hasDoubts = decisions.some(isMarked) && decisions.some(({ inDoubt }) => inDoubt);
  const objects = hasDoubts ? decisions.map(({ object }) => object) : [];
  const withoutDoubts = withCascades((yield* evaluateAll(objects, relations, true)).decisions, relations);
  const mayBeDead = new Set(withoutDoubts.filter(isStep).map(({ object }) => object));
  for (const { takesAlong = [] } of [...decisions, ...withoutDoubts])
    for (const each of takesAlong) mayBeDead.add(each);
  return decisions.map((decision) =>
    isMarked(decision) && !mayBeDead.has(decision.object) ? { ...decision, action: 'unmark' } : decision,
  );
}

function* planNamespace(snapshot: Snapshot, selection: Selection, options: PlanOptions): Planning<Draft> {
  const { markTime = snapshot.serverNow, reviewed, again } = options;
  const guarded = yield* withAllReads(snapshot, selection, options);
  const { relations } = guarded;
  let { decisions } = guarded;
  if (selection.rules.some(hasGrace))
    decisions = withGrace(again ? decisions : yield* withUnmarks(guarded), relations, markTime);
  const draft = { relations, decisions: inOrder(decisions) };
  return reviewed ? withinReviewed(draft, reviewed) : draft;
}

/** Takes each planning as far as its next read, so that the caller can make the reads of all at the same time. */
function* together<T>(plannings: readonly Planning<T>[]): Planning<T[]> {
  const results: T[] = [];
  const unfinished = new Map(plannings.entries());
  while (unfinished.size > 0) {
    const needs = [];
    for (const [index, planning] of unfinished) {
      let next = planning.next();
      for (; next.value === PAUSE; next = planning.next()) yield PAUSE;
      if (next.done) {
        results[index] = next.value;
        unfinished.delete(index);
      } else needs.push(...next.value);
    }
    yield needs;
  }
  return results;
}

/**
 * The one decision: for `run`, for the check before a write, for `explain`, `--from` and `scan`. It gives a plan for
 * each snapshot. Only `cap` and `abortAbove` join them, so a caller without these can plan each namespace by itself.
 */
export function* plan(
  snapshots: readonly Snapshot[],
  selection: Selection,
  options: PlanOptions = {},
): Planning<Plan[]> {
  const errors = yield* findSlowGroups(snapshots, selection);
  const toPlan = snapshots.map((each) => (errors.has(each.namespace) ? { ...each, objects: [] } : each));
  const drafts = yield* together(toPlan.map((snapshot) => planNamespace(snapshot, selection, options)));
  const { cap, abortAbove, reviewed } = options;
  const aborted = abortAbove === undefined || reviewed ? undefined : whyTooLarge(drafts, abortAbove);
  // An aborted plan stays whole, so that all of it can be reviewed.
  return (cap && !aborted ? withinCap(drafts, cap) : drafts).map(({ relations, decisions }) => ({
    snapshot: relations.snapshot,
    decisions,
    error: errors.get(relations.snapshot.namespace),
    aborted,
  }));
}
