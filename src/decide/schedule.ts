import { formatCount, labelOf, someOf } from '../text/phrases';
import { type Reasons, type Verdict, withhold } from './verdict';

/** Longest idle first, but each verdict after those that it counts on. */
function inOrder(verdicts: readonly Verdict[]): Set<Verdict> {
  const ordered = new Set<Verdict>();
  const stack = verdicts
    .filter(({ action }) => action !== 'keep')
    .sort((a, b) => b.idleSeconds - a.idleSeconds)
    .reverse();
  // Not recursive, since a chain of owners may be thousands long.
  for (let next = stack.at(-1); next; next = stack.at(-1)) {
    const before = ordered.has(next) ? [] : next.after.filter((verdict) => !ordered.has(verdict));
    for (const verdict of before.sort((a, b) => a.idleSeconds - b.idleSeconds)) stack.push(verdict);
    if (before.length > 0) continue;
    ordered.add(next);
    stack.pop();
  }
  return ordered;
}

/** A verdict of "keep" must not mislead where the garbage collector will take the object all the same. */
function noteCascades(verdicts: readonly Verdict[], steps: readonly Verdict[]): void {
  const owned = verdicts.filter(({ action, item }) => action === 'keep' && item.owners.length > 0);
  if (owned.length === 0) return;
  const deleted = new Set(steps.filter(({ action }) => action === 'delete').map(({ item }) => item.uid));
  for (const verdict of owned) {
    const { owners } = verdict.item;
    if (owners.every(({ uid }) => deleted.has(uid)))
      verdict.note = `it goes with its owner ${someOf(owners.map(labelOf))}`;
  }
}

/** The verdicts to act on, in order. Deletes beyond the cap, and what counts on them, become keeps. */
export function schedule(verdicts: readonly Verdict[], maxDeletes = Infinity): Verdict[] {
  const overCap: Reasons = [
    { code: 'limit-reached', message: `the cap of ${formatCount(maxDeletes)} leaves it for the next run` },
  ];
  const steps: Verdict[] = [];
  let deletes = 0;
  for (const verdict of inOrder(verdicts)) {
    const isOverCap = verdict.action === 'delete' && ++deletes > maxDeletes;
    if (isOverCap || verdict.after.some(({ action }) => action === 'keep')) withhold(verdict, overCap);
    else steps.push(verdict);
  }
  noteCascades(verdicts, steps);
  return steps;
}
