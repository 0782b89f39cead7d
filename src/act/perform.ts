import type { Action } from '../config/rule';
import { isRemoved, type Result, type Verdict, withhold } from '../decide/verdict';
import { type ApiError, Interrupted, isAnswer } from '../kube/errors';
import { describeFailure, type Notes } from '../text/notes';
import { labelOf } from '../text/phrases';
import { CalledOff, confirm } from './confirm';
import type { Stage } from './stage';
import { write } from './write';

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
    const confirmed = async (): Promise<void> => {
      await confirm(step, stage);
      stage.client.signals.stop.throwIfAborted();
      sent = true;
    };
    if (action === 'report') await confirmed();
    const finalizers = action === 'report' ? [] : await write(step, action, stage, confirmed);
    if (finalizers.length > 0) step.held = true;
    conclude(step, 'done', step.held ? `held by ${finalizers.join(', ')}` : undefined);
  } catch (error) {
    concludeFromError(step, error, sent, stage.notes);
  }
}
