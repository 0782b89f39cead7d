import { checkFor } from '../../../src/act/check';
import { Progress } from '../../../src/decide/recheck';
import { FreshSnapshots } from '../../../src/read/fresh-snapshots';
import { completerOf, snapshotOf, sweep } from '../decide/sweep';

/**
 * Plans on `situation`, and gives the check before its writes once 15 s have passed and the objects are `later`.
 * `seen` has the other keys of the later situation, and `now` if the server's clock has moved.
 */
export async function checkAfter(situation, later, seen: any = {}) {
  const { plan, rules, selection, steps } = await sweep(situation);
  const read = snapshotOf(later, rules, selection);
  const snapshot = {
    ...read,
    now: seen.now ?? read.now,
    serverNow: seen.now ?? read.now,
    search: plan.snapshot.search,
    beganAt: 15_000,
    endedAt: 15_000,
  };
  const clock = () => 15_000;
  const fresh = new FreshSnapshots(async () => [{ ...snapshot }], clock, false);
  fresh.add(plan.snapshot);
  const [asked, searches] = [[], []];
  const complete = completerOf({ objects: later, ...seen }, selection, asked, searches);
  const progress = new Progress(plan, selection);
  const check = checkFor(progress, () => (seen.oneByOne ? [] : steps), { fresh, complete, clock });
  const cancellationOf = async (step) => (await check(step)).cancelled;
  return { steps, asked, searches, check: { record: progress.record.bind(progress), cancellationOf } };
}

/** `kept: in-use`, the note of a skipped step, or `allowed`. */
export const textOf = (outcome) =>
  outcome?.result === 'kept'
    ? `kept: ${outcome.decision.reasons.map(({ code }) => code).join(', ')}`
    : (outcome?.note ?? 'allowed');
