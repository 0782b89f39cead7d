import { type ApiObject, valueAt } from '../kube/objects';
import { isData } from '../model/resources';
import { isActivePod, type ObjectFacts } from '../model/snapshot';
import { conditionsOf, containerStatusesOf, creationOf, timeOf } from '../read/activity';
import { valuesOf } from '../read/marks';
import type { Observer } from '../read/reduce';
import { type Cost, podCostOf } from './cost';

/** What a scan keeps of a few objects, and a run does not. */
export interface Details {
  readonly cost?: Partial<Cost>;
  readonly failure?: StartFailure;
  /** How an unfinished Job was stopped. One that another controller runs is not. */
  readonly stopped?: string;
  /** Helm or Argo CD runs it at each deployment. */
  readonly isHook?: true;
  /** It is Helm's record of an earlier revision. */
  readonly isSuperseded?: true;
}

/** Why a pod does not start, and since when. */
interface StartFailure {
  readonly reason: string;
  readonly since: number;
}

const HOOK_KEYS = ['helm.sh/hook', 'argocd.argoproj.io/hook'];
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
function startFailureOf(pod: ApiObject): StartFailure | undefined {
  const waits = containerStatusesOf(pod)
    .map(({ state }) => valueAt(state, ['waiting', 'reason']))
    .filter((reason) => typeof reason === 'string');
  const failure = waits.find((reason) => !NORMAL_WAITS.includes(reason));
  if ((pod.status?.phase ?? 'Pending') !== 'Pending')
    return failure ? { reason: failure, since: unreadySince(pod) } : undefined;
  const reason = pod.spec?.schedulingGates?.length ? undefined : (failure ?? whyPending(pod, waits));
  return reason === undefined ? undefined : { reason, since: creationOf(pod) };
}

function stoppedOf({ spec }: ApiObject): Details | undefined {
  if (spec?.suspend) return { stopped: 'suspended' };
  return spec?.parallelism === 0 ? { stopped: 'at parallelism 0' } : undefined;
}

function detailsOf(facts: ObjectFacts, object: ApiObject): Details | undefined {
  const { metadata } = object;
  if (isActivePod(facts)) return { cost: podCostOf(object), failure: startFailureOf(object) };
  if (facts.job && !facts.job.outcome) return stoppedOf(object);
  if (!facts.marks) return undefined;
  if (isData(facts) && metadata.labels?.owner === 'helm' && metadata.labels.status === 'superseded')
    return { isSuperseded: true };
  return HOOK_KEYS.some((key) => valuesOf(metadata, key).length > 0) ? { isHook: true } : undefined;
}

export function gatherDetails(): { details: ReadonlyMap<ObjectFacts, Details>; observe: Observer } {
  const details = new Map<ObjectFacts, Details>();
  const observe: Observer = (facts, object) => {
    const found = detailsOf(facts, object);
    if (found) details.set(facts, found);
  };
  return { details, observe };
}
