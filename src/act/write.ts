import { BackupError } from '../backup/error';
import type { BackupStore } from '../backup/store';
import type { Decision, Step } from '../model/decision';
import type { Client } from '../kube/client';
import { ApiError, describeFailure, Interrupted, isAnswer, mayHaveSucceeded } from '../kube/errors';
import { list, namedQuery } from '../kube/list';
import type { Metadata } from '../kube/objects';
import { annotateObject, deleteObject, type WriteHooks } from '../kube/requests';
import { labelOf } from '../util/phrases';
import { DeleteBackup } from './backup';
import { OPERATIONS, type Result, type Times } from '../model/operations';

/** What came of a step. */
export type Outcome =
  | {
      readonly result: Exclude<Result, 'planned'>;
      readonly note?: string;
      readonly error?: string;
      readonly held?: true;
    }
  /** The check before the write found that the object must stay. */
  | { readonly result: 'kept'; readonly decision: Decision };

export interface WriteContext {
  readonly client: Client;
  readonly backups?: BackupStore;
  readonly times: Times;
  /** Runs before each attempt, and gives the outcome of a step that must not go ahead. */
  readonly check: () => Promise<Outcome | undefined>;
  /** Whether the last check still counts, after a wait for a connection. */
  readonly isStillChecked: () => boolean;
  /** Is told of each failed attempt, and says whether to make another. */
  readonly mayRetry: (failure: ApiError) => boolean;
}

/** What is known of the attempts at one write. */
interface Attempts {
  sent: boolean;
  /** One may have worked although it failed. */
  inDoubt: boolean;
  cancelled?: Outcome;
}

interface Write {
  /** Gives the finalizers that hold a deleted object. */
  send(client: Client, hooks: WriteHooks): Promise<readonly string[]>;
  /** Whether an attempt whose answer was lost has worked, by the object's metadata now. None if it is gone. */
  hasSucceeded(current: Metadata | undefined): boolean;
}

function writeFor(step: Step, times: Times): Write | undefined {
  const { verb, annotations, fieldManager } = OPERATIONS[step.action];
  if (verb === 'delete')
    return {
      send: (client, hooks) => deleteObject(client, step.object, hooks),
      hasSucceeded: (current) => !current || Boolean(current.deletionTimestamp),
    };
  const patch = annotations?.(step, times);
  return (
    patch && {
      send: (client, hooks) => annotateObject(client, step.object, patch, hooks, fieldManager).then(() => []),
      hasSucceeded: (current) =>
        current !== undefined &&
        Object.entries(patch).every(([key, value]) => (current.annotations?.[key] ?? null) === value),
    }
  );
}

const DONE: Outcome = { result: 'done' };
const CHANGED: Outcome = { result: 'changed' };

function done(finalizers: readonly string[] = []): Outcome {
  return finalizers.length > 0
    ? { result: 'done', held: true, note: `held by ${finalizers.join(', ')}` }
    : DONE;
}

/** After a lost answer, a retry meets the first attempt's own work, which must not be reported as someone else's. */
async function afterLostAnswer(step: Step, write: Write, client: Client): Promise<Outcome | undefined> {
  const { kind, namespace, name, uid } = step.object;
  const [current] = (await list(client, namedQuery(kind, namespace, name))).items;
  // What depended on the old object may serve the new one.
  if (current && current.metadata.uid !== uid) return CHANGED;
  if (!write.hasSucceeded(current?.metadata)) return undefined;
  return done(step.action === 'delete' ? current?.metadata.finalizers : []);
}

function failure({ action, object }: Step, cause: unknown, { sent }: Attempts): Outcome {
  const what = `${action} ${labelOf(object)} in the namespace ${object.namespace}`;
  if (cause instanceof BackupError)
    return { result: 'failed', note: `no backup: ${cause.message}`, error: cause.message };
  const error = describeFailure(what, cause);
  if (!(cause instanceof Interrupted)) return { result: 'failed', note: (cause as ApiError).message, error };
  return sent
    ? { result: 'failed', note: 'the run was stopped before the answer came, so it may have happened', error }
    : { result: 'skipped', note: 'the run was stopped', error };
}

async function send(step: Step, write: Write, context: WriteContext, attempts: Attempts): Promise<Outcome> {
  const { client, check, isStillChecked, mayRetry } = context;
  const beforeAttempt = async (earlier?: ApiError): Promise<void> => {
    if (earlier && mayHaveSucceeded(earlier)) attempts.inDoubt = true;
    if (earlier && !mayRetry(earlier)) throw earlier;
    attempts.cancelled = await check();
    client.signals.stop.throwIfAborted();
    if (attempts.cancelled) throw new ApiError('the write was cancelled');
  };
  const beforeSending = (): boolean => {
    const isChecked = isStillChecked();
    attempts.sent ||= isChecked;
    return isChecked;
  };
  try {
    return done(await write.send(client, { beforeAttempt, isStillChecked: beforeSending }));
  } catch (error) {
    if (isAnswer(error, 404, 'NotFound'))
      return attempts.inDoubt && step.action === 'delete' ? DONE : { result: 'gone' };
    const outcome = isAnswer(error, 409, 'Conflict') ? CHANGED : attempts.cancelled;
    if (!outcome || error instanceof Interrupted) {
      attempts.inDoubt ||= attempts.sent && (!(error instanceof ApiError) || mayHaveSucceeded(error));
      throw error;
    }
    const found = attempts.inDoubt ? await afterLostAnswer(step, write, client) : undefined;
    // Only a conflict shows that an earlier attempt can no longer work.
    if (outcome === CHANGED) attempts.inDoubt = found !== undefined;
    return found ?? outcome;
  }
}

/** Carries out one step. */
export async function carryOut(step: Step, context: WriteContext): Promise<Outcome> {
  const { client, backups, times, check } = context;
  const write = writeFor(step, times);
  const backup = backups && step.action === 'delete' ? new DeleteBackup(step, client, backups) : undefined;
  const attempts: Attempts = { sent: false, inDoubt: false };
  const attempt = async (): Promise<Outcome> => {
    client.signals.stop.throwIfAborted();
    if (!write) return (await check()) ?? DONE;
    // The values of a Secret that stays are not fetched.
    const cancelled = backup && (await check());
    if (cancelled) return cancelled;
    const result = await backup?.save(times.now);
    return result ? { result } : send(step, write, context, attempts);
  };
  const outcome = await attempt().catch((error: unknown) => failure(step, error, attempts));
  // Another run that deleted the object first may count on this backup. One that is left expires by itself.
  if (outcome.result !== 'done' && outcome.result !== 'gone' && !attempts.inDoubt)
    await backup?.discard().catch(() => undefined);
  return outcome;
}
