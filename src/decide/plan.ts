import { isCustom } from '../kube/kinds';
import { type Decision, isStep, perList, type Plan, type Reasons } from '../model/decision';
import { Deletions } from './deletions';
import { evaluate } from './evaluate';
import { mayUnmark, withGrace } from './grace';
import { prepare, type Reader } from './prepare';
import type { Relations } from './relations';
import { resourceOf } from '../model/resources';
import { isActivePod, type ObjectFacts, type Owner, type Snapshot } from '../model/snapshot';
import { otherOwnersToLookUp, withCascades } from './takes-along';

/** An unmark saves an object, so it comes first. A report changes nothing, so it comes last. */
const ORDER: Record<Decision['action'], number> = {
  unmark: 0,
  delete: 1,
  mark: 2,
  nudge: 3,
  report: 4,
  keep: 5,
};

/** Makes decisions share equal reasons, and the members of a group their prerequisites, since there may be 70,000. */
function sharing(): (decision: Decision) => Decision {
  const known = new Map<string, Reasons>();
  let last: Decision['after'] = [];
  return (decision) => {
    const { after } = decision;
    const key = decision.reasons.map(({ code, message }) => code + message).join();
    const reasons = known.get(key) ?? decision.reasons;
    known.set(key, reasons);
    if (after !== last && (after.length !== last.length || after.some((each, index) => each !== last[index])))
      last = after;
    return Object.assign(decision, { reasons, after: last });
  };
}

/**
 * It starts from "nothing is deleted", and evaluates an object again whenever one that kept it is found to be
 * deleted. So every delete depends on earlier ones only, and objects that keep each other in a circle all stay.
 */
async function evaluateAll(
  relations: Relations,
  { forEach }: Reader,
  ignoreDoubts = false,
): Promise<{ decisions: Decision[]; owners: Owner[] }> {
  const decisions = new Map<ObjectFacts, Decision>();
  const waitingFor = new Map<ObjectFacts, ObjectFacts[]>();
  const queue = relations.objects.filter(({ rules }) => rules.length > 0);
  const queuedAgain = new Set<ObjectFacts>();
  const owners: Owner[] = [];
  const share = sharing();
  let current: ObjectFacts;
  const deletions = new Deletions((other) => {
    const decision = decisions.get(other);
    if (decision?.action === 'delete') return decision.reasons[0].code;
    if (other.rules.length > 0 && !waitingFor.get(other)?.push(current)) waitingFor.set(other, [current]);
    return undefined;
  });
  const context = { relations, deletions, ignoreDoubts };

  await forEach(queue, (object) => {
    queuedAgain.delete((current = object));
    if ((decisions.get(object)?.action ?? 'keep') !== 'keep') return;
    const evaluation = evaluate(object, context);
    if (evaluation.status === 'not-selected') return;
    // Going on with the assumption finds the owners of a whole chain in one round.
    if (evaluation.status === 'needs-owners') for (const owner of evaluation.owners) owners.push(owner);
    const decision = share(evaluation.status === 'decided' ? evaluation.decision : evaluation.assumed);
    decisions.set(object, decision);
    for (const waiting of decision.action === 'delete' ? (waitingFor.get(object) ?? []) : []) {
      if (!queuedAgain.has(waiting)) queue.push(waiting);
      queuedAgain.add(waiting);
    }
  });
  return { decisions: [...decisions.values()], owners };
}

/** Looks up the owners that could change a decision, and no others. */
async function decideAll(relations: Relations, reader: Reader): Promise<Decision[]> {
  for (;;) {
    const round = await evaluateAll(relations, reader);
    if (round.owners.length === 0) {
      await reader.lookUpOwners(otherOwnersToLookUp(round.decisions, relations), relations.snapshot);
      return withCascades(round.decisions, relations);
    }
    round.decisions = [];
    await reader.lookUpOwners(round.owners, relations.snapshot);
  }
}

const isReferable = ({ kind }: ObjectFacts): boolean => resourceOf(kind).referable === true;

/** Whether a name in a string somewhere could change this decision. */
export function needsSearch({ object, rule, action, takesAlong = [] }: Decision): boolean {
  return (
    action !== 'keep' && rule.references !== 'jobs' && (isReferable(object) || takesAlong.some(isReferable))
  );
}

/** Only the search can tell whether a delete would reach an object through a custom owner that was not read. */
function mayCascadeUnseen(decisions: readonly Decision[], relations: Relations): boolean {
  const hasUnreadOwner = (object: ObjectFacts): boolean =>
    (isReferable(object) || isActivePod(object)) &&
    object.owners.some((owner) => isCustom(owner.kind) && relations.stateOf(owner)?.state !== 'gone') &&
    relations.ownersOf(object).length < object.owners.length;
  return (
    decisions.some(({ action, rule }) => action === 'delete' && rule.references !== 'jobs') &&
    relations.objects.some(hasUnreadOwner)
  );
}

/** By action, and longest idle first, but each step after its prerequisites. */
function inOrder(decisions: readonly Decision[]): Decision[] {
  const steps = decisions.filter(isStep);
  const required = new Set([...new Set(steps.map(({ after }) => after))].flat());
  const stepOf = new Map(
    steps.filter(({ object }) => required.has(object)).map((step) => [step.object, step]),
  );
  const ordered = new Set<Decision>();
  // Each list is emptied as its steps are put on the stack.
  const unvisited = perList((after) => after.flatMap((object) => stepOf.get(object) ?? []));
  const stack = steps.sort((a, b) => b.idleSeconds - a.idleSeconds).reverse();
  // Not recursive, since a chain of owners may be thousands long.
  for (let next = stack.at(-1); next; next = stack.at(-1)) {
    const before = unvisited(next.after)
      .splice(0)
      .filter((step) => !ordered.has(step));
    for (const step of before.sort((a, b) => a.idleSeconds - b.idleSeconds)) stack.push(step);
    if (before.length > 0) continue;
    ordered.add(next);
    stack.pop();
  }
  return [...ordered, ...decisions.filter((each) => !isStep(each))].sort(
    (a, b) => ORDER[a.action] - ORDER[b.action],
  );
}

async function applyGrace(
  decisions: Decision[],
  relations: Relations,
  reader: Reader,
  markTime: number,
): Promise<Decision[]> {
  if (!decisions.some(({ object }) => object.rules.some(({ grace }) => grace !== undefined)))
    return decisions;
  // An object that stays only because something could not be read or evaluated keeps its mark.
  const hasDoubts = decisions.some(mayUnmark) && decisions.some(({ inDoubt }) => inDoubt);
  const withoutDoubts = hasDoubts ? (await evaluateAll(relations, reader, true)).decisions : [];
  const mayBeDead = new Set(withoutDoubts.filter(isStep).map(({ object }) => object));
  return withCascades(
    withGrace(decisions, relations, markTime, (object) => !mayBeDead.has(object)),
    relations,
  );
}

/** Decides for one namespace. `markTime` is the time that the marks of this run carry. */
export async function makePlan(snapshot: Snapshot, reader: Reader, markTime = snapshot.now): Promise<Plan> {
  const relations = await prepare(snapshot, reader);
  const decisions = await decideAll(relations, reader);
  if (snapshot.search || !(decisions.some(needsSearch) || mayCascadeUnseen(decisions, relations)))
    return { snapshot, decisions: inOrder(await applyGrace(decisions, relations, reader, markTime)) };
  // Not awaited, so that the first decisions are freed during the search.
  return reader.search(snapshot).then((search) => makePlan({ ...snapshot, search }, reader, markTime));
}
