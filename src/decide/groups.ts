import { isSameKind, JOB } from '../kube/kinds';
import { NO_OBJECTS } from '../model/decision';
import { addTo, indexBy } from '../util/index-by';
import { isData } from '../model/resources';
import { isActivePod, type ObjectFacts } from '../model/snapshot';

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

/** Which objects are one piece of work: by a rule's `group`, or else by a Job's name. */
export class Groups {
  readonly #jobsByName: Map<string, ObjectFacts[]>;
  readonly #members = new Map<RegExp | undefined, Members>();

  constructor(objects: readonly ObjectFacts[]) {
    this.#jobsByName = indexBy(objects, ({ job, name }) => job && [name]);
  }

  /** Every object must be added with its match of every pattern before the first question. */
  add(object: ObjectFacts, pattern: RegExp, group: string | undefined): void {
    const isLonePod = isActivePod(object) && !object.owners.some(({ kind }) => isSameKind(kind, JOB));
    if (!group || !(object.job ?? isLonePod)) return;
    const members = this.#members.get(pattern) ?? { jobs: new Map(), pods: new Map() };
    this.#members.set(pattern, members);
    addTo(object.job ? members.jobs : members.pods, group, object);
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
