import { isSameKind, JOB } from '../kube/kinds';
import { LONG_LIST, NO_OBJECTS } from '../model/decision';
import { isData } from '../model/resources';
import type { Selection } from '../model/select';
import { isActivePod, type ObjectFacts, PAUSE, type Planning } from '../model/snapshot';
import { addTo, indexBy } from '../util/index-by';
import { labelOf } from '../util/text';
import { runWithin } from '../util/time-limit';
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

const BATCH = 1000;
const LIMIT_MS = 1000;
/** A name is blamed only after this much work on it. */
const MAX_CPU_MS = 1500;

export class SlowPattern extends Error {
  constructor(object: ObjectFacts) {
    const fix = 'avoid a repeat inside a repeat, or delete the object';
    super(
      `the rules' \`group\` takes too long on ${labelOf(object)}, so the namespace ${object.namespace} is left alone: ${fix}`,
    );
  }
}

/** Which objects are one piece of work: by a rule's `group`, or else by a Job's name. */
export class Groups {
  readonly #jobsByName: Map<string, ObjectFacts[]>;
  readonly #members = new Map<RegExp | undefined, Members>();

  constructor(private readonly objects: readonly ObjectFacts[]) {
    this.#jobsByName = indexBy(objects, ({ job, name }) => job && [name]);
  }

  /** Must end before the first question. Each name that a guard may try a pattern on is tried here, under a time limit. */
  *find({ rulesOf }: Selection): Planning<void> {
    const objects = this.objects.filter(
      (each) => (each.job ?? isActivePod(each)) || rulesOf(each).length > 0,
    );
    const patterns = new Set([...new Set(objects.map(rulesOf))].flat().flatMap(({ group }) => group ?? []));
    for (const pattern of patterns) {
      const members: Members = { jobs: new Map(), pods: new Map() };
      this.#members.set(pattern, members);
      let cpuMs = 0;
      for (let start = 0; start < objects.length;) {
        const batch = objects.slice(start, start + BATCH) as [ObjectFacts];
        const groups: (string | undefined)[] = [];
        cpuMs += runWithin(LIMIT_MS, () => {
          for (const { name } of batch) groups.push(groupOf(name, pattern));
        });
        if (groups.length > 0) cpuMs = 0;
        if (cpuMs > MAX_CPU_MS) throw new SlowPattern(batch[0]);
        for (const [index, object] of batch.entries()) addMember(members, object, groups[index]);
        start += groups.length;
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
