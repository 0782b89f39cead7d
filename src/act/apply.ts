import type { BackupStore } from '../backup/store';
import { Progress } from '../decide/recheck';
import { type ApiError, hasStatus } from '../kube/errors';
import { isStep, perList, type Plan, type Step } from '../model/decision';
import { type Outcome, skipped } from '../model/operations';
import type { ObjectFacts } from '../model/snapshot';
import type { Live, RunReading } from '../read/source';
import { getOrAdd } from '../util/index-by';
import { checkFor } from './check';
import type { EventWriter } from './events';
import { Refusals } from './refusals';
import { goesApart, type Load, nextQueue } from './schedule';
import { carryOut, type WriteContext } from './write';

export interface ApplyContext extends Live, Pick<RunReading, 'selection' | 'complete' | 'mayWrite'> {
  readonly events: EventWriter;
  readonly backups?: BackupStore;
  readonly markTime: number;
  readonly clock: () => number;
  readonly concurrency: number;
  /** `collected` has the objects that lost their last owner by this step. */
  readonly onOutcome: (step: Step, outcome: Outcome, collected: readonly ObjectFacts[]) => void;
}

/** After so many writes have failed for good, each further one gets a single attempt. */
const FAILURES_WITH_RETRIES = 3;
/** Each has an error of its own. The rest share one, so that 100,000 failures fit in memory. */
const FAILURES_NAMED = 20;

const NOT_PERMITTED = skipped('a permission is missing');

/** The steps of one namespace, in their order. */
class Queue implements Load {
  failing: Load['failing'];
  isApart = false;
  waiting = 0;
  readonly underWay = new Map<ObjectFacts, { step: Step; ended: Promise<void> }>();
  readonly #steps: readonly Step[];
  readonly #progress: Progress;
  readonly #check: WriteContext['check'];
  readonly #prerequisitesOf = perList((after) => after.filter((object) => this.underWay.has(object)));
  readonly #sharedFailures = new Map<string, Outcome>();
  readonly #refusals = new Refusals();
  #turn = { hasWorked: false };
  #started = 0;
  #failures = 0;

  /** `onChange` is called when `failing` has changed. */
  constructor(
    readonly plan: Plan,
    private readonly context: ApplyContext,
    private readonly onChange: (queue: Queue) => void,
  ) {
    this.#steps = plan.decisions.filter(isStep);
    this.#progress = new Progress(plan, context.selection);
    const unfinished = (count: number): Step[] => [
      ...[...this.underWay.values()].map(({ step }) => step),
      ...this.#steps.slice(this.#started, this.#started + count),
    ];
    this.#check = checkFor(this.#progress, unfinished, context);
  }

  get next(): Step | undefined {
    return this.#steps[this.#started];
  }

  /**
   * A namespace that has done some work waits behind the others once it must be read again. Its turn is not measured
   * by the clock, or a slow reading could use all of it.
   */
  endTurnIfOver(): boolean {
    const isOver = this.#turn.hasWorked && !this.context.fresh.isCurrent(this.plan.snapshot.namespace);
    if (isOver) this.#turn = { hasWorked: false };
    return isOver;
  }

  /** Starts the next step, and resolves when it has ended. After a stop, that is the last one, and reports the stop. */
  start(step: Step): Promise<void> {
    this.#started = this.context.client.signals.stop.aborted ? this.#steps.length : this.#started + 1;
    const turn = this.#turn;
    const ended = this.#run(step).finally(() => {
      turn.hasWorked = true;
      this.underWay.delete(step.object);
    });
    this.underWay.set(step.object, { step, ended });
    return ended;
  }

  async #run(step: Step): Promise<void> {
    const { client, backups, markTime, events, mayWrite, mayCreateEvents, onOutcome } = this.context;
    const { namespace } = this.plan.snapshot;
    for (const object of this.#prerequisitesOf(step.after)) {
      const prerequisite = this.underWay.get(object);
      if (!prerequisite) continue;
      this.waiting++;
      await prerequisite.ended;
      this.waiting--;
    }
    const times = { now: this.#serverTime(), markTime };
    const context = { client, backups, times, check: this.#check, mayRetry: this.#mayRetry };
    const untried = (await mayWrite(namespace)) ? this.#refusals.outcomeFor(step) : NOT_PERMITTED;
    const outcome = untried ?? this.#counted(step, await carryOut(step, context));
    onOutcome(step, outcome, this.#progress.record(step, outcome));
    if (outcome.result === 'done' && mayCreateEvents(namespace))
      await events.record(step, this.#serverTime());
  }

  #serverTime(): number {
    const { serverNow, beganAt } = this.plan.snapshot;
    return serverNow + (this.context.clock() - beganAt) / 1000;
  }

  readonly #mayRetry = (failure: ApiError): boolean => {
    this.#setFailing(hasStatus(failure, 429) ? 'throttled' : 'failed');
    return this.failing === 'throttled' || this.#failures < FAILURES_WITH_RETRIES;
  };

  #setFailing(failing: Load['failing']): void {
    if (failing === this.failing) return;
    this.failing = failing;
    this.onChange(this);
  }

  #counted(step: Step, outcome: Outcome): Outcome {
    const { object } = step;
    this.#refusals.record(step, outcome);
    if (outcome.result === 'done') this.#setFailing(undefined);
    if (outcome.result !== 'failed') return outcome;
    this.#setFailing('failed');
    this.#failures++;
    if (this.#failures <= FAILURES_NAMED || this.context.client.signals.stop.aborted) return outcome;
    const note = outcome.note?.replaceAll(`"${object.name}"`, '"…"') ?? '';
    const error = `more writes failed in the namespace ${object.namespace}: the log and -o json list them`;
    return getOrAdd(this.#sharedFailures, note, () => ({ result: 'failed', note, error }));
  }
}

/** The only writer. Carries out each plan as soon as it is ready: its steps in order, each after its prerequisites. */
export async function apply(
  batches: readonly Promise<readonly Plan[]>[],
  context: ApplyContext,
): Promise<void> {
  const { fresh, concurrency } = context;
  /** In the order of their turns. */
  const queues = new Set<Queue>();
  const bugs: unknown[] = [];
  let running = 0;
  let wake = (): void => undefined;

  const track = (work: Promise<void>): void => {
    running++;
    void work
      .catch((error: unknown) => bugs.push(error))
      .then(() => {
        running--;
        wake();
      });
  };
  const onChange = (queue: Queue): void => {
    queue.isApart ||= goesApart(queue, [...queues]);
    wake();
  };
  const add = (plans: readonly Plan[]): void => {
    for (const plan of plans.filter(({ decisions }) => decisions.some(isStep))) {
      fresh.add(plan.snapshot);
      queues.add(new Queue(plan, context, onChange));
    }
  };
  const moveToEnd = (queue: Queue): void => {
    queues.delete(queue);
    queues.add(queue);
  };
  const startNext = async (queue: Queue, step: Step): Promise<void> => {
    if (queue.isApart) moveToEnd(queue);
    await queue.start(step);
    if (queue.next ?? queue.underWay.size > 0) return;
    queues.delete(queue);
    fresh.release(queue.plan.snapshot.namespace);
  };

  for (const batch of batches) track(batch.then(add));
  for (;;) {
    const queue = bugs.length === 0 ? nextQueue([...queues], concurrency) : undefined;
    if (queue?.endTurnIfOver()) moveToEnd(queue);
    else if (queue?.next) track(startNext(queue, queue.next));
    else if (running === 0) break;
    else
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
  }
  if (bugs.length > 0) throw bugs[0];
}
