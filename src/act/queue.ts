import { isStep, perList, type Plan, type Step } from '../model/decision';
import type { Snapshot } from '../model/snapshot';
import { type ApiError, hasStatus } from '../kube/errors';
import type { ApplyContext } from './apply';
import { WriteCheck } from './check';
import { carryOut, type Outcome } from './write';

/** After so many writes have failed for good, each further one gets a single attempt. */
const FAILURES_WITH_RETRIES = 3;
/** Each has an error of its own. The rest share one, so that 100,000 failures fit in memory. */
const FAILURES_NAMED = 20;
/** A check that has just ended counts whatever it took, so that a slow one cannot repeat for ever. */
const JUST_CHECKED_MS = 250;

const NOT_PERMITTED: Outcome = { result: 'skipped', note: 'a permission is missing' };

/** The steps of one namespace, in their order. */
export class StepQueue {
  /** How its last write failed, unless one has worked since. */
  failing?: 'throttled' | 'failed';
  /** Called whenever `failing` may have changed. */
  onChange?: () => void;
  readonly #steps: readonly Step[];
  readonly #underWay = new Map<string, Promise<void>>();
  readonly #prerequisitesOf = perList((after) =>
    Promise.all(after.flatMap(({ uid }) => this.#underWay.get(uid) ?? [])),
  );
  readonly #sharedFailures = new Map<string, Outcome>();
  readonly #check: WriteCheck;
  #started = 0;
  #failures = 0;

  constructor(
    private readonly plan: Plan,
    private readonly context: ApplyContext,
  ) {
    this.#steps = plan.decisions.filter(isStep);
    this.#check = new WriteCheck(plan, context.source, context.reader);
    this.#releaseIfDone();
  }

  /** After a stop, only one more step is started, which reports the stop. */
  get next(): Step | undefined {
    return this.#steps[this.#started];
  }

  /** Starts the next step, and resolves when it has ended. */
  runNext(): Promise<void> {
    const step = this.next;
    if (!step) return Promise.resolve();
    this.#started = this.context.client.signals.stop.aborted ? this.#steps.length : this.#started + 1;
    const running = this.#run(step).finally(() => {
      this.#underWay.delete(step.object.uid);
      this.#releaseIfDone();
    });
    this.#underWay.set(step.object.uid, running);
    return running;
  }

  #releaseIfDone(): void {
    if (!this.next && this.#underWay.size === 0) this.context.source.release(this.plan.snapshot.namespace);
  }

  async #run(step: Step): Promise<void> {
    const { access, events, onOutcome } = this.context;
    const { namespace } = this.plan.snapshot;
    if (step.after.length > 0) await this.#prerequisitesOf(step.after);
    const outcome = this.#counted(
      step,
      (await access.mayWrite(namespace)) ? await this.#carryOut(step) : NOT_PERMITTED,
    );
    this.#check.record(step, outcome);
    onOutcome(step, outcome);
    if (outcome.result === 'done' && access.mayCreateEvents(namespace))
      await events.record(step, this.#serverTime());
  }

  #serverTime(): number {
    const { now, beganAt } = this.plan.snapshot;
    return now + (this.context.clock() - beganAt) / 1000;
  }

  #carryOut(step: Step): Promise<Outcome> {
    const { client, backups, markTime, clock } = this.context;
    let checked: { on: Snapshot; at: number } | undefined;
    return carryOut(step, {
      client,
      backups,
      times: { now: this.#serverTime(), markTime },
      check: async () => {
        const result = await this.#check.check(step);
        if ('cancelled' in result) return result.cancelled;
        checked = { on: result.allowedOn, at: clock() };
        return undefined;
      },
      isStillChecked: () =>
        checked !== undefined &&
        (clock() - checked.at < JUST_CHECKED_MS || this.#check.isFresh(step, checked.on)),
      mayRetry: (failure: ApiError) => {
        this.#setFailing(hasStatus(failure, 429) ? 'throttled' : 'failed');
        return this.failing === 'throttled' || this.#failures < FAILURES_WITH_RETRIES;
      },
    });
  }

  #setFailing(failing: StepQueue['failing']): void {
    if (failing === this.failing) return;
    this.failing = failing;
    this.onChange?.();
  }

  #counted({ object }: Step, outcome: Outcome): Outcome {
    if (outcome.result === 'done') this.#setFailing(undefined);
    if (outcome.result !== 'failed') return outcome;
    this.#setFailing('failed');
    if (++this.#failures <= FAILURES_NAMED || this.context.client.signals.stop.aborted) return outcome;
    const note = outcome.note?.replaceAll(`"${object.name}"`, '"…"') ?? '';
    const error = `more writes failed in the namespace ${object.namespace}: the log and -o json list them`;
    const shared = this.#sharedFailures.get(note) ?? { result: 'failed', note, error };
    this.#sharedFailures.set(note, shared);
    return shared;
  }
}
