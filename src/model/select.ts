import type { Requirement, Rule } from './rule';
import { includesKind, type Kind } from '../kube/kinds';
import type { Metadata } from '../kube/objects';
import type { ObjectFacts } from './snapshot';

export const NO_RULES: readonly Rule[] = [];

/** A set of rules, and which of them select each object that was read. */
export interface Selection {
  readonly rules: readonly Rule[];
  /** In the order of the rules. */
  readonly rulesOf: (object: ObjectFacts) => readonly Rule[];
}

export function meets(labels: Record<string, unknown>, { key, operator, values }: Requirement): boolean {
  const value = Object.hasOwn(labels, key) ? String(labels[key]) : undefined;
  const listed = value !== undefined && values.includes(value);
  const excess = /^\d+$/.test(value ?? '') ? Number(value) - Number(values[0]) : NaN;
  const outcomes = {
    exists: value !== undefined,
    absent: value === undefined,
    in: listed,
    notin: !listed,
    '>': excess > 0,
    '<': excess < 0,
  };
  return outcomes[operator];
}

/** What stops a rule from selecting an object: its kind, its name or one label requirement. */
export function mismatchOf(
  rule: Rule,
  kind: Kind,
  { name, labels }: Metadata,
): 'kind' | 'prefix' | 'pattern' | Requirement | undefined {
  if (!includesKind(rule.kinds, kind)) return 'kind';
  if (rule.prefixes.length > 0 && !rule.prefixes.some((prefix) => name.startsWith(prefix))) return 'prefix';
  const unmet = rule.selector.find((requirement) => !meets(labels ?? {}, requirement));
  // The pattern comes last, since it costs the most.
  return unmet ?? (rule.pattern?.matches(name) === false ? 'pattern' : undefined);
}
