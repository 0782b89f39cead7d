import { perList, type Plan, type ReasonCode, type Step } from '../model/decision';
import type { Reader } from '../decide/prepare';
import { type Recheck, type Rechecked, recheckOn } from '../decide/recheck';
import type { Snapshot } from '../model/snapshot';
import { labelOf } from '../util/phrases';
import type { SnapshotSource } from './snapshot-source';
import type { Outcome } from './write';

/** So that look-ups which take longer than a snapshot stays fresh cannot repeat for ever. */
const MAX_ROUNDS = 3;

const skipped = (note: string): Outcome => ({ result: 'skipped', note });

function needsFreshPods({ action, reasons }: Step): boolean {
  return action === 'delete' && reasons[0].code === 'never-started';
}

/** The check before each write in one namespace. */
export class WriteCheck {
  /** Why each object was deleted, by UID, once the run has seen it leave the cluster. */
  readonly #deleted = new Map<string, ReasonCode>();
  readonly #firstRemaining = perList((after) => after.find(({ uid }) => !this.#deleted.has(uid)));
  #latest?: { snapshot: Snapshot; recheck: Promise<Recheck> };

  constructor(
    private readonly plan: Plan,
    private readonly source: SnapshotSource,
    private readonly reader: Reader,
  ) {}

  record({ action, object, reasons }: Step, outcome: Outcome): void {
    const left = outcome.result === 'gone' || (outcome.result === 'done' && !outcome.held);
    if (action === 'delete' && left) this.#deleted.set(object.uid, reasons[0].code);
  }

  /** Either the snapshot on which the step may go ahead, or its outcome. Its prerequisites have had their turn. */
  async check(step: Step): Promise<{ allowedOn: Snapshot } | { cancelled: Outcome }> {
    const { namespace } = this.plan.snapshot;
    const remaining = this.#firstRemaining(step.after);
    if (remaining)
      return { cancelled: skipped(`${labelOf(remaining)} had to be deleted first, and is still there`) };
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const snapshot = await this.source.current(namespace, needsFreshPods(step));
      if (!snapshot) return { cancelled: skipped('its namespace could not be read again') };
      const checked = await this.#recheck(step, snapshot);
      if (checked.status === 'allowed') return { allowedOn: snapshot };
      if (checked.status === 'skipped') return { cancelled: skipped(checked.why) };
      if (checked.status === 'kept') return { cancelled: { result: 'kept', decision: checked.decision } };
      await this.reader.lookUpOwners(checked.owners, snapshot);
    }
    const error = `owners in the namespace ${namespace} take too long to read: check the API server`;
    return { cancelled: { result: 'skipped', note: 'its owners could not be read in time', error } };
  }

  isFresh(step: Step, snapshot: Snapshot): boolean {
    return this.source.isFresh(snapshot, needsFreshPods(step));
  }

  async #recheck(step: Step, snapshot: Snapshot): Promise<Rechecked> {
    // The plan was made on that snapshot, and removing a mark is safe on any.
    let checked: Rechecked = { status: 'allowed' };
    if (snapshot === this.plan.snapshot || step.action === 'unmark') return checked;
    if (this.#latest?.snapshot !== snapshot) {
      // The old indexes would otherwise be in memory beside the new ones.
      this.#latest = undefined;
      this.#latest = { snapshot, recheck: recheckOn(snapshot, this.plan, this.#deleted, this.reader) };
    }
    const recheck = await this.#latest.recheck;
    await this.reader.forEach([step.object], () => (checked = recheck(step)));
    return checked;
  }
}
