import { findAboveKept } from './cascade';
import { chooseRule } from './choose-rule';
import { judge } from './judge';
import { Relations } from './relations';
import type { Item, Snapshot } from './snapshot';
import { isRemoved, type Verdict } from './verdict';

/** The verdict that a planned object gets now. None if no rule selects it any more. */
export type Rehearing = (planned: Verdict) => Verdict | undefined;

/**
 * Judges planned objects again on a newer snapshot, each as its turn comes. By then its prerequisites have had
 * theirs: those that were removed count as going, and nothing else does.
 */
export function rehearingOf(snapshot: Snapshot, plan: readonly Verdict[]): Rehearing {
  const present = new Map(snapshot.items.map((item) => [item.uid, item]));
  const changed = new Map<Item, Item>();
  const vanishedJobs: Item[] = [];
  for (const { item, action } of plan) {
    const current = present.get(item.uid);
    if (current && current !== item) changed.set(item, current);
    // A Job that this run has deleted still accounts for its volume and its pods.
    if (!current && item.job && action === 'delete') vanishedJobs.push(item);
  }
  const relations = new Relations({ ...snapshot, items: snapshot.items.concat(vanishedJobs) });
  const aboveKept = findAboveKept(relations);

  return (planned) => {
    const item = changed.get(planned.item) ?? planned.item;
    const choice = chooseRule(item, relations);
    const removed = new Map(planned.after.filter(isRemoved).map((earlier) => [earlier.item.uid, earlier]));
    return (
      choice &&
      judge(item, choice, {
        relations,
        aboveKept,
        deletionOf: ({ uid }) => removed.get(uid),
      })
    );
  };
}
