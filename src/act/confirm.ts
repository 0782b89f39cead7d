import type { Reasons, Verdict } from '../decide/verdict';
import { ApiError } from '../kube/errors';
import { lateStartOf } from './late-start';
import type { Stage } from './stage';

/** The write is not made. With reasons, the object is kept after all; without, it is skipped. */
export class CalledOff extends Error {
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
  if (!reason) return;
  // The rest of its group was judged on the same view.
  lookout.expire(step.item.namespace);
  throw new CalledOff(reason.message, [reason]);
}

/** Throws unless the verdict still holds on a young view. */
export async function confirm(step: Verdict, stage: Stage): Promise<void> {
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
