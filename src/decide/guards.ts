import type { Rule } from '../config/rule';
import { CLAIM, isSpelled } from '../kube/kinds';
import { agoOf, durationOf, labelOf, someOf } from '../text/phrases';
import { keptBelow, stillNeeds } from './cascade';
import { endingOf, suspensionOf } from './ending';
import type { Hearing } from './hearing';
import { activityOf, isWaitingPod, lastSignOf, NO_POD } from './life';
import { isJobAccessory } from './relations';
import type { Item, Owner } from './snapshot';
import type { KeepCode } from './verdict';

/** Says why it keeps the object, if it does. */
export type Guard = (hearing: Hearing) => string | undefined;

function naming(objects: readonly (Item | Owner)[], sentence: (names: string) => string): string | undefined {
  return objects.length > 0 ? sentence(someOf(objects.map(labelOf))) : undefined;
}

export function isAllowedOwner(owner: Owner, rule: Rule): boolean {
  return rule.allowOwners.some((spelling) => isSpelled(owner.kind, spelling));
}

/** How long the object must have been idle. */
export function requiredIdle({ item, rule, action }: Hearing): number {
  return Math.max(rule.minAge, action === 'delete' && item.job?.outcome ? item.job.ttl : 0);
}

function terminating({ item, now, relations }: Hearing): string | undefined {
  if (!item.deletion) return undefined;
  const { since, finalizers } = item.deletion;
  // A finished pod holds a claim too.
  const pods = item.kind === CLAIM ? relations.usersOf(item).filter(({ pod }) => pod) : [];
  const holders = [finalizers.join(', '), someOf(pods.map(labelOf))].filter(Boolean).join(' for ');
  const deleted = since > now ? 'it is in its grace period' : `deleted ${agoOf(since, now)}`;
  return holders ? `${deleted}, held by ${holders}` : deleted;
}

function unfinished({ ending }: Hearing): string | undefined {
  return ending ? undefined : 'it has neither completed nor failed';
}

function groupActive({ item, rule, now, relations, ending }: Hearing): string | undefined {
  if (!item.job || !ending) return undefined;
  const stateOf = (other: Item): string | undefined => {
    // Jobs that all never started must not keep each other for ever.
    const alike = ending.code === 'never-started' && endingOf(other, rule, relations)?.code === ending.code;
    const isWrittenOff = alike ? isWaitingPod : NO_POD;
    if (activityOf(other, relations, isWrittenOff)) return 'active';
    if (ending.code === 'finished' && !other.job?.outcome) return 'unfinished';
    return now - lastSignOf(other, relations, isWrittenOff).at > rule.minAge ? undefined : 'young';
  };
  for (const other of relations.jobsGroupedWith(item, rule.group)) {
    const state = stateOf(other);
    if (state) return `${labelOf(other)} of its group is ${state}`;
  }
  return undefined;
}

function inUse(hearing: Hearing): string | undefined {
  const users = hearing.relations.usersOf(hearing.item).filter((user) => stillNeeds(user, hearing));
  return naming(users, (names) => `used by ${names}`);
}

function jobKept({ item, rule, relations, goes }: Hearing): string | undefined {
  if (!isJobAccessory(item)) return undefined;
  const staying = relations.jobsGroupedWith(item, rule.group).find((job) => !goes(job));
  return staying && `it stays with ${labelOf(staying)}`;
}

function ownerAlive({ item, rule, relations, goes }: Hearing): string | undefined {
  const alive = item.owners.filter((owner) => {
    const found = relations.stateOf(owner);
    return found?.state === 'alive' && !(found.item && goes(found.item)) && !isAllowedOwner(owner, rule);
  });
  return naming(alive, (names) => `owned by ${names}`);
}

function ownerUnknown({ item, rule, relations }: Hearing): string | undefined {
  for (const owner of item.owners) {
    const found = relations.stateOf(owner);
    const matters = !isAllowedOwner(owner, rule) || rule.when?.reads.owners;
    if (found?.state === 'unknown' && matters) return `its owner ${labelOf(owner)} may exist: ${found.why}`;
  }
  return undefined;
}

function holdsData({ item, rule, relations, goes }: Hearing): string | undefined {
  if (!item.bound || rule.deleteBoundClaims) return undefined;
  const jobs = [
    ...relations.parentsOf(item).filter(({ job }) => job),
    ...relations.jobsGroupedWith(item, rule.group),
  ];
  return jobs.some(goes) ? undefined : 'it is bound, and no Job that this run deletes accounts for it';
}

function tooYoung(hearing: Hearing): string | undefined {
  const { rule, now, lastSign } = hearing;
  const required = requiredIdle(hearing);
  if (now - lastSign.at > required) return undefined;
  const sign = `${lastSign.pod ? `${labelOf(lastSign.pod)}: ` : ''}${lastSign.what} ${agoOf(lastSign.at, now)}`;
  return `${sign}, and ${required > rule.minAge ? 'its own TTL' : 'the minimum age'} is ${durationOf(required)}`;
}

/** The safety model. An object is swept only if none of these keeps it. The cap comes later, in `schedule`. */
export const GUARDS: Record<Exclude<KeepCode, 'limit-reached'>, Guard> = {
  terminating,
  protected: ({ item }) => item.protection,
  'active-pod': ({ item, relations, isWrittenOff }) => activityOf(item, relations, isWrittenOff),
  suspended: ({ item, relations }) => suspensionOf(item, relations),
  unfinished,
  'group-active': groupActive,
  'in-use': inUse,
  'job-kept': jobKept,
  'owner-alive': ownerAlive,
  'owner-unknown': ownerUnknown,
  'owns-kept': keptBelow,
  'holds-data': holdsData,
  'condition-not-met': ({ unmet }) => unmet,
  'too-young': tooYoung,
};
