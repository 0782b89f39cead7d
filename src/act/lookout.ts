import type { Rule } from '../config/rule';
import { type Rehearing, rehearingOf } from '../decide/rehear';
import { indexBy } from '../decide/index-by';
import { type Item, ownerKey } from '../decide/snapshot';
import type { Verdict } from '../decide/verdict';
import { CONFIG_MAP, type Kind, SECRET } from '../kube/kinds';
import type { Cluster } from '../observe/cluster';
import { lookUpOwners } from '../observe/settle';
import type { View } from '../observe/source';

/** A second under the 15 that are promised, for the write to reach the server. */
const MAX_VIEW_AGE_MS = 14_000;
/** From this many namespaces on, one list for the cluster is cheaper than one for each. */
const MANY_NAMESPACES = 10;

interface Watched {
  view: View;
  readonly steps: readonly Verdict[];
  /** None while the view is the one that the plan was made on, or is being replaced. */
  rehear?: Rehearing;
  lost: boolean;
}

function pendingIn({ steps }: Watched): Verdict[] {
  return steps.filter(({ result }) => result === 'planned');
}

/**
 * Secrets and ConfigMaps use nothing, and a change to one fails the preconditions of its own delete. So they
 * are read again only where a planned delete would take one along.
 */
function kindsToLeaveOut(covered: readonly Watched[], items: readonly Item[]): Kind[] {
  const childrenOf = indexBy(items, ({ owners }) => owners.map(({ uid }) => uid));
  const below = new Set(covered.flatMap(pendingIn).flatMap(({ item }) => childrenOf.get(item.uid) ?? []));
  for (const { uid } of below) for (const child of childrenOf.get(uid) ?? []) below.add(child);
  return [SECRET, CONFIG_MAP].filter((kind) => ![...below].some((item) => item.kind === kind));
}

/** Keeps the view behind each write young. A newer view can call a write off, and never adds one. */
export class Lookout {
  readonly #watched = new Map<string, Watched>();
  readonly #clusterReadsFast: boolean;
  #reading?: Promise<void>;

  constructor(
    views: readonly View[],
    steps: readonly Verdict[],
    private readonly rules: readonly Rule[],
    private readonly cluster: Cluster,
  ) {
    const stepsIn = indexBy(steps, ({ item }) => [item.namespace]);
    for (const view of views) {
      this.#watched.set(view.namespace, {
        view,
        steps: stepsIn.get(view.namespace) ?? [],
        lost: false,
      });
    }
    const fast = views.every(({ beganAt, endedAt }) => endedAt - beganAt < MAX_VIEW_AGE_MS);
    this.#clusterReadsFast = cluster.scope.namespaces === 'all' && fast;
  }

  isFresh(namespace: string): boolean {
    return performance.now() - this.#of(namespace).view.endedAt <= MAX_VIEW_AGE_MS;
  }

  /** Reads the namespace again if its view is old. False if that fails, after which nothing may be written there. */
  async refresh(namespace: string): Promise<boolean> {
    const watched = this.#of(namespace);
    while (!watched.lost && !this.isFresh(namespace)) {
      await (this.#reading ??= this.#readAgain(watched).finally(() => (this.#reading = undefined)));
    }
    return !watched.lost;
  }

  /** Makes the next write read the namespace again, since its view is known to be wrong. */
  expire(namespace: string): void {
    const watched = this.#of(namespace);
    watched.view = { ...watched.view, endedAt: -Infinity };
  }

  /** After a failed read, nothing more is written in the namespace. */
  giveUp(namespace: string): void {
    this.#of(namespace).lost = true;
  }

  /** The verdict on a newer view, if it differs from the plan. */
  reversalOf(step: Verdict): Verdict | undefined {
    const verdict = this.#of(step.item.namespace).rehear?.(step);
    return verdict?.action === step.action ? undefined : verdict;
  }

  viewOf(namespace: string): View {
    return this.#of(namespace).view;
  }

  /** The time on the API server's clock, in seconds. */
  serverTime(namespace: string): number {
    const { now, beganAt } = this.viewOf(namespace);
    return now + (performance.now() - beganAt) / 1000;
  }

  #of(namespace: string): Watched {
    const watched = this.#watched.get(namespace);
    if (!watched) throw new Error(`the namespace ${namespace} was never read`);
    return watched;
  }

  async #readAgain(stale: Watched): Promise<void> {
    const busy = this.#clusterReadsFast
      ? [...this.#watched.values()].filter((each) => pendingIn(each).length > 0)
      : [];
    const together = busy.length >= MANY_NAMESPACES;
    const covered = together ? busy : [stale];
    // Its indexes would otherwise be in memory beside the new ones.
    stale.rehear = undefined;
    // Owners first, so that slow lookups do not age the lists.
    await Promise.all(covered.map((watched) => this.#updateOwners(watched)));
    const earlier = (together ? [...this.#watched.values()] : covered).flatMap(({ view }) => view.items);
    const except = kindsToLeaveOut(covered, earlier);
    const place = together ? undefined : stale.view.namespace;
    const reading = await this.cluster.readAgain({ rules: this.rules, place, except }, earlier);
    const freshIn = indexBy(reading?.items ?? [], ({ namespace }) => [namespace]);
    for (const watched of covered) {
      const { view, steps } = watched;
      if (!reading) {
        watched.lost = true;
        continue;
      }
      const items = view.items
        .filter(({ kind }) => except.includes(kind))
        .concat(freshIn.get(view.namespace) ?? []);
      watched.view = { ...view, ...reading, items };
      watched.rehear = rehearingOf(watched.view, steps);
    }
  }

  /** A UID that is gone stays gone, so only owners that a `when` reads can change a verdict. */
  #updateOwners(watched: Watched): Promise<void> {
    const { view } = watched;
    const owners = pendingIn(watched).flatMap(({ item }) =>
      item.rules.some(({ when }) => when?.reads.owners) ? item.owners : [],
    );
    return lookUpOwners(
      owners.filter((owner) => view.owners.has(ownerKey(owner))),
      view,
      this.rules,
      this.cluster,
    );
  }
}
