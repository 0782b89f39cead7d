import type { Rule } from '../config/rule';
import { isInScope, type Scope } from '../config/scope';
import { fieldsOf, fieldText } from '../decide/fields';
import { mismatchOf } from '../decide/select';
import type { Verdict } from '../decide/verdict';
import type { Kind } from '../kube/kinds';
import type { ApiObject } from '../kube/objects';
import { labelOf, someOf, spanOf } from '../text/phrases';
import { printable } from '../text/printable';
import { toJsonObject } from './json';
import type { JsonObject } from './json-schema';
import { labelled, type Layout } from './layout';
import type { Report } from './report';
import { describeOrigin, describeRule, fateOf, idleOf } from './wording';

const COLUMN = 21;

function whyPassedOver(rule: Rule, kind: Kind, { metadata }: ApiObject): string {
  const mismatch = mismatchOf(rule, kind, metadata);
  if (mismatch === 'kind')
    return `the rule ${rule.name} is for ${rule.kinds.map(({ name }) => name).join(', ')}`;
  if (mismatch === 'prefix')
    return `the rule ${rule.name} wants a name that starts with ${rule.prefixes.join(' or ')}`;
  if (mismatch) return `the rule ${rule.name} wants labels that meet ${mismatch.text}`;
  return "Helm's release Secrets and service account tokens are never selected, nor is what was made after the reading";
}

/** An object that no rule selects, with the cause for each rule. */
export function unselected(kind: Kind, object: ApiObject, rules: readonly Rule[], scope: Scope): JsonObject {
  const { namespace = '', name, uid } = object.metadata;
  const causes = isInScope(scope, namespace)
    ? new Set(rules.map((rule) => whyPassedOver(rule, kind, object)))
    : [`the namespace ${namespace} is not swept`];
  return {
    namespace,
    kind: kind.name,
    name,
    uid,
    action: 'keep',
    reasons: [...causes].map((message) => ({ code: 'not-selected', message })),
  };
}

function factsOf(verdict: Verdict): [string, string][] {
  const { item, rule, reasons, after, due } = verdict;
  const { dueAt } = toJsonObject(verdict);
  const facts: [string, string | false | undefined][] = [
    ['rule', describeRule(rule)],
    ['when', rule.when?.source],
    ['idle', idleOf(verdict)],
    ...reasons.map(({ code, message }): [string, string] => [code, message]),
    ['old enough', due && dueAt && `in ${spanOf(due.in)} (${dueAt}), if nothing touches it`],
    ['note', verdict.note],
    [
      'after',
      after.length > 0 &&
        someOf(
          after.map((earlier) => labelOf(earlier.item)),
          10,
        ),
    ],
    ...fieldsOf(item, rule).map(([path, value]): [string, string] => [
      'field',
      `${path}: ${fieldText(value)}`,
    ]),
  ];
  return facts.flatMap(([label, text]) => (text ? [[label, text]] : []));
}

/** The verdict on each object of one name, for people. */
export function* explanationLines(
  { verdicts, origin }: Report,
  others: readonly JsonObject[],
  layout: Layout,
): Generator<string> {
  const entries = [
    ...verdicts.map((verdict) => ({
      ...toJsonObject(verdict),
      fate: fateOf(verdict),
      facts: factsOf(verdict),
    })),
    ...others.map((object) => ({
      ...object,
      fate: 'not selected',
      facts: object.reasons.map(({ code, message }) => [code, message] as const),
    })),
  ];
  for (const [index, { kind, name, namespace, fate, facts }] of entries.entries()) {
    if (index > 0) yield '';
    yield layout.paint.bold(printable(`${kind}/${name} in ${namespace}: ${fate}`));
    for (const [label, text] of [...(origin ? [describeOrigin(origin)] : []), ...facts])
      yield* labelled(`  ${label}`, text, COLUMN, layout);
  }
}
