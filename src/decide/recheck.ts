import {
  type Decision,
  isStep,
  NO_OBJECTS,
  perList,
  type Plan,
  type ReasonCode,
  type Step,
} from '../model/decision';
import { type Outcome, skipped } from '../model/operations';
import { isData } from '../model/resources';
import type { Selection } from '../model/select';
import type { ObjectFacts, Planning, Snapshot } from '../model/snapshot';
import { labelOf } from '../util/phrases';
import { type Cascade, plannedCascade } from './cascade';
import { plan } from './plan';

/** A plan on a fresh snapshot, for some steps of a run. */
export interface SecondPlan {
  /** By UID. An object has no decision if no rule selects it now, and is not here if it is gone. */
  readonly decisions: ReadonlyMap<string, Decision | undefined>;
  readonly error?: string;
}

/** What has come of one plan so far, and whether its next steps may still go ahead. It does no I/O. */
export class Progress {
  /** Why each object was deleted, by UID, once the run has seen it leave the cluster. */
  readonly #deleted = new Map<string, ReasonCode>();
  readonly #cascade: Cascade;
  readonly #firstRemaining = perList((after) => after.find(({ uid }) => !this.#deleted.has(uid)));

  constructor(
    readonly first: Plan,
    private readonly selection: Selection,
  ) {
    this.#cascade = plannedCascade(first);
  }

  /** Gives the objects that have lost their last owner by this step. */
  record({ action, object, reasons }: Step, outcome: Outcome): readonly ObjectFacts[] {
    if (action !== 'delete' || (outcome.result !== 'done' && outcome.result !== 'gone')) return NO_OBJECTS;
    if (!outcome.held) this.#deleted.set(object.uid, reasons[0].code);
    return this.#cascade.delete(object);
  }

  /** Cancels a decision that needs a delete which has not happened. Ask only when those deletes have had their turn. */
  unmetPrerequisite({ after }: Decision): Outcome | undefined {
    const remaining = this.#firstRemaining(after);
    return remaining && skipped(`${labelOf(remaining)} had to be deleted first, and is still there`);
  }

  /** Plans these steps again. Every object that they do not depend on stays, a new one too. */
  *planAgain(steps: readonly Step[], fresh: Snapshot): Planning<SecondPlan> {
    const judged = this.#withRelated(steps);
    const decisions = new Map<string, Decision | undefined>();
    const deleted = new Map<ObjectFacts, ReasonCode>();
    // A Job that this run has deleted still accounts for its volume, and an owner for what it takes along.
    const absent = new Map(
      this.first.decisions
        .filter(({ action, object }) => action === 'delete' && !isData(object))
        .map((step) => [step.object.uid, step]),
    );
    for (const object of fresh.objects) {
      const reason = this.#deleted.get(object.uid);
      if (reason) deleted.set(object, reason);
      else if (judged.has(object.uid)) decisions.set(object.uid, undefined);
      absent.delete(object.uid);
    }
    for (const { object, reasons } of absent.values()) deleted.set(object, reasons[0].code);
    const snapshot = {
      ...fresh,
      objects: fresh.objects.concat([...absent.values()].map(({ object }) => object)),
    };
    const again = { isJudged: ({ uid }: ObjectFacts) => decisions.has(uid), deleted };
    const [second] = yield* plan([snapshot], this.selection, { again });
    for (const decision of second?.decisions ?? []) decisions.set(decision.object.uid, decision);
    return { decisions, error: second?.error };
  }

  /** Why a step must not go ahead, by a second plan that has judged it. That plan can cancel a step, and never adds one. */
  cancellationOf(step: Step, { decisions, error }: SecondPlan): Outcome | undefined {
    if (error) return skipped('its namespace could not be planned again', error);
    // The server is left to say that it is gone. The write's preconditions keep it from any other object.
    if (!decisions.has(step.object.uid)) return undefined;
    const decision = decisions.get(step.object.uid);
    if (!decision) return skipped('no rule selects it now');
    if (!isStep(decision)) return { result: 'kept', decision };
    if (decision.rule !== step.rule) return skipped(`the rule ${decision.rule.name} now decides on it`);
    if (decision.action !== step.action) return skipped(`its rule would now ${decision.action} it`);
    const added = this.#firstUnplanned(decision.takesAlong ?? NO_OBJECTS, step);
    return added ? skipped(`it now also owns ${labelOf(added)}`) : this.unmetPrerequisite(decision);
  }

  #firstUnplanned(takesAlong: readonly ObjectFacts[], step: Step): ObjectFacts | undefined {
    // The first plan lists the dependents of a chain of deletes only under its first delete.
    const planned = new Set(step.takesAlong?.map(({ uid }) => uid));
    const isCollected = this.#cascade.collected.has(step.object);
    return isCollected ? undefined : takesAlong.find(({ pod, uid }) => !pod && !planned.has(uid));
  }

  /** The UIDs of the steps, of what they wait for, and of what they take along. */
  #withRelated(steps: readonly Step[]): Set<string> {
    const listsOf = ({ after, waitsWith, takesAlong }: Decision): (readonly ObjectFacts[])[] =>
      [after, waitsWith, takesAlong].filter((list) => list !== undefined).filter(({ length }) => length > 0);
    const related = new Map<ObjectFacts, Decision>();
    for (const decision of this.first.decisions)
      if (decision.after.length > 0 || decision.waitsWith || decision.takesAlong)
        related.set(decision.object, decision);
    const uids = new Set<string>();
    // Thousands of decisions may share a long list.
    const lists = new Set<readonly ObjectFacts[]>([steps.map(({ object }) => object)]);
    for (const list of lists) {
      for (const object of list) {
        const decision = related.get(object);
        uids.add(object.uid);
        if (decision) for (const more of listsOf(decision)) lists.add(more);
      }
    }
    return uids;
  }
}
