import type { KeyRoute } from '../cel/keys';
import type { FieldPath, Reads } from '../cel/reads';
import { isCustom, isSpelled, type Kind } from '../kube/kinds';
import type { Metadata } from '../kube/objects';
import { fitsWildcard } from '../util/text';

export const ACTIONS = ['delete', 'nudge', 'report'] as const;
export type Action = (typeof ACTIONS)[number];

export const REFERENCE_LEVELS = ['all', 'jobs', 'complete'] as const;

/** One comma-separated part of a label selector. */
export interface Requirement {
  readonly key: string;
  readonly operator: 'in' | 'notin' | 'exists' | 'absent' | '>' | '<';
  readonly values: readonly string[];
  readonly text: string;
}

export interface ShownField {
  readonly text: string;
  readonly path: FieldPath;
}

export interface ConditionInput {
  object: unknown;
  owners: unknown[];
  pods: unknown[];
  now: Date;
}

/** A compiled `when` or `abandoned`. */
export interface Condition {
  readonly source: string;
  readonly reads: Reads;
  readonly keys: readonly KeyRoute[];
  readonly notices: readonly string[];
  evaluate(input: ConditionInput): boolean | { failure: string };
}

/** What to select and what to do with it. Times are in seconds. */
export interface Rule<K = Kind> {
  readonly name: string;
  readonly preset?: string;
  readonly kinds: readonly K[];
  /** Narrows the run's namespaces. A `*` stands for any characters. */
  readonly namespaces?: readonly string[];
  readonly prefixes: readonly string[];
  readonly pattern?: { readonly source: string; readonly matches: (name: string) => boolean };
  readonly selector: readonly Requirement[];
  /** Narrows a rule of a scan by what a selector cannot test. */
  readonly isFor?: (metadata: Metadata) => boolean;
  /** It selects every object of its kinds. */
  readonly all?: boolean;
  readonly minAge: number;
  readonly maxRuntime?: number;
  readonly neverStarted?: number;
  readonly group?: RegExp;
  readonly references: (typeof REFERENCE_LEVELS)[number];
  readonly deleteBoundClaims: boolean;
  readonly when?: Condition;
  readonly abandoned?: Condition;
  readonly deleteAbandoned?: boolean;
  readonly reason?: string;
  readonly grace?: number;
  readonly keepLast?: number;
  readonly keepLastBy?: readonly ShownField[];
  /** An owner that a field names. If the cluster does not serve its kind, the kind's version is empty. */
  readonly ownedBy?: { readonly kind: K; readonly name: ShownField };
  readonly allowManaged?: boolean;
  /** Kinds, as the user spelled them. */
  readonly allowNamedBy?: readonly string[];
  /** Whether its deletes are backed up, for which more kinds are read. */
  readonly backup?: boolean;
  readonly show: readonly ShownField[];
  /** Kinds, as the user spelled them. */
  readonly allowOwners: readonly string[];
  /** Kinds, as spelled, of which the cluster must serve one for the rule to make sense. */
  readonly requires: readonly string[];
  readonly action: Action;
  /** What looks like a mistake in how it is written. */
  readonly notices?: readonly string[];
  /** The keys that the user's own conditions ask for. A preset's are known to be spelt right. */
  readonly keysToCheck?: readonly KeyRoute[];
}

/** A rule whose kinds are still as the user spelled them. */
export type SpelledRule = Rule<string>;

export function appliesIn({ namespaces }: Rule<unknown>, namespace: string): boolean {
  return namespaces?.some((pattern) => fitsWildcard(pattern, namespace)) ?? true;
}

export function rulesIn<R extends Rule>(rules: readonly R[], namespace: string): R[] {
  return rules.filter((rule) => appliesIn(rule, namespace));
}

/** The kinds of owner that a rule names, as spelled. */
export function ownerKindsOf({ allowOwners, ownedBy }: SpelledRule): readonly string[] {
  return ownedBy ? [...allowOwners, ownedBy.kind] : allowOwners;
}

export function readsOwners({ when, abandoned }: Rule<unknown>): boolean {
  return Boolean(when?.reads.owners ?? abandoned?.reads.owners);
}

export function isAllowedOwner(owner: { kind: Kind }, rule: Rule): boolean {
  return rule.allowOwners.some((spelling) => isSpelled(owner.kind, spelling));
}

export function allowsNamedBy({ allowNamedBy }: Rule, kind: Kind): boolean {
  return allowNamedBy?.some((spelling) => isSpelled(kind, spelling)) ?? false;
}

export function hasGrace(rule: Rule): rule is Rule & { grace: number } {
  return rule.grace !== undefined;
}

export function deletesCustomKind({ action, kinds }: Rule): boolean {
  return action === 'delete' && kinds.some(isCustom);
}

/** Whether every rule that deletes a custom kind has this owner's kind in `allowOwners`. */
export function isAllowedLink(link: { kind: Kind }, rules: readonly Rule[]): boolean {
  const deleting = rules.filter(deletesCustomKind);
  return deleting.length > 0 && deleting.every((rule) => isAllowedOwner(link, rule));
}

/** Whether `allowNamedBy` keeps the search from reading a kind. */
export function isLeftOutOfSearch(kind: Kind, rules: readonly Rule[]): boolean {
  return rules.every((rule) => rule.references === 'jobs' || allowsNamedBy(rule, kind));
}
