import { formatCount } from '../util/phrases';
import {
  type Decision,
  isStep,
  keptFor,
  perList,
  type Plan,
  type Reasons,
  type ReviewedPlan,
} from '../model/decision';
import type { ObjectFacts } from '../model/snapshot';

/** Keeps the steps that fail a test, and those that depend on them. */
function keepUnless(plan: Plan, isAllowed: (step: Decision) => boolean, reasons: Reasons): Plan {
  const kept = new Set<ObjectFacts>();
  const dependsOnKept = perList((after) => after.some((each) => kept.has(each)));
  const decisions = plan.decisions.map((decision) => {
    if (!isStep(decision) || (isAllowed(decision) && !dependsOnKept(decision.after))) return decision;
    kept.add(decision.object);
    return keptFor(decision, reasons);
  });
  return { ...plan, decisions };
}

/** Leaves only the steps that the reviewed plan has too, with all but the pods of what they take along. */
export function withinReviewed(plan: Plan, reviewed: ReviewedPlan): Plan {
  const isReviewed = ({ object, action, takesAlong }: Decision): boolean => {
    const entry = reviewed.get(object.uid);
    const listed = takesAlong && new Set(entry?.takesAlong);
    return (
      entry?.action === action &&
      (takesAlong ?? []).every(({ pod, uid }) => pod !== undefined || listed?.has(uid))
    );
  };
  const message =
    'the reviewed plan does not have this step, all that it would take along, or a delete that must come first';
  return keepUnless(plan, isReviewed, [{ code: 'not-in-plan', message }]);
}

/** Leaves at most so many deletes: the longest idle of all namespaces, each with its prerequisites. */
export function withCap(plans: readonly Plan[], maxDeletes: number): Plan[] {
  const deletes = plans.flatMap(({ decisions }) => {
    // A prerequisite stands just before what needs it, and ranks as high.
    let rank = -Infinity;
    return decisions
      .filter(({ action }) => action === 'delete')
      .reverse()
      .map((step) => ({ step, rank: (rank = Math.max(rank, step.idleSeconds)) }))
      .reverse();
  });
  const within = new Set(
    deletes
      .sort((a, b) => b.rank - a.rank)
      .slice(0, maxDeletes)
      .map(({ step }) => step),
  );
  const message = `the cap of ${formatCount(maxDeletes)} leaves it for the next run`;
  const reasons: Reasons = [{ code: 'limit-reached', message }];
  return plans.map((plan) =>
    keepUnless(plan, (step) => step.action !== 'delete' || within.has(step), reasons),
  );
}
