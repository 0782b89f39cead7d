import type { Action } from '../config/rule';
import { isRemoved, type Reasons, type Result, type Verdict, withhold } from '../decide/verdict';
import type { Client } from '../kube/client';
import { ApiError, Interrupted, isAnswer } from '../kube/errors';
import { annotateObject, deleteObject } from '../kube/requests';
import { NUDGE_ANNOTATION } from '../observe/signs';
import { describeFailure, type Notes } from '../text/notes';
import { labelOf, timestampOf } from '../text/phrases';
import type { Access } from './access';
import { lateStartOf } from './late-start';
import type { Lookout } from './lookout';

export interface Stage {
  client: Client;
  access: Access;
  lookout: Lookout;
  notes: Notes;
}

/** The write is not made. With reasons, the object is kept after all; without, it is skipped. */
class CalledOff extends Error {
  constructor(
    message: string,
    readonly reasons?: Reasons,
  ) {
    super(message);
  }
}

async function checkLateStart(step: Verdict, { client, lookout, notes }: Stage): Promise<void> {
  const reason = await lateStartOf(step.item, lookout.viewOf(step.item.namespace), client).catch(
    (error: unknown) => {
      if (!(error instanceof ApiError)) throw error;
      notes.fail(error.message);
      lookout.giveUp(step.item.namespace);
      throw new CalledOff('its pods could not be read again');
    },
  );
  if (reason) throw new CalledOff(reason.message, [reason]);
}

/** Throws unless the verdict still holds on a young view. */
async function confirm(step: Verdict, stage: Stage): Promise<void> {
  const { lookout } = stage;
  const { namespace } = step.item;
  do {
    if (!(await lookout.refresh(namespace))) throw new CalledOff('its namespace could not be read again');
    if (step.action === 'delete' && step.reasons[0].code === 'never-started')
      await checkLateStart(step, stage);
  } while (!lookout.isFresh(namespace));
  const reversal = lookout.reversalOf(step);
  if (reversal)
    throw new CalledOff(
      'another rule now applies',
      reversal.action === 'keep' ? reversal.reasons : undefined,
    );
}

async function write(
  step: Verdict,
  action: Action,
  stage: Stage,
  beforeAttempt: () => Promise<void>,
): Promise<void> {
  const { item } = step;
  if (action === 'delete') {
    const finalizers = await deleteObject(stage.client, item, beforeAttempt);
    if (finalizers.length > 0) Object.assign(step, { held: true, note: `held by ${finalizers.join(', ')}` });
  } else if (action === 'nudge') {
    const nudge = `${(item.nudges ?? 0) + 1} ${timestampOf(stage.lookout.serverTime(item.namespace))}`;
    await annotateObject(stage.client, item, { [NUDGE_ANNOTATION]: nudge }, beforeAttempt);
  } else {
    await beforeAttempt();
  }
}

function conclude(step: Verdict, result: Result, note?: string): void {
  step.result = result;
  if (note) step.note = note;
}

function concludeFromError(step: Verdict, error: unknown, sent: boolean, notes: Notes): void {
  const what = `${step.action} ${labelOf(step.item)} in the namespace ${step.item.namespace}`;
  if (error instanceof CalledOff) {
    if (error.reasons) withhold(step, error.reasons);
    else conclude(step, 'skipped', error.message);
  } else if (isAnswer(error, 404, 'NotFound')) {
    conclude(step, 'gone');
  } else if (isAnswer(error, 409, 'Conflict')) {
    conclude(step, 'changed');
  } else {
    notes.fail(describeFailure(what, error));
    if (!(error instanceof Interrupted)) conclude(step, 'failed', (error as ApiError).message);
    else if (sent)
      conclude(step, 'failed', 'the run was cut short before the answer came, so it may have happened');
    else conclude(step, 'skipped', 'the run was cut short');
  }
}

/** Carries out one verdict, whose prerequisites have had their turn, and records on it what came of it. */
export async function perform(step: Verdict, action: Action, stage: Stage): Promise<void> {
  let sent = false;
  try {
    stage.client.signals.stop.throwIfAborted();
    const obstacle = step.after.find((earlier) => !isRemoved(earlier));
    if (obstacle) throw new CalledOff(`${labelOf(obstacle.item)} had to go first, and is still there`);
    if (!(await stage.access.mayWrite(step.item.namespace))) throw new CalledOff('a permission is missing');
    await write(step, action, stage, async () => {
      await confirm(step, stage);
      stage.client.signals.stop.throwIfAborted();
      sent = true;
    });
    conclude(step, 'done');
  } catch (error) {
    concludeFromError(step, error, sent, stage.notes);
  }
}
