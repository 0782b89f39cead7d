import { type Decision, isStep, type Reasons } from '../model/decision';
import { type ObjectFacts, type Owner, PAUSE, type Planning } from '../model/snapshot';
import { addTo, getOrAdd } from '../util/index-by';
import { Deletions } from './deletions';
import { evaluate } from './evaluate';
import type { Relations } from './relations';

/** Reasons that name an owner all differ, and remembering them would only cost memory. */
const MOST_SHARED = 4096;

/** Makes decisions share equal reasons, and the members of a group their prerequisites, since there may be 70,000. */
function sharing(): (decision: Decision) => Decision {
  const known = new Map<string, Reasons>();
  let last: Decision['after'] = [];
  return (decision) => {
    const { after } = decision;
    const key = decision.reasons.map(({ code, message }) => code + message).join();
    if (known.size >= MOST_SHARED) known.clear();
    const reasons = getOrAdd(known, key, () => decision.reasons);
    if (after !== last && (after.length !== last.length || after.some((each, index) => each !== last[index])))
      last = after;
    return Object.assign(decision, { reasons, after: last });
  };
}

/**
 * It starts from "nothing is deleted", and evaluates an object again whenever one that kept it is found to be
 * deleted. So every delete depends on earlier ones only, and objects that keep each other in a circle all stay.
 */
export function* evaluateAll(
  objects: readonly ObjectFacts[],
  relations: Relations,
  ignoreDoubts = false,
): Planning<{ decisions: Decision[]; unreadOwners: Owner[] }> {
  const decisions = new Map<ObjectFacts, Decision>();
  const waitingFor = new Map<ObjectFacts, ObjectFacts[]>();
  const queue = [...objects];
  const queuedAgain = new Set<ObjectFacts>();
  const unreadOwners: Owner[] = [];
  const share = sharing();
  const deletions = new Deletions((other) => {
    const decision = decisions.get(other);
    return decision?.action === 'delete' ? decision.reasons[0].code : relations.deleted.get(other);
  });
  const queueAgain = (object: ObjectFacts): void => {
    const earlier = decisions.get(object);
    if (queuedAgain.has(object) || (earlier && isStep(earlier))) return;
    queue.push(object);
    queuedAgain.add(object);
  };

  for (const object of queue) {
    yield PAUSE;
    queuedAgain.delete(object);
    const evaluation = evaluate(object, { relations, deletions, ignoreDoubts });
    if (!evaluation) continue;
    // Going on as if the unread owners were gone finds those of a whole chain in one round.
    for (const owner of evaluation.unreadOwners) unreadOwners.push(owner);
    for (const other of evaluation.remaining)
      if (relations.rulesOf(other).length > 0) addTo(waitingFor, other, object);
    decisions.set(object, share(evaluation.decision));
    if (evaluation.decision.action === 'delete') waitingFor.get(object)?.forEach(queueAgain);
  }
  return { decisions: [...decisions.values()], unreadOwners };
}
