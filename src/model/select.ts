import { CONFIG_MAP, includesKind, type Kind, SECRET } from '../kube/kinds';
import type { ApiObject, Metadata } from '../kube/objects';
import { appliesIn, type Requirement, type Rule } from './rule';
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

/** What stops a rule from selecting an object: its kind, its namespace, its name or one label requirement. */
export function mismatchOf(
  rule: Rule,
  kind: Kind,
  { namespace = '', name, labels }: Metadata,
): 'kind' | 'namespace' | 'prefix' | 'pattern' | Requirement | undefined {
  if (!includesKind(rule.kinds, kind)) return 'kind';
  if (!appliesIn(rule, namespace)) return 'namespace';
  if (rule.prefixes.length > 0 && !rule.prefixes.some((prefix) => name.startsWith(prefix))) return 'prefix';
  const unmet = rule.selector.find((requirement) => !meets(labels ?? {}, requirement));
  // The pattern comes last, since it costs the most.
  return unmet ?? (rule.pattern?.matches(name) === false ? 'pattern' : undefined);
}

const HELM_RECORD = "it is a Helm release's record";

const SECRET_TYPES: ReadonlyMap<string | undefined, string> = new Map([
  ['helm.sh/release.v1', HELM_RECORD],
  ['kubernetes.io/service-account-token', 'it is a service account token'],
  ['bootstrap.kubernetes.io/token', 'it is a bootstrap token'],
]);

const CA_BUNDLES = ['kube-root-ca.crt', 'openshift-service-ca.crt', 'istio-ca-root-cert'];

/** Why no rule can select an object, whatever the rule says. */
export function reservedReasonOf(kind: Kind, { type, metadata: { name } }: ApiObject): string | undefined {
  if (!kind.namespaced) return 'it is cluster-scoped';
  if (kind.id === SECRET.id) return SECRET_TYPES.get(type);
  if (kind.id !== CONFIG_MAP.id) return undefined;
  if (name.startsWith('sh.helm.release.')) return HELM_RECORD;
  return CA_BUNDLES.includes(name) ? 'it is the CA bundle that every namespace gets' : undefined;
}
