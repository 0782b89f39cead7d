import type { Action } from '../config/rule';
import type { Verdict } from '../decide/verdict';
import type { BeforeAttempt } from '../kube/client';
import { isAnswer, leavesDoubt } from '../kube/errors';
import { list, namedQuery } from '../kube/list';
import type { Metadata } from '../kube/objects';
import { annotateObject, deleteObject } from '../kube/requests';
import { NUDGE_ANNOTATION } from '../observe/signs';
import { timestampOf } from '../text/phrases';
import { CalledOff } from './confirm';
import type { Stage } from './stage';

function nextNudge({ item }: Verdict, { lookout }: Stage): string {
  return `${(item.nudges ?? 0) + 1} ${timestampOf(lookout.serverTime(item.namespace))}`;
}

/** The metadata that the object has now, or none if it is gone. */
async function currentState({ item }: Verdict, { client }: Stage): Promise<Metadata | undefined> {
  const { items } = await list(client, namedQuery(item.kind, item.namespace, item.name));
  return items.find(({ metadata }) => metadata.uid === item.uid)?.metadata;
}

/**
 * Deletes or nudges, and gives the finalizers that hold a deleted object. If an answer is lost, the retry meets
 * the first attempt's own work as a 404 or a 409, which must not be reported as someone else's.
 */
export async function write(
  step: Verdict,
  action: Exclude<Action, 'report'>,
  stage: Stage,
  confirm: BeforeAttempt,
): Promise<string[]> {
  const { item } = step;
  const nudge = action === 'nudge' ? nextNudge(step, stage) : undefined;
  const earlier = { mayHaveLanded: false };
  const beforeAttempt: BeforeAttempt = (failure) => {
    if (failure && leavesDoubt(failure)) earlier.mayHaveLanded = true;
    return confirm();
  };
  try {
    if (nudge === undefined) return await deleteObject(stage.client, item, beforeAttempt);
    await annotateObject(stage.client, item, { [NUDGE_ANNOTATION]: nudge }, beforeAttempt);
    return [];
  } catch (error) {
    if (!earlier.mayHaveLanded) throw error;
    if (action === 'delete' && isAnswer(error, 404, 'NotFound')) return [];
    if (!isAnswer(error, 409, 'Conflict') && !(error instanceof CalledOff)) throw error;
    const now = await currentState(step, stage);
    if (action === 'delete' && (!now || now.deletionTimestamp)) return now?.finalizers ?? [];
    if (action === 'nudge' && now?.annotations?.[NUDGE_ANNOTATION] === nudge) return [];
    throw error;
  }
}
