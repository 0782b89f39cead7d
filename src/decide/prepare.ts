import { readsOwners, type Rule } from '../model/rule';
import { findOwnersOfKept } from './owns-kept';
import { newestOf, seriesOf } from './recent';
import { Relations } from './relations';
import type { ObjectFacts, Owner, Search, Snapshot } from '../model/snapshot';

/** What deciding needs from outside, since it does no I/O of its own. */
export interface Reader {
  /** Adds the states of these owners to the snapshot. */
  readonly lookUpOwners: (owners: readonly Owner[], snapshot: Snapshot) => Promise<void>;
  readonly search: (snapshot: Snapshot) => Promise<Search>;
  /**
   * A loop that can be stopped, for whatever runs the user's expressions. The list may grow meanwhile, and a call
   * that was cut off is made again.
   */
  readonly forEach: (objects: readonly ObjectFacts[], visit: (object: ObjectFacts) => void) => Promise<void>;
}

async function findRecent(relations: Relations, { lookUpOwners, forEach }: Reader): Promise<void> {
  const counted = relations.objects.filter(({ rules }) => rules.some(({ keepLast }) => keepLast));
  const owners = counted.filter(({ rules }) => rules.some(readsOwners)).flatMap((object) => object.owners);
  await lookUpOwners(
    owners.filter((owner) => !relations.stateOf(owner)),
    relations.snapshot,
  );
  const byRule = new Map<Rule, Map<string, Set<ObjectFacts>>>();
  await forEach(counted, (object) => {
    const series = seriesOf(object, relations);
    if (!series) return;
    const byKey = byRule.get(series.rule) ?? new Map<string, Set<ObjectFacts>>();
    byRule.set(
      series.rule,
      byKey.set(series.key, (byKey.get(series.key) ?? new Set<ObjectFacts>()).add(object)),
    );
  });
  for (const [{ keepLast = 0 }, byKey] of byRule)
    for (const series of byKey.values())
      for (const object of newestOf(series, keepLast)) relations.recent.add(object);
}

/** Works out all that depends on a whole snapshot, so that evaluating one object is quick. */
export async function prepare(snapshot: Snapshot, reader: Reader): Promise<Relations> {
  const relations = new Relations(snapshot);
  const rules = new Set<Rule>();
  for (const object of relations.objects) for (const rule of object.rules) rules.add(rule);
  for (const { group } of rules) {
    if (group)
      await reader.forEach(relations.objects, (object) => {
        relations.groups.add(object, group);
      });
  }
  if ([...rules].some(({ keepLast }) => keepLast)) await findRecent(relations, reader);
  relations.derived(findOwnersOfKept);
  return relations;
}
