import { findAboveKept } from './cascade';
import { type Choice, chooseRule } from './choose-rule';
import { isAllowedOwner } from './guards';
import { judge } from './judge';
import { isJobAccessory, Relations } from './relations';
import type { Item, Owner, Snapshot } from './snapshot';
import type { Reasons, Verdict } from './verdict';

export interface Decision {
  /** One for each selected object. */
  verdicts: Verdict[];
  /** Owners that were taken to be gone, and could change a verdict. Look them up and decide again. */
  unasked: Owner[];
}

/** Jobs come first and what serves them last, so that few objects need a second hearing. */
function inHearingOrder(a: Item, b: Item): number {
  const rankOf = (item: Item): number => (item.job ? 0 : isJobAccessory(item) ? 2 : 1);
  const compare = (x: string, y: string): number => Number(x > y) - Number(x < y);
  return (
    rankOf(a) - rankOf(b) ||
    compare(a.kind.name, b.kind.name) ||
    compare(a.name, b.name) ||
    compare(a.uid, b.uid)
  );
}

/** Makes verdicts share equal reasons, and the members of a group their prerequisites, since there may be 70,000. */
function sharing(): (verdict: Verdict) => Verdict {
  const known = new Map<string, Reasons>();
  let lastAfter: Verdict['after'] = [];
  return (verdict) => {
    const { reasons, after } = verdict;
    const key = reasons.map(({ code, message }) => code + message).join();
    verdict.reasons = known.get(key) ?? reasons;
    known.set(key, verdict.reasons);
    const sameAsLast =
      after.length === lastAfter.length && after.every((each, index) => each === lastAfter[index]);
    verdict.after = lastAfter = sameAsLast ? lastAfter : after;
    return verdict;
  };
}

function unaskedOwners(
  { item, rule, action }: Verdict,
  { provisional }: Choice,
  relations: Relations,
): Owner[] {
  const laterRuleMayAct = provisional && item.rules.at(-1) !== rule;
  if (action === 'keep' && !laterRuleMayAct) return [];
  return item.owners.filter(
    (owner) => !relations.stateOf(owner) && (provisional ?? !isAllowedOwner(owner, rule)),
  );
}

/**
 * The verdict on every selected object of one namespace.
 *
 * It starts from "nothing goes" and hears an object again whenever one that kept it is found to go. So every
 * delete rests on earlier ones only, and objects that keep each other in a circle all stay.
 */
export function decide(snapshot: Snapshot): Decision {
  const items = snapshot.items.toSorted(inHearingOrder);
  const relations = new Relations({ ...snapshot, items });
  const verdicts = new Map<Item, Verdict>();
  const waitingFor = new Map<Item, Item[]>();
  const again = new Set<Item>();
  const unasked = new Map<Item, Owner[]>();
  const [aboveKept, share] = [findAboveKept(relations), sharing()];

  const hear = (item: Item): void => {
    const choice = chooseRule(item, relations);
    if (!choice) return;
    const deletionOf = (other: Item): Verdict | undefined => {
      const verdict = verdicts.get(other);
      if (verdict?.action === 'delete') return verdict;
      if (!waitingFor.get(other)?.push(item)) waitingFor.set(other, [item]);
      return undefined;
    };
    const verdict = share(judge(item, choice, { relations, aboveKept, deletionOf }));
    verdicts.set(item, verdict);
    const owners = unaskedOwners(verdict, choice, relations);
    if (owners.length > 0) unasked.set(item, owners);
    if (verdict.action === 'delete') for (const waiting of waitingFor.get(item) ?? []) again.add(waiting);
  };

  for (const item of items) hear(item);
  for (const item of again) {
    again.delete(item);
    if (verdicts.get(item)?.action === 'keep') hear(item);
  }
  return { verdicts: [...verdicts.values()], unasked: [...unasked.values()].flat() };
}
