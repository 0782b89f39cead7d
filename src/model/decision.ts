import type { Kind } from '../kube/kinds';
import type { Action, Rule } from './rule';
import type { ObjectFacts, Problem, Snapshot } from './snapshot';

export const SWEEP_CODES = [
  'finished',
  'orphaned',
  'matched',
  'deadline-exceeded',
  'never-started',
  'abandoned',
] as const;

/** In the order in which a decision lists them. */
export const GUARD_CODES = [
  'terminating',
  'protected',
  'active-pod',
  'suspended',
  'unfinished',
  'group-active',
  'in-use',
  'named-by',
  'job-kept',
  'owner-alive',
  'owner-unknown',
  'owns-kept',
  'holds-data',
  'condition-not-met',
  'recent',
  'too-young',
] as const;

/** Besides the guards, the plan can leave an object for a later run. */
export const KEEP_CODES = [...GUARD_CODES, 'in-grace', 'not-in-plan', 'limit-reached'] as const;

export type GuardCode = (typeof GUARD_CODES)[number];
export type ReasonCode = (typeof SWEEP_CODES | typeof KEEP_CODES)[number];

export interface Reason {
  readonly code: ReasonCode;
  readonly message: string;
}

export type Reasons = readonly [Reason, ...Reason[]];

/** What is to happen to one selected object, and why. */
export interface Decision {
  readonly object: ObjectFacts;
  readonly rule: Rule;
  readonly action: Action | 'mark' | 'unmark' | 'keep';
  readonly reasons: Reasons;
  /** Negative if its last activity is in the future. */
  readonly idleSeconds: number;
  /** The objects that this run must delete first. The members of a large group share one list. */
  readonly after: readonly ObjectFacts[];
  /** What the garbage collector deletes with it, owners before their dependents. */
  readonly takesAlong?: readonly ObjectFacts[];
  /** When what keeps it ends, if nothing touches it. */
  due?: { at: number; in: number };
  /** Terminating for longer than its rule's `minAge`. */
  stuck?: boolean;
  /** Which expression of its rule could not be evaluated, and why. */
  failure?: { key: 'when' | 'abandoned'; why: string };
  problems?: readonly Problem[];
  /** One of its reasons says nothing about whether it is alive. */
  inDoubt?: true;
  /** Only a read of this kind keeps it, and a run need not make that read. */
  keptByOptionalRead?: Kind;
  /** Of an object that waits for a grace period: the objects that must be deleted first, when it is due. */
  readonly waitsWith?: readonly ObjectFacts[];
}

/** A decision to do something. */
export type Step = Decision & { readonly action: Exclude<Decision['action'], 'keep'> };

/** One namespace's decisions, one for each selected object. The steps among them are in their order. */
export interface Plan {
  readonly snapshot: Snapshot;
  readonly decisions: readonly Decision[];
  /** Why nothing could be decided. */
  readonly error?: string;
  /** Why only its unmarks may be carried out. */
  readonly aborted?: string;
}

/** From this length on, a list of objects is gone through once, and not once for each that depends on it. */
export const LONG_LIST = 16;

export const NO_OBJECTS: readonly ObjectFacts[] = [];

export function isStep(decision: Decision): decision is Step {
  return decision.action !== 'keep';
}

export function keptFor({ object, rule, idleSeconds }: Decision, reasons: Reasons): Decision {
  return { object, rule, action: 'keep', reasons, idleSeconds, after: NO_OBJECTS };
}

/** Works a result out once for each list of prerequisites, since thousands of decisions may share a long one. */
export function perList<T>(derive: (after: Decision['after']) => T): (after: Decision['after']) => T {
  const known = new WeakMap<Decision['after'], T>();
  return (after) => {
    if (after.length < LONG_LIST) return derive(after);
    if (!known.has(after)) known.set(after, derive(after));
    return known.get(after) as T;
  };
}

/** By UID, what a reviewed dry run planned. */
export type ReviewedPlan = ReadonlyMap<
  string,
  { action: string; rule?: string; takesAlong?: readonly string[] }
>;
