import { CLAIM, CONFIG_MAP, isSameKind, SECRET, SERVICE_ACCOUNT } from '../kube/kinds';
import { indexBy } from './index-by';
import {
  ANY_ORDINAL,
  type Item,
  type Owner,
  ownerKey,
  type OwnerState,
  referenceTo,
  type Snapshot,
} from './snapshot';

const NONE: readonly Item[] = [];
const REFERABLE_KINDS = [SECRET, CLAIM, CONFIG_MAP, SERVICE_ACCOUNT];

/** Whether an object is one that serves a Job, and is in its group by name. */
export function isJobAccessory({ kind }: Item): boolean {
  return kind === SECRET || kind === CLAIM || kind === CONFIG_MAP;
}

/** Whether an object is sure to go with its owner. The garbage collector spares one that has another. */
export function hasOneOwner({ owners }: Item): boolean {
  return owners.length === 1;
}

function groupOf(name: string, pattern: RegExp | undefined): string | undefined {
  const match = pattern?.exec(name)?.[0];
  return match === '' ? undefined : match;
}

/** How the objects of one namespace bear on each other. Each question is answered from an index. */
export class Relations {
  readonly #children: Map<string, Item[]>;
  readonly #parents: Map<string, Item[]>;
  readonly #users: Map<string, Item[]>;
  readonly #podsByJobName: Map<string, Item[]>;
  readonly #jobsByName: Map<string, Item[]>;
  readonly #jobsByGroup = new Map<RegExp, Map<string, Item[]>>();

  constructor(readonly snapshot: Snapshot) {
    const { items } = snapshot;
    this.#children = indexBy(items, ({ owners }) => owners.map(({ uid }) => uid));
    this.#parents = indexBy(items, ({ uid }) => (this.#children.has(uid) ? [uid] : undefined));
    this.#users = indexBy(items, ({ uses }) => uses);
    this.#podsByJobName = indexBy(items, ({ pod }) => (pod?.jobName ? [pod.jobName] : undefined));
    this.#jobsByName = indexBy(items, ({ job, name }) => job && [name]);
  }

  childrenOf({ uid }: Item): readonly Item[] {
    return this.#children.get(uid) ?? NONE;
  }

  /** Its owners among the items. */
  parentsOf({ owners }: Item): Item[] {
    return owners.flatMap(({ uid }) => this.#parents.get(uid) ?? NONE);
  }

  ownPodsOf(item: Item): Item[] {
    return this.childrenOf(item).filter(({ pod }) => pod);
  }

  /** The pods that carry a Job's name, whoever owns them. */
  podsLabelledFor({ job, name }: Item): readonly Item[] {
    return (job && this.#podsByJobName.get(name)) ?? NONE;
  }

  /** The pods, templates, ServiceAccounts and Ingresses that reference it. */
  usersOf({ kind, name }: Item): readonly Item[] {
    if (!REFERABLE_KINDS.includes(kind)) return NONE;
    const names = kind === CLAIM ? new Set([name, name.replace(/-\d+$/, ANY_ORDINAL)]) : [name];
    return [...names].flatMap((each) => this.#users.get(referenceTo(kind, each)) ?? NONE);
  }

  /** The other Jobs of its group. */
  jobsGroupedWith(item: Item, pattern: RegExp | undefined): Item[] {
    const group = groupOf(item.name, pattern);
    const byPattern = pattern && group !== undefined ? (this.#groupsOf(pattern).get(group) ?? NONE) : NONE;
    // Where either name does not fit the pattern, the default holds.
    const byName = (isJobAccessory(item) ? this.#jobsNamedLike(item.name) : NONE).filter(
      (job) => group === undefined || groupOf(job.name, pattern) === undefined,
    );
    return [...byPattern, ...byName].filter((job) => job !== item);
  }

  /** Undefined until the owner has been looked up. */
  stateOf(owner: Owner): OwnerState | undefined {
    const [item] = this.#parents.get(owner.uid) ?? NONE;
    if (item) return { state: 'alive', item, body: item.body };
    if (this.snapshot.listed.some((kind) => isSameKind(kind, owner.kind))) return { state: 'gone' };
    return this.snapshot.owners.get(ownerKey(owner));
  }

  /** Jobs whose name is this one, or this one up to a dash. */
  #jobsNamedLike(name: string): Item[] {
    const jobs: Item[] = [];
    for (let end = name.length; end > 0; end = name.lastIndexOf('-', end - 1)) {
      jobs.push(...(this.#jobsByName.get(name.slice(0, end)) ?? NONE));
    }
    return jobs;
  }

  #groupsOf(pattern: RegExp): Map<string, Item[]> {
    const groups =
      this.#jobsByGroup.get(pattern) ??
      indexBy([...this.#jobsByName.values()].flat(), ({ name }) => {
        const group = groupOf(name, pattern);
        return group === undefined ? undefined : [group];
      });
    this.#jobsByGroup.set(pattern, groups);
    return groups;
  }
}
