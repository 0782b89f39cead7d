import { type Decision, isStep, perList } from '../model/decision';

/** An unmark saves an object, so it comes first. A report changes nothing, so it comes last. */
const ORDER: Record<Decision['action'], number> = {
  unmark: 0,
  delete: 1,
  mark: 2,
  nudge: 3,
  report: 4,
  keep: 5,
};

/** By action, and longest idle first, but each step after its prerequisites. */
export function inOrder(decisions: readonly Decision[]): Decision[] {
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
