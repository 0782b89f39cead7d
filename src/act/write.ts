import { BackupError } from '../backup/error';
import type { BackupStore, SavedBackup } from '../backup/store';
import type { Client } from '../kube/client';
import {
  ApiError,
  describeFailure,
  hasStatus,
  Interrupted,
  isAnswer,
  mayHaveSucceeded,
} from '../kube/errors';
import { list, namedQuery } from '../kube/list';
import { annotateObject, deleteObject, type WriteHooks } from '../kube/requests';
import type { Step } from '../model/decision';
import { OPERATIONS, type Outcome, skipped, type Times } from '../model/operations';
import { getOrAdd } from '../util/index-by';
import { messageOf } from '../util/problems';
import { labelOf } from '../util/text';
import { backUp } from './back-up';
import type { Checked } from './check';

export interface WriteContext {
  readonly client: Client;
  readonly backups?: BackupStore;
  readonly times: Times;
  /** Runs before each attempt. */
  readonly check: (step: Step) => Promise<Checked>;
  /** Is told of each failed attempt, and says whether to make another. */
  readonly mayRetry: (failure: ApiError) => boolean;
}

/** What is known of the attempts at one write. */
interface Attempts {
  sent: boolean;
  /** One may have worked although it failed. */
  inDoubt: boolean;
  checked?: Checked;
  readonly backups: SavedBackup[];
}

const DONE: Outcome = { result: 'done' };
const GONE: Outcome = { result: 'gone' };
const CHANGED: Outcome = { result: 'changed' };

/** By note. A finalizer holds every PVC for a moment, so thousands share one. */
const HELD = new Map<string, Outcome>();

function deleted(finalizers: readonly string[] = []): Outcome {
  if (finalizers.length === 0) return DONE;
  const note = `held by ${finalizers.join(', ')}`;
  return getOrAdd(HELD, note, () => ({ result: 'done', held: true, note }));
}

async function request(step: Step, { client, times }: WriteContext, hooks: WriteHooks): Promise<Outcome> {
  const { annotations, fieldManager } = OPERATIONS[step.action];
  if (!annotations) return deleted(await deleteObject(client, step.object, hooks));
  await annotateObject(client, step.object, annotations(step, times), hooks, fieldManager);
  return DONE;
}

/** Looks at the object to tell what came of an attempt whose answer was lost. Nothing if it did not work. */
async function afterLostAnswer(step: Step, { client, times }: WriteContext): Promise<Outcome | undefined> {
  const { kind, namespace, name, uid } = step.object;
  const current = (await list(client, namedQuery(kind, namespace, name))).items[0]?.metadata;
  // What depended on the old object may serve the new one.
  if (current && current.uid !== uid) return CHANGED;
  const patch = OPERATIONS[step.action].annotations?.(step, times);
  if (!patch) return !current || current.deletionTimestamp ? deleted(current?.finalizers) : undefined;
  const isSet = ([key, value]: [string, unknown]): boolean => (current?.annotations?.[key] ?? null) === value;
  return current && Object.entries(patch).every(isSet) ? DONE : undefined;
}

/** The outcome of a write that the server refused or the check cancelled. Any other error is thrown again. */
async function afterRefusal(
  step: Step,
  error: unknown,
  context: WriteContext,
  attempts: Attempts,
): Promise<Outcome> {
  if (isAnswer(error, 404, 'NotFound')) return attempts.inDoubt && step.action === 'delete' ? DONE : GONE;
  const outcome = isAnswer(error, 409, 'Conflict') ? CHANGED : attempts.checked?.cancelled;
  if (!outcome || error instanceof Interrupted) throw error;
  // A retry can meet the first attempt's own work, which must not be reported as someone else's.
  const found = attempts.inDoubt ? await afterLostAnswer(step, context) : undefined;
  // Only a conflict shows that an earlier attempt can no longer work.
  if (outcome === CHANGED) attempts.inDoubt = found !== undefined;
  return found ?? outcome;
}

/** Sends the write, and checks the step before each attempt. */
async function send(step: Step, context: WriteContext, attempts: Attempts): Promise<Outcome> {
  const beforeAttempt = async (earlier?: ApiError): Promise<void> => {
    if (earlier && mayHaveSucceeded(earlier)) attempts.inDoubt = true;
    if (earlier && !context.mayRetry(earlier)) throw earlier;
    attempts.checked = await context.check(step);
    context.client.signals.stop.throwIfAborted();
    if (attempts.checked.cancelled) throw new ApiError('the write was cancelled');
  };
  const isStillChecked = (): boolean => {
    const { checked } = attempts;
    const isChecked = checked !== undefined && !checked.cancelled && checked.isStillChecked();
    attempts.sent ||= isChecked;
    return isChecked;
  };
  return request(step, context, { beforeAttempt, isStillChecked }).catch((error: unknown) =>
    afterRefusal(step, error, context, attempts),
  );
}

async function attempt(step: Step, context: WriteContext, attempts: Attempts): Promise<Outcome> {
  const { client, backups, check } = context;
  client.signals.stop.throwIfAborted();
  if (!OPERATIONS[step.action].verb) return (await check(step)).cancelled ?? DONE;
  if (!backups || step.action !== 'delete') return send(step, context, attempts);
  // The check comes first, so that the values of a Secret that stays are not fetched.
  const { cancelled } = await check(step);
  if (cancelled) return cancelled;
  const result = await backUp(step, { client, store: backups, now: context.times.now }, attempts.backups);
  return result ? { result } : send(step, context, attempts);
}

function failure({ action, object }: Step, cause: unknown, { sent }: Attempts): Outcome {
  if (cause instanceof BackupError)
    return { result: 'failed', note: `no backup: ${cause.message}`, error: cause.message };
  const error = describeFailure(`${action} ${labelOf(object)} in the namespace ${object.namespace}`, cause);
  if (!(cause instanceof Interrupted))
    return { result: 'failed', note: messageOf(cause), error, isForbidden: hasStatus(cause, 403) };
  return sent
    ? { result: 'failed', note: 'the run was stopped before the answer came, so it may have happened', error }
    : skipped('the run was stopped', error);
}

/** Carries out one step: the check, the backup, and the write with its retries. */
export async function carryOut(step: Step, context: WriteContext): Promise<Outcome> {
  const attempts: Attempts = { sent: false, inDoubt: false, backups: [] };
  const outcome = await attempt(step, context, attempts).catch((error: unknown) => {
    attempts.inDoubt ||= attempts.sent && (!(error instanceof ApiError) || mayHaveSucceeded(error));
    return failure(step, error, attempts);
  });
  // Another run that deleted the object first may count on this backup. One that is left expires by itself.
  if (outcome.result !== 'done' && outcome.result !== 'gone' && !attempts.inDoubt)
    for (const backup of attempts.backups) await backup.discard().catch(() => undefined);
  return outcome;
}
