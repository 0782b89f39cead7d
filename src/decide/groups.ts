import { isSameKind, JOB } from '../kube/kinds';
import { LONG_LIST, NO_OBJECTS } from '../model/decision';
import { isData } from '../model/resources';
import type { Selection } from '../model/select';
import { isActivePod, type ObjectFacts, PAUSE, type Planning } from '../model/snapshot';
import { addTo, indexBy } from '../util/index-by';
import type { Relations } from './relations';

/** By the name of their group. */
interface Members {
  jobs: Map<string, ObjectFacts[]>;
  /** Active, and owned by no Job. */
  pods: Map<string, ObjectFacts[]>;
}

function groupOf(name: string, pattern: RegExp | undefined): string | undefined {
  const match = pattern?.exec(name)?.[0];
  return match === '' ? undefined : match;
}

function addMember({ jobs, pods }: Members, object: ObjectFacts, group: string | undefined): void {
  if (group === undefined) return;
  if (object.job) addTo(jobs, group, object);
  else if (isActivePod(object) && !object.owners.some(({ kind }) => isSameKind(kind, JOB)))
    addTo(pods, group, object);
}

/** The objects whose names a guard may try a `group` on, and the patterns of their rules. */
export function groupable(
  all: readonly ObjectFacts[],
  { rulesOf }: Selection,
): { objects: ObjectFacts[]; patterns: Set<RegExp> } {
  const objects = all.filter((each) => (each.job ?? isActivePod(each)) || rulesOf(each).length > 0);
  const patterns = [...new Set(objects.map(rulesOf))].flat().flatMap(({ group }) => group ?? []);
  return { objects, patterns: new Set(patterns) };
}

/** Which objects are one piece of work: by a rule's `group`, or else by a Job's name. */
export class Groups {
  readonly #jobsByName: Map<string, ObjectFacts[]>;
  readonly #members = new Map<RegExp | undefined, Members>();

  constructor(private readonly objects: readonly ObjectFacts[]) {
    this.#jobsByName = indexBy(objects, ({ job, name }) => job && [name]);
  }

  /** Must end before the first question. */
  *find(selection: Selection): Planning<void> {
    const { objects, patterns } = groupable(this.objects, selection);
    for (const pattern of patterns) {
      const members: Members = { jobs: new Map(), pods: new Map() };
      this.#members.set(pattern, members);
      for (const object of objects.filter((each) => each.job ?? each.pod)) {
        addMember(members, object, groupOf(object.name, pattern));
        yield PAUSE;
      }
    }
  }

  /** The Jobs of its group, itself included. The members of a large group get the same list. */
  jobsOf(object: ObjectFacts, pattern: RegExp | undefined): readonly ObjectFacts[] {
    const group = groupOf(object.name, pattern);
    const byPattern = this.#members.get(pattern)?.jobs.get(group ?? '') ?? NO_OBJECTS;
    // Where either name does not fit the pattern, the default holds.
    const byName = (isData(object) ? this.#jobsNamedLike(object.name) : NO_OBJECTS).filter(
      (job) => group === undefined || groupOf(job.name, pattern) === undefined,
    );
    return byName.length > 0 ? byPattern.concat(byName) : byPattern;
  }

  activePodsOf({ name }: ObjectFacts, pattern: RegExp | undefined): readonly ObjectFacts[] {
    return this.#members.get(pattern)?.pods.get(groupOf(name, pattern) ?? '') ?? NO_OBJECTS;
  }

  /** Jobs whose name is this one, or this one up to a dash. */
  #jobsNamedLike(name: string): ObjectFacts[] {
    const jobs: ObjectFacts[] = [];
    for (let end = name.length; end > 0; end = name.lastIndexOf('-', end - 1))
      jobs.push(...(this.#jobsByName.get(name.slice(0, end)) ?? NO_OBJECTS));
    return jobs;
  }
}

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
