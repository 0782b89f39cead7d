import { labelOf } from '../util/phrases';
import { type Decision, isStep, type Plan, type ReasonCode, type Step } from '../model/decision';
import { Deletions } from './deletions';
import { evaluate } from './evaluate';
import { prepare, type Reader } from './prepare';
import { isData } from '../model/resources';
import type { ObjectFacts, Owner, Snapshot } from '../model/snapshot';
import { otherOwnersToLookUp, withCascades } from './takes-along';

export type Rechecked =
  | { status: 'allowed' }
  | { status: 'needs-owners'; owners: Owner[] }
  | { status: 'kept'; decision: Decision }
  | { status: 'skipped'; why: string };

export type Recheck = (step: Step) => Rechecked;

/** A mark says what would be deleted if every grace period were over. */
function plannedDeletions({ decisions }: Plan): Deletions {
  const codes = new Map<string, ReasonCode | undefined>();
  for (const { object, action, reasons, deleteCode } of decisions)
    codes.set(object.uid, action === 'delete' ? reasons[0].code : deleteCode);
  return new Deletions(({ uid }) => codes.get(uid));
}

/**
 * Evaluates planned steps again on a newer snapshot, each just before its write. That can cancel a step, and never
 * adds one. `deleted` has only the deletes that have happened.
 */
export async function recheckOn(
  snapshot: Snapshot,
  plan: Plan,
  deleted: ReadonlyMap<string, ReasonCode>,
  reader: Reader,
): Promise<Recheck> {
  const steps = plan.decisions.filter(isStep);
  const present = new Map<string, ObjectFacts>();
  for (const object of snapshot.objects) present.set(object.uid, object);
  const changed = new Map<ObjectFacts, ObjectFacts>();
  const gone: ObjectFacts[] = [];
  for (const { object, action } of steps) {
    const current = present.get(object.uid);
    if (current && current !== object) changed.set(object, current);
    // A Job that this run has deleted still accounts for its volume, and an owner for what it takes along.
    if (!current && action === 'delete' && !isData(object)) gone.push(object);
  }
  present.clear();
  const relations = await prepare({ ...snapshot, objects: snapshot.objects.concat(gone) }, reader);
  await reader.lookUpOwners(otherOwnersToLookUp(steps, relations), snapshot);
  const unplanned = new Map<Decision, ObjectFacts>();
  withCascades(steps, relations).forEach(({ takesAlong }, index) => {
    const step = steps[index];
    const planned = takesAlong && new Set(step?.takesAlong?.map(({ uid }) => uid));
    const added = takesAlong?.find(({ pod, uid }) => !pod && !planned?.has(uid));
    if (step && added) unplanned.set(step, added);
  });
  const actual = new Deletions(({ uid }) => deleted.get(uid));
  let planned: Deletions | undefined;

  return (step) => {
    const isMark = step.action === 'mark';
    const deletions = isMark ? (planned ??= plannedDeletions(plan)) : actual;
    const evaluation = evaluate(changed.get(step.object) ?? step.object, { relations, deletions });
    if (evaluation.status === 'not-selected') return { status: 'skipped', why: 'no rule selects it now' };
    if (evaluation.status === 'needs-owners') return evaluation;
    const { decision } = evaluation;
    if (decision.action === 'keep') return { status: 'kept', decision };
    if (decision.rule !== step.rule || decision.action !== (isMark ? 'delete' : step.action))
      return { status: 'skipped', why: `the rule ${decision.rule.name} now decides otherwise` };
    const added = unplanned.get(step);
    return added ? { status: 'skipped', why: `it now also owns ${labelOf(added)}` } : { status: 'allowed' };
  };
}
