import { createHash } from 'node:crypto';
import pLimit from 'p-limit';
import type { Client } from '../kube/client';
import { describeFailure } from '../kube/errors';
import { apiVersionOf } from '../kube/kinds';
import { type ApiEvent, createEvent } from '../kube/requests';
import type { Step } from '../model/decision';
import { fieldsOf, fieldText } from '../model/fields';
import { HOW_TO_KEEP, OPERATIONS } from '../model/operations';
import { getOrAdd } from '../util/index-by';
import type { Problems } from '../util/problems';
import { countOf, printable, shorten, spanOf, timestampOf } from '../util/text';

const LONGEST_MESSAGE = 1000;
const LONGEST_ANNOTATION = 4096;
/** After a failure a namespace's Events wait, twice as long each time, so that they do not hold its deletes up. */
const FIRST_PAUSE_MS = 2000;
/** At the end of the run, a namespace is given up after so many failures in a row. */
const MAX_FAILURES = 3;

/** An annotation's name is at most 63 letters, digits, dots, dashes and underscores. */
function annotationFor(path: string): string {
  const name = `field.${path.replace(/[^\w.-]+/g, '_')}`;
  return `sweeper/${name.slice(0, 63).replace(/[_.-]+$/, '')}`;
}

function messageOf({ rule, action, reasons: [reason], idleSeconds, due }: Step, runId: string): string {
  const why = `${reason.code}: ${reason.message} (rule ${rule.name}, idle ${spanOf(Math.max(idleSeconds, 0))}, run ${runId})`;
  if (action === 'unmark') return `It will not be deleted. ${why}`;
  if (action === 'report' || action === 'nudge')
    return `${reason.code === 'orphaned' ? 'This looks unused. ' : ''}This rule will not delete it. ${why}`;
  if (action !== 'mark' || !due) return why;
  return `It will be deleted after ${timestampOf(due.at)}. ${HOW_TO_KEEP} ${why}`;
}

function eventFor(step: Step, now: number, runId: string): ApiEvent {
  const { object, rule, action, reasons, due } = step;
  const { kind, namespace, name, uid } = object;
  const annotations: [string, string][] = [
    ...fieldsOf(object, rule).map(([path, value]): [string, string] => [
      annotationFor(path),
      fieldText(value),
    ]),
    ['sweeper/rule', rule.name],
    ['sweeper/reason', reasons[0].code],
    ['sweeper/run-id', runId],
  ];
  if (action === 'mark' && due) annotations.push(['sweeper/due-at', timestampOf(due.at)]);
  // The same in each attempt, so that one whose answer was lost makes no second Event.
  const suffix = createHash('sha256')
    .update(runId + uid)
    .digest('hex')
    .slice(0, 16);
  return {
    apiVersion: 'v1',
    kind: 'Event',
    metadata: {
      namespace,
      name: `${name.slice(0, 200).replace(/[.-]+$/, '')}.${suffix}`,
      annotations: Object.fromEntries(
        annotations.map(([key, value]) => [key, shorten(printable(value), LONGEST_ANNOTATION)]),
      ),
    },
    involvedObject: { apiVersion: apiVersionOf(kind), kind: kind.name, namespace, name, uid },
    ...OPERATIONS[action].event,
    message: shorten(printable(messageOf(step, runId)), LONGEST_MESSAGE),
    source: { component: 'sweeper' },
    firstTimestamp: timestampOf(now),
    lastTimestamp: timestampOf(now),
    count: 1,
  };
}

interface Backlog {
  events: { step: Step; now: number }[];
  pausedUntil: number;
  pauseMs: number;
}

/** Writes an Event for each action. One that fails is tried again when the writes are done. */
export class EventWriter {
  readonly #backlogs = new Map<string, Backlog>();

  constructor(
    private readonly client: Client,
    private readonly clock: () => number,
    private readonly runId: string,
  ) {}

  async record(step: Step, now: number): Promise<void> {
    const { namespace } = step.object;
    const isPaused = (): boolean => this.clock() < (this.#backlogs.get(namespace)?.pausedUntil ?? -Infinity);
    if (!isPaused() && (await this.#write(step, now, true)) === undefined) return;
    const backlog = getOrAdd(this.#backlogs, namespace, () => ({
      events: [],
      pausedUntil: -Infinity,
      pauseMs: FIRST_PAUSE_MS,
    }));
    if (!isPaused()) {
      backlog.pausedUntil = this.clock() + backlog.pauseMs;
      backlog.pauseMs *= 2;
    }
    backlog.events.push({ step, now });
  }

  /** Tries the rest again. Those that cannot be written come to one warning. */
  async finish(problems: Problems, concurrency: number): Promise<void> {
    let lost = 0;
    let firstFailure: string | undefined;
    await pLimit(concurrency).map(this.#backlogs.values(), async ({ events }) => {
      const pending = events.values();
      let failuresInARow = 0;
      const work = async (): Promise<void> => {
        for (const { step, now } of pending) {
          const failure = failuresInARow < MAX_FAILURES ? await this.#write(step, now, false) : firstFailure;
          failuresInARow = failure === undefined ? 0 : failuresInARow + 1;
          if (failure !== undefined) lost++;
          firstFailure ??= failure;
        }
      };
      await Promise.all(Array.from({ length: Math.max(concurrency, MAX_FAILURES) }, work));
    });
    if (firstFailure) problems.warn(`${countOf(lost, 'Event')} not written: ${firstFailure}`);
  }

  /** Says why it failed. */
  async #write(step: Step, now: number, bestEffort: boolean): Promise<string | undefined> {
    try {
      await createEvent(this.client, eventFor(step, now, this.runId), bestEffort);
      return undefined;
    } catch (error) {
      return describeFailure(`create events in the namespace ${step.object.namespace}`, error);
    }
  }
}
