import { type Decision, isStep, keptFor, perList, type Reasons, type ReviewedPlan } from '../model/decision';
import type { ObjectFacts } from '../model/snapshot';
import { countOf, formatCount } from '../util/text';
import { withCascades } from './cascade';
import type { Relations } from './relations';

/** The decisions of one namespace, in their order, while they can still change. */
export interface Draft {
  readonly relations: Relations;
  readonly decisions: readonly Decision[];
}

export interface Cap {
  readonly maxDeletes: number;
  /** A delete that the account may not make must not use up the cap. */
  readonly isSpentIn: (namespace: string) => boolean;
}

/** Keeps the objects of the steps that fail a test, and of those that depend on them. */
function keepUnless(draft: Draft, isAllowed: (step: Decision) => boolean, reasons: Reasons): Draft {
  const kept = new Set<ObjectFacts>();
  const dependsOnKept = perList((after) => after.some((each) => kept.has(each)));
  const decisions = draft.decisions.map((decision) => {
    if (!isStep(decision) || (isAllowed(decision) && !dependsOnKept(decision.after))) return decision;
    kept.add(decision.object);
    return keptFor(decision, reasons);
  });
  return { ...draft, decisions: withCascades(decisions, draft.relations) };
}

/** Leaves only the steps that the reviewed plan has too, with all but the pods of what they take along. */
export function withinReviewed(draft: Draft, reviewed: ReviewedPlan): Draft {
  const isReviewed = ({ object, action, takesAlong = [] }: Decision): boolean => {
    // An unmark only saves an object.
    if (action === 'unmark') return true;
    const entry = reviewed.get(object.uid);
    const listed = new Set(entry?.takesAlong);
    return (
      entry?.action === action && takesAlong.every(({ pod, uid }) => pod !== undefined || listed.has(uid))
    );
  };
  const message =
    'the reviewed plan lacks this step, a dependent that would be deleted with it, or a delete that must come first';
  return keepUnless(draft, isReviewed, [{ code: 'not-in-plan', message }]);
}

/** A prerequisite stands just before what needs it, and ranks as high. */
function rankedDeletes({ decisions }: Draft): { step: Decision; rank: number }[] {
  const ranked = [];
  let rank = -Infinity;
  for (const step of decisions.filter(({ action }) => action === 'delete').reverse()) {
    rank = Math.max(rank, step.idleSeconds);
    ranked.push({ step, rank });
  }
  return ranked.reverse();
}

/** Leaves at most so many deletes: the longest idle of all namespaces, each with its prerequisites. */
export function withinCap(drafts: readonly Draft[], { maxDeletes, isSpentIn }: Cap): Draft[] {
  const isCapped = ({ relations }: Draft): boolean => isSpentIn(relations.snapshot.namespace);
  const ranked = drafts
    .filter(isCapped)
    .flatMap(rankedDeletes)
    .sort((a, b) => b.rank - a.rank);
  const within = new Set(ranked.slice(0, maxDeletes).map(({ step }) => step));
  const isAllowed = (step: Decision): boolean => step.action !== 'delete' || within.has(step);
  const message = `the cap of ${formatCount(maxDeletes)} leaves it for the next run`;
  return drafts.map((draft) =>
    isCapped(draft) ? keepUnless(draft, isAllowed, [{ code: 'limit-reached', message }]) : draft,
  );
}

/** Nothing if the drafts have at most so many deletes together. */
export function whyTooLarge(drafts: readonly Draft[], most: number): string | undefined {
  const { length } = drafts.flatMap(({ decisions }) => decisions.filter(({ action }) => action === 'delete'));
  return length > most
    ? `the plan has ${countOf(length, 'delete')}, and --abort-above is ${formatCount(most)}, so nothing is deleted. Check the rules. If the plan is right, save it with --dry-run -o json > plan.json, and run with --only plan.json`
    : undefined;
}
