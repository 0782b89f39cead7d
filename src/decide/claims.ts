import { LONG_LIST, NO_OBJECTS } from '../model/decision';
import { indexBy } from '../util/index-by';
import type { Relations } from './relations';
import type { ObjectFacts } from '../model/snapshot';

function claimsByJob(relations: Relations): Map<string, ObjectFacts[]> {
  const claims = relations.objects.filter((object) => object.bound && relations.rulesOf(object).length > 0);
  return indexBy(claims, (claim) => {
    // One Job of a large group that stays is enough to account for the claim later.
    const grouped = relations
      .rulesOf(claim)
      .flatMap(({ group }) => relations.groups.jobsOf(claim, group).slice(0, LONG_LIST));
    return new Set([...relations.ownersOf(claim).filter(({ job }) => job), ...grouped].map(({ uid }) => uid));
  });
}

/** The selected bound claims that a Job accounts for: those that it owns, and those of its group. */
export function claimsOf({ uid }: ObjectFacts, relations: Relations): readonly ObjectFacts[] {
  return relations.derived(claimsByJob).get(uid) ?? NO_OBJECTS;
}
