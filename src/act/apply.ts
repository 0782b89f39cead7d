import pLimit from 'p-limit';
import type { Access } from '../read/access';
import type { BackupStore } from '../backup/store';
import type { Plan, Step } from '../model/decision';
import type { Reader } from '../decide/prepare';
import type { Client } from '../kube/client';
import type { EventWriter } from './events';
import { StepQueue } from './queue';
import type { SnapshotSource } from './snapshot-source';
import type { Outcome } from './write';

export interface ApplyContext {
  client: Client;
  access: Access;
  source: SnapshotSource;
  reader: Reader;
  events: EventWriter;
  backups?: BackupStore;
  markTime: number;
  clock: () => number;
  concurrency: number;
  onOutcome: (step: Step, outcome: Outcome) => void;
}

type Limit = (work: () => Promise<void>) => Promise<void>;

/** A namespace with more work then waits behind the others. Its snapshot must be read again by then anyway. */
const TURN_MS = 14_000;
/** If so many namespaces are throttled, it is the server that is busy, and going on with others would not help. */
const MANY_THROTTLED = 4;

function hasWrites({ next }: StepQueue): boolean {
  return next?.action !== 'report';
}

/**
 * Gives namespaces their turns, one at a time, so that few snapshots have to be kept fresh. A namespace whose writes
 * fail goes on by itself, with fewer requests, and holds up no other.
 */
class Scheduler {
  readonly #waiting: StepQueue[] = [];
  readonly #apart = new Set<StepQueue>();
  /** What gives back the shared slots that a namespace's steps hold. */
  readonly #releases = new Map<StepQueue, Set<() => void>>();
  readonly #running = new Set<Promise<unknown>>();
  readonly #bugs: unknown[] = [];
  readonly #shared: Limit;
  /** For all namespaces whose writes fail, so that slow failures leave connections for the others. */
  readonly #failing: Limit;
  #wake?: () => void;

  constructor(private readonly context: ApplyContext) {
    this.#shared = pLimit(context.concurrency);
    this.#failing = pLimit(Math.ceil(context.concurrency / 2));
  }

  async run(plans: readonly Promise<Plan | undefined>[]): Promise<void> {
    for (const plan of plans)
      this.#track(
        plan.then((ready) => {
          if (ready) this.#add(ready);
        }),
      );
    while (this.#running.size + this.#waiting.length > 0) {
      // Deletes and marks go before reports.
      const [queue] = this.#waiting.splice(Math.max(this.#waiting.findIndex(hasWrites), 0), 1);
      await (queue ? this.#takeTurn(queue) : new Promise<void>((resolve) => (this.#wake = resolve)));
    }
    if (this.#bugs.length > 0) throw this.#bugs[0];
  }

  #add(plan: Plan): void {
    const queue = new StepQueue(plan, this.context);
    queue.onChange = () => {
      this.#setApartIfFailing(queue);
    };
    if (queue.next) this.#waiting.push(queue);
  }

  #track(work: Promise<unknown>): void {
    const tracked: Promise<unknown> = work
      .catch((error: unknown) => this.#bugs.push(error))
      .then(() => {
        this.#running.delete(tracked);
        this.#wake?.();
      });
    this.#running.add(tracked);
  }

  async #takeTurn(queue: StepQueue): Promise<void> {
    const { clock } = this.context;
    const [endsAt, reports] = [clock() + TURN_MS, !hasWrites(queue)];
    const releases = this.#releases.get(queue) ?? new Set();
    this.#releases.set(queue, releases);
    const hasWork = (): boolean =>
      queue.next !== undefined && !this.#apart.has(queue) && this.#bugs.length === 0;
    const isItsTurn = (): boolean =>
      clock() < endsAt && (reports ? !this.#waiting.some(hasWrites) : hasWrites(queue));
    while (hasWork() && isItsTurn()) await this.#start(queue, this.#shared, releases);
    if (hasWork()) this.#waiting.push(queue);
    else if (releases.size === 0) this.#releases.delete(queue);
  }

  /** Resolves once the step has a slot, since 70,000 waiting promises would not fit in memory. */
  #start(queue: StepQueue, limit: Limit, releases?: Set<() => void>): Promise<void> {
    return new Promise((started) => {
      const hold = (release: () => void): void => {
        started();
        const isTakenOver = releases !== undefined && this.#apart.has(queue);
        releases?.add(release);
        this.#track(
          (isTakenOver ? Promise.resolve() : queue.runNext()).finally(() => {
            releases?.delete(release);
            release();
          }),
        );
      };
      void limit(() => new Promise<void>(hold));
    });
  }

  #setApartIfFailing(queue: StepQueue): void {
    const throttled = [...this.#apart].filter(({ failing }) => failing === 'throttled');
    if (!queue.failing || (queue.failing === 'throttled' && throttled.length >= MANY_THROTTLED)) return;
    this.#apart.add(queue);
    for (const release of this.#releases.get(queue) ?? []) release();
    this.#releases.delete(queue);
    const { concurrency } = this.context;
    const [own, ownWhileFailing] = [pLimit(concurrency), pLimit(Math.ceil(concurrency / 4))];
    const whileFailing: Limit = (work) => ownWhileFailing(() => this.#failing(work));
    queue.onChange = undefined;
    const drain = async (): Promise<void> => {
      while (queue.next && this.#bugs.length === 0)
        await this.#start(queue, queue.failing ? whileFailing : own);
    };
    this.#track(drain());
  }
}

/** The only writer. Carries out each plan as soon as it is ready: its steps in order, each after its prerequisites. */
export function apply(plans: readonly Promise<Plan | undefined>[], context: ApplyContext): Promise<void> {
  return new Scheduler(context).run(plans);
}
