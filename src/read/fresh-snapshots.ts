import type { Snapshot } from '../model/snapshot';

/** A second under the 15 that are promised, for the write to reach the server. */
const MAX_AGE_MS = 14_000;
/** A pod that starts does not change its Job, so no precondition protects a never-started Job. */
const MAX_PODS_AGE_MS = 2000;
/** From this many namespaces on, one list for the cluster costs less than one for each. */
const MANY_NAMESPACES = 10;

/** Reads these namespaces again, several only with one list for the cluster. One that cannot be read is left out. */
type ReadAgain = (earlier: readonly Snapshot[], onlyPods: boolean) => Promise<Snapshot[]>;

interface NamespaceState {
  /** None once a read has failed, after which nothing is written there. */
  snapshot?: Snapshot;
  reading?: Promise<void>;
}

/** Keeps the snapshot behind each write fresh. */
export class FreshSnapshots {
  readonly #states = new Map<string, NamespaceState>();

  constructor(
    private readonly readAgain: ReadAgain,
    private readonly clock: () => number,
    private readonly mayListCluster: boolean,
  ) {}

  add(snapshot: Snapshot): void {
    this.#states.set(snapshot.namespace, { snapshot });
  }

  isFresh({ endedAt, podsReadAt = -Infinity }: Snapshot, withFreshPods: boolean): boolean {
    const now = this.clock();
    return now - endedAt <= MAX_AGE_MS && (!withFreshPods || now - podsReadAt <= MAX_PODS_AGE_MS);
  }

  /** Whether a namespace's next write can do without reading it all again. */
  isCurrent(namespace: string): boolean {
    const snapshot = this.#states.get(namespace)?.snapshot;
    return !snapshot || this.isFresh(snapshot, false);
  }

  /** A fresh snapshot, or none if the namespace cannot be read again. */
  async current(namespace: string, withFreshPods: boolean): Promise<Snapshot | undefined> {
    const state = this.#states.get(namespace);
    while (state?.snapshot && !this.isFresh(state.snapshot, withFreshPods))
      await (state.reading ?? this.#refresh(state, state.snapshot));
    return state?.snapshot;
  }

  /** Says that a namespace has no work left, so that it is not read again. */
  release(namespace: string): void {
    this.#states.delete(namespace);
  }

  #refresh(stale: NamespaceState, { beganAt, endedAt, listed }: Snapshot): Promise<void> {
    const duration = endedAt - beganAt;
    // Unless the rest would be too old by the time that the pods have arrived.
    const onlyPods = this.clock() - endedAt + duration < MAX_AGE_MS;
    const together = !onlyPods && this.mayListCluster && duration < MAX_AGE_MS;
    // A namespace that a rule names was read by itself, perhaps for other kinds.
    const isAlike = ({ snapshot, reading }: NamespaceState): boolean =>
      snapshot?.listed === listed && !reading;
    const idle = together ? [...this.#states.values()].filter(isAlike) : [];
    const covered = idle.length >= MANY_NAMESPACES ? idle : [stale];
    const earlier = covered.flatMap(({ snapshot }) => snapshot ?? []);
    const reading = this.readAgain(earlier, onlyPods).then((snapshots) => {
      const podsReadAt = this.clock();
      const fresh = new Map(snapshots.map((snapshot) => [snapshot.namespace, { ...snapshot, podsReadAt }]));
      for (const state of covered) {
        state.snapshot = fresh.get(state.snapshot?.namespace ?? '');
        state.reading = undefined;
      }
    });
    for (const state of covered) state.reading = reading;
    return reading;
  }
}
