import { isSameKind, JOB } from '../kube/kinds';
import { NO_OBJECTS } from '../model/decision';
import { indexBy } from '../util/index-by';
import { isData } from '../model/resources';
import { isActivePod, type ObjectFacts } from '../model/snapshot';

interface Members {
  jobs: ObjectFacts[];
  /** Active, and owned by no Job. */
  pods: ObjectFacts[];
}

function groupOf(name: string, pattern: RegExp | undefined): string | undefined {
  const match = pattern?.exec(name)?.[0];
  return match === '' ? undefined : match;
}

/** Which objects are one piece of work: by a rule's `group`, or else by a Job's name. */
export class Groups {
  readonly #jobsByName: Map<string, ObjectFacts[]>;
  readonly #members = new Map<RegExp, Map<string, Members>>();

  constructor(objects: readonly ObjectFacts[]) {
    this.#jobsByName = indexBy(objects, ({ job, name }) => job && [name]);
  }

  /** Every object must be added for every pattern before the first question. */
  add(object: ObjectFacts, pattern: RegExp): void {
    const isLonePod = isActivePod(object) && !object.owners.some(({ kind }) => isSameKind(kind, JOB));
    const group = object.job || isLonePod ? groupOf(object.name, pattern) : undefined;
    if (group === undefined) return;
    const groups = this.#members.get(pattern) ?? new Map<string, Members>();
    const members = groups.get(group) ?? { jobs: [], pods: [] };
    const key = object.job ? 'jobs' : 'pods';
    // `push` on an empty list would reserve room for 17.
    if (members[key].length === 0) members[key] = [object];
    else members[key].push(object);
    this.#members.set(pattern, groups.set(group, members));
  }

  /** The Jobs of its group, itself included. The members of a large group get the same list. */
  jobsOf(object: ObjectFacts, pattern: RegExp | undefined): readonly ObjectFacts[] {
    const group = groupOf(object.name, pattern);
    const byPattern = this.#membersOf(group, pattern)?.jobs ?? NO_OBJECTS;
    // Where either name does not fit the pattern, the default holds.
    const byName = (isData(object) ? this.#jobsNamedLike(object.name) : NO_OBJECTS).filter(
      (job) => group === undefined || groupOf(job.name, pattern) === undefined,
    );
    return byName.length > 0 ? byPattern.concat(byName) : byPattern;
  }

  activePodsOf({ name }: ObjectFacts, pattern: RegExp | undefined): readonly ObjectFacts[] {
    return this.#membersOf(groupOf(name, pattern), pattern)?.pods ?? NO_OBJECTS;
  }

  #membersOf(group: string | undefined, pattern: RegExp | undefined): Members | undefined {
    return pattern && group !== undefined ? this.#members.get(pattern)?.get(group) : undefined;
  }

  /** Jobs whose name is this one, or this one up to a dash. */
  #jobsNamedLike(name: string): ObjectFacts[] {
    const jobs: ObjectFacts[] = [];
    for (let end = name.length; end > 0; end = name.lastIndexOf('-', end - 1))
      jobs.push(...(this.#jobsByName.get(name.slice(0, end)) ?? NO_OBJECTS));
    return jobs;
  }
}
