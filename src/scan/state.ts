import type { Decision, Reason } from '../model/decision';
import { isData } from '../model/resources';
import { type ApiObject, valueAt } from '../kube/objects';
import { shorten } from '../util/shorten';
import { conditionsOf, containerStatusesOf, creationOf, timeOf } from '../read/activity';

export const STATES = ['dead', 'unused', 'holds-data', 'stuck'] as const;
export type State = (typeof STATES)[number];

export interface Status {
  readonly state: State;
  /** Why it is stuck. */
  readonly reason?: string;
  /** It has finished, and has an owner that exists or may exist. */
  readonly owned?: true;
}

/** Why a pod does not start, and since when. */
export interface StartFailure {
  readonly reason: string;
  readonly since: number;
}

const LONGEST_REASON = 100;
const NORMAL_WAITS = ['ContainerCreating', 'PodInitializing'];

/** A pod that has started is failing since it was last ready. */
function unreadySince(pod: ApiObject): number {
  const unready = timeOf(conditionsOf(pod).find(({ type }) => type === 'Ready')?.lastTransitionTime);
  return Number.isNaN(unready) ? creationOf(pod) : unready;
}

function whyPending(pod: ApiObject, waits: readonly string[]): string | undefined {
  if (containerStatusesOf(pod).some(({ state }) => state?.running)) return undefined;
  const unscheduled = conditionsOf(pod).find(
    ({ type, status }) => type === 'PodScheduled' && status === 'False',
  );
  return waits[0] ?? unscheduled?.reason ?? 'Pending';
}

/** For an active pod. One that has scheduling gates waits on purpose, and one whose init container runs is at work. */
export function startFailureOf(pod: ApiObject): StartFailure | undefined {
  const waits = containerStatusesOf(pod)
    .map(({ state }) => valueAt(state, ['waiting', 'reason']))
    .filter((reason) => typeof reason === 'string');
  const failure = waits.find((reason) => !NORMAL_WAITS.includes(reason));
  if ((pod.status?.phase ?? 'Pending') !== 'Pending')
    return failure ? { reason: failure, since: unreadySince(pod) } : undefined;
  const reason = pod.spec?.schedulingGates?.length ? undefined : (failure ?? whyPending(pod, waits));
  return reason === undefined ? undefined : { reason, since: creationOf(pod) };
}

const DEAD: Status = { state: 'dead' };
const DEAD_WITH_OWNER: Status = { state: 'dead', owned: true };
const UNUSED: Status = { state: 'unused' };
const HOLDS_DATA: Status = { state: 'holds-data' };

const isAboutOwner = ({ code }: Reason): boolean => code === 'owner-alive' || code === 'owner-unknown';
const stuck = (reason: string): Status => ({ state: 'stuck', reason: shorten(reason, LONGEST_REASON) });

/** What the decision of a rule that selects everything says about an object. Nothing if the object is live. */
export function statusOf(
  decision: Decision,
  failure: StartFailure | undefined,
  now: number,
): Status | undefined {
  const { object, rule, action, reasons } = decision;
  if (object.deletion) {
    const finalizers = object.deletion.finalizers.join(', ');
    return decision.stuck ? stuck(`terminating${finalizers && `, held by ${finalizers}`}`) : undefined;
  }
  if (failure) return now - failure.since > rule.minAge ? stuck(failure.reason) : undefined;
  if (action === 'keep') return !isData(object) && reasons.every(isAboutOwner) ? DEAD_WITH_OWNER : undefined;
  if (!isData(object)) return DEAD;
  return object.bound ? HOLDS_DATA : UNUSED;
}
