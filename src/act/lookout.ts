import type { Rule } from '../config/rule';
import { decide } from '../decide/decide';
import { indexBy } from '../decide/relations';
import { type Item, ownerKey } from '../decide/snapshot';
import type { Verdict } from '../decide/verdict';
import { type Cluster, NOT_READ_AGAIN } from '../observe/cluster';
import { lookUpOwners } from '../observe/settle';
import type { Reading, View } from '../observe/source';

/** A second under the 15 that are promised, for the write to reach the server. */
const MAX_VIEW_AGE_MS = 14_000;
/** From this many namespaces on, one list for the cluster is cheaper than one for each. */
const MANY_NAMESPACES = 10;

interface Watched {
  view: View;
  readonly steps: readonly Verdict[];
  /** Newer verdicts that differ from the plan, by UID. */
  reversals: Map<string, Verdict>;
  lost: boolean;
}

function pendingIn({ steps }: Watched): Verdict[] {
  return steps.filter(({ result }) => result === 'planned');
}

/** The new reading, with the kinds that were not read again and the Jobs that this run has deleted. */
function merge({ view, steps }: Watched, fresh: readonly Item[]): Item[] {
  const present = new Set(fresh.map(({ uid }) => uid));
  const vanishedJobs = steps.filter(
    ({ item, action }) => item.job && action === 'delete' && !present.has(item.uid),
  );
  return [
    ...fresh,
    ...view.items.filter(({ kind }) => NOT_READ_AGAIN.includes(kind)),
    ...vanishedJobs.map(({ item }) => item),
  ];
}

function decideAgain(watched: Watched, reading: Reading, fresh: readonly Item[]): void {
  watched.view = { ...watched.view, ...reading, items: merge(watched, fresh) };
  const plan = new Map(watched.steps.map((step) => [step.item.uid, step]));
  const differing = decide(watched.view, plan).verdicts.filter(
    ({ item, action }) => action !== plan.get(item.uid)?.action,
  );
  watched.reversals = new Map(differing.map((verdict) => [verdict.item.uid, verdict]));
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
        reversals: new Map(),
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

  /** After a failed read, nothing more is written in the namespace. */
  giveUp(namespace: string): void {
    this.#of(namespace).lost = true;
  }

  reversalOf({ item }: Verdict): Verdict | undefined {
    return this.#of(item.namespace).reversals.get(item.uid);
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
    // Owners first, so that slow lookups do not age the lists.
    await Promise.all(covered.map((watched) => this.#updateOwners(watched)));
    const earlier = (together ? [...this.#watched.values()] : covered).flatMap(({ view }) => view.items);
    const reading = await this.cluster.readAgain(
      this.rules,
      together ? undefined : stale.view.namespace,
      earlier,
    );
    const itemsIn = indexBy(reading?.items ?? [], ({ namespace }) => [namespace]);
    for (const watched of covered) {
      const { namespace } = watched.view;
      if (reading) decideAgain(watched, reading, itemsIn.get(namespace) ?? []);
      else this.giveUp(namespace);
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
