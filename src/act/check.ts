import type { Progress, SecondPlan } from '../decide/recheck';
import type { Step } from '../model/decision';
import { type Outcome, skipped } from '../model/operations';
import type { Snapshot } from '../model/snapshot';
import type { FreshSnapshots } from '../read/fresh-snapshots';
import type { Complete } from '../read/source';

/** More steps than are carried out while a snapshot is fresh. A plan for all of 100,000 would not fit in memory. */
const MOST_STEPS = 16_000;
/** If a snapshot is too old by the time that its plan is ready, the next plan is for fewer steps. */
const SHRINK_FACTOR = 16;
const MAX_ROUNDS = 3;
/** A check that has just ended counts whatever it took, so that a slow one cannot repeat for ever. */
const JUST_CHECKED_MS = 250;

/** Either the outcome of a step that must not go ahead, or how to tell whether the check still counts. */
export type Checked = { cancelled: Outcome } | { cancelled?: undefined; isStillChecked: () => boolean };

export interface CheckContext {
  readonly fresh: FreshSnapshots;
  readonly complete: Complete;
  readonly clock: () => number;
}

function needsFreshPods({ action, reasons }: Step): boolean {
  return action === 'delete' && reasons[0].code === 'never-started';
}

/** The check before each write in one namespace. `unfinished` gives the next steps that have no outcome yet. */
export function checkFor(
  progress: Progress,
  unfinished: (count: number) => Step[],
  { fresh, complete, clock }: CheckContext,
): (step: Step) => Promise<Checked> {
  const { namespace } = progress.first.snapshot;
  let latest: { snapshot: Snapshot; steps: Set<Step>; second: Promise<SecondPlan> } | undefined;
  let mostSteps = MOST_STEPS;
  /** The last snapshot on which a check has passed. */
  let used: Snapshot | undefined;

  const cancellationOf = async (step: Step, snapshot: Snapshot): Promise<Outcome | undefined> => {
    // The plan was made on that snapshot, and removing a mark is safe on any.
    if (snapshot === progress.first.snapshot || step.action === 'unmark') return undefined;
    if (latest?.snapshot !== snapshot || !latest.steps.has(step)) {
      // The last plan had too few steps for the time that its snapshot stays fresh.
      if (latest?.snapshot === snapshot) mostSteps = Math.min(mostSteps * 2, MOST_STEPS);
      const steps = [step, ...unfinished(mostSteps)];
      latest = { snapshot, steps: new Set(steps), second: complete(progress.planAgain(steps, snapshot)) };
    }
    return progress.cancellationOf(step, await latest.second);
  };

  return async (step) => {
    const unmet = progress.unmetPrerequisite(step);
    if (unmet) return { cancelled: unmet };
    const withPods = needsFreshPods(step);
    for (let round = 1; round <= MAX_ROUNDS; round++) {
      const snapshot = await fresh.current(namespace, withPods);
      if (!snapshot) return { cancelled: skipped('its namespace could not be read again') };
      const cancelled = await cancellationOf(step, snapshot);
      if (cancelled) return { cancelled };
      const checkedAt = clock();
      // In a very large namespace, any plan can take longer than a list of pods stays fresh.
      if (fresh.isFresh(snapshot, withPods && round < MAX_ROUNDS)) {
        used = snapshot;
        return {
          isStillChecked: () => clock() - checkedAt < JUST_CHECKED_MS || fresh.isFresh(snapshot, withPods),
        };
      }
      // Every snapshot gets too old in the end. Only one that was never used shows that planning is too slow.
      if (latest?.snapshot === snapshot && used !== snapshot)
        mostSteps = Math.ceil(latest.steps.size / SHRINK_FACTOR);
    }
    const error = `checking the namespace ${namespace} again takes too long: check the API server`;
    return { cancelled: skipped('it could not be checked again in time', error) };
  };
}
