import type { Decision, Reason } from '../model/decision';
import { isData } from '../model/resources';
import { shorten } from '../util/text';
import type { Details } from './details';

/** In the order of the headline. Only `dead` is proof. */
export const STATES = ['dead', 'stuck', 'unused', 'holds-data', 'released', 'protected'] as const;
export type State = (typeof STATES)[number];

export interface Status {
  readonly state: State;
  /** Why it is stuck, or how to sweep what is protected. */
  readonly reason?: string;
  /** It has finished, and has an owner that exists or may exist. */
  readonly owned?: true;
}

const LONGEST_REASON = 100;
/** A queue may hold a Job back for days. */
const LONG_SUSPENSION = 30 * 86_400;

const DEAD: Status = { state: 'dead' };
const DEAD_WITH_OWNER: Status = { state: 'dead', owned: true };
const UNUSED: Status = { state: 'unused' };
const HOLDS_DATA: Status = { state: 'holds-data' };

const protectedAs = (reason: string): Status => ({ state: 'protected', reason });
const HOOK = protectedAs('finished hook: allowManaged deletes it, and other unused managed objects');
const MANAGED = protectedAs('finished, and a deployment tool would run it again: remove it in that tool');
const NO_CERTIFICATE = protectedAs(
  'its Certificate is gone: the preset cert-manager deletes it after 90 days',
);
export const SUPERSEDED = protectedAs(
  "Helm's record of an old revision: helm upgrade --history-max limits them",
);
export const RELEASED: Status = {
  state: 'released',
  reason: 'Released: its claim is gone, and its disk is not',
};

const isAboutOwner = ({ code }: Reason): boolean => code === 'owner-alive' || code === 'owner-unknown';
const stuck = (reason: string): Status => ({ state: 'stuck', reason: shorten(reason, LONGEST_REASON) });

function statusOfKept(
  { object, rule, reasons, idleSeconds }: Decision,
  details: Details,
): Status | undefined {
  if (isData(object)) return undefined;
  if (reasons.every(isAboutOwner)) return DEAD_WITH_OWNER;
  if (reasons.length === 1 && reasons[0].message === object.marks?.managed)
    return details.isHook ? HOOK : MANAGED;
  const waits =
    reasons.some(({ code }) => code === 'suspended') && !reasons.some(({ code }) => code === 'active-pod');
  const isForgotten = waits && idleSeconds > Math.max(LONG_SUSPENSION, rule.minAge);
  return isForgotten && details.stopped ? stuck(`${details.stopped} for over 30 days`) : undefined;
}

/** What the decision of a rule that selects everything says about an object. Nothing if the object is live. */
export function statusOf(decision: Decision, now: number, details: Details = {}): Status | undefined {
  const { object, rule, action } = decision;
  const { failure } = details;
  if (object.deletion) {
    const finalizers = object.deletion.finalizers.join(', ');
    return decision.stuck ? stuck(`terminating${finalizers && `, held by ${finalizers}`}`) : undefined;
  }
  if (failure) return now - failure.since > rule.minAge ? stuck(failure.reason) : undefined;
  if (action === 'keep') return statusOfKept(decision, details);
  if (!isData(object)) return DEAD;
  if (rule.ownedBy) return NO_CERTIFICATE;
  return object.bound ? HOLDS_DATA : UNUSED;
}

/** What a step of a preset says about its object. A name alone, as `kustomize` goes by, is no proof. */
export function stateOfStep({ object, rule, action }: Decision): State {
  const isByName = rule.prefixes.length + rule.selector.length === 0;
  if (isData(object) && (action === 'report' || isByName)) return object.bound ? 'holds-data' : 'unused';
  return action === 'delete' || action === 'mark' ? 'dead' : 'stuck';
}
