import { CLAIM } from '../kube/kinds';
import { type GuardCode, LONG_LIST } from '../model/decision';
import { isData } from '../model/resources';
import { isAllowedOwner, readsOwners } from '../model/rule';
import { agoOf, countOf, durationOf, labelOf, someOf } from '../util/text';
import { activePodsOf } from './activity';
import { suspensionOf } from './delete-reason';
import { groupActive } from './group-active';
import type { Guard, GuardInput, Objection } from './guard-input';
import { mayOwnKept } from './may-own-kept';
import { livingNamedOwner, unknownNamedOwner } from './owned-by';
import { ownsKept } from './owns-kept';
import { protectionOf, ttlOf } from './protection';
import { inUse, namedBy } from './users';

/** How long the object must have been idle, and what asks for that. */
function requiredIdle({ object, rule, action, relations }: GuardInput): {
  seconds: number;
  source: string;
} {
  let required = { seconds: rule.minAge, source: 'the minimum age' };
  const ownTtl = action === 'delete' && object.job?.outcome ? object.job.ttl : 0;
  if (ownTtl > required.seconds) required = { seconds: ownTtl, source: 'its own TTL' };
  const marked = ttlOf(object, [rule], relations);
  return marked && marked.seconds > required.seconds ? marked : required;
}

function terminating({ object, now, relations }: GuardInput): Objection | undefined {
  if (!object.deletion) return undefined;
  const { since, finalizers } = object.deletion;
  // A finished pod holds a claim too.
  const pods = object.kind.id === CLAIM.id ? relations.usersOf(object).filter(({ pod }) => pod) : [];
  const holders = [finalizers.join(', '), someOf(pods.map(labelOf))].filter(Boolean).join(' for ');
  const deleted = since > now ? 'it is in its grace period' : `deleted ${agoOf(since, now)}`;
  return { message: holders ? `${deleted}, held by ${holders}` : deleted, inDoubt: true };
}

function unfinished({ deleteReason }: GuardInput): string | undefined {
  return deleteReason ? undefined : 'it has neither completed nor failed';
}

function jobKept({ object, rule, relations, deleted }: GuardInput): string | undefined {
  const remaining = isData(object)
    ? deleted.firstRemainingOf(relations.groups.jobsOf(object, rule.group))
    : undefined;
  return remaining && `it belongs to ${labelOf(remaining)}, which is kept`;
}

function ownerAlive(input: GuardInput): string | undefined {
  const { object, rule, relations, deleted } = input;
  const alive = object.owners.filter((owner) => {
    const found = relations.stateOf(owner);
    return (
      found?.state === 'alive' && !(found.object && deleted.has(found.object)) && !isAllowedOwner(owner, rule)
    );
  });
  const named = livingNamedOwner(input);
  if (named) alive.push(named);
  return alive.length > 0 ? `owned by ${someOf(alive.map(labelOf))}` : undefined;
}

function ownerUnknown({ object, rule, relations }: GuardInput): Objection | undefined {
  for (const owner of object.owners) {
    const found = relations.stateOf(owner);
    if (found?.state !== 'unknown') continue;
    if (found.problem && isAllowedOwner(owner, rule) && !readsOwners(rule)) continue;
    return {
      message: `its owner ${labelOf(owner)} may exist: ${found.why}`,
      inDoubt: true,
      problem: found.problem,
    };
  }
  return undefined;
}

function holdsData({ object, rule, relations, deleted }: GuardInput): string | undefined {
  if (!object.bound || rule.deleteBoundClaims) return undefined;
  // If one of a large group's first Jobs stays, `job-kept` holds anyway.
  const grouped = relations.groups.jobsOf(object, rule.group).slice(0, LONG_LIST);
  const jobs = [...relations.ownersOf(object).filter(({ job }) => job), ...grouped];
  return jobs.some((job) => deleted.has(job))
    ? undefined
    : 'it is bound, and does not belong to a Job that this run deletes';
}

function recent({ object, rule, relations }: GuardInput): string | undefined {
  if (!relations.recent.has(object)) return undefined;
  return `it is among the newest ${countOf(rule.keepLast ?? 0, 'object')} of its series`;
}

function tooYoung(input: GuardInput): Objection | undefined {
  const {
    now,
    lastActivity: { at, what, pod },
  } = input;
  const { seconds, source } = requiredIdle(input);
  if (now - at > seconds) return undefined;
  const activity = `${pod ? `${labelOf(pod)}: ` : ''}${what} ${agoOf(at, now)}`;
  return { message: `${activity}, and ${source} is ${durationOf(seconds)}`, until: at + seconds };
}

/** The safety model. An object is acted on only if none of these keeps it. */
export const GUARDS: Record<GuardCode, Guard> = {
  terminating,
  protected: ({ object, rule, relations }) => protectionOf(object, [rule], relations),
  'active-pod': ({ object, relations, deleteReason, isIgnoredPod }) =>
    deleteReason?.code === 'abandoned' ? undefined : activePodsOf(object, relations, isIgnoredPod),
  suspended: ({ object, relations }) => suspensionOf(object, relations),
  unfinished,
  'group-active': groupActive,
  'in-use': inUse,
  'named-by': namedBy,
  'job-kept': jobKept,
  'owner-alive': ownerAlive,
  'owner-unknown': (input) => ownerUnknown(input) ?? unknownNamedOwner(input),
  'owns-kept': (input) => ownsKept(input) ?? mayOwnKept(input),
  'holds-data': holdsData,
  'condition-not-met': ({ unmet }) => unmet,
  recent,
  'too-young': tooYoung,
};
