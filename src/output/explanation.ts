import type { Rule } from '../model/rule';
import { isInScope, type Scope } from '../config/scope';
import { fieldsOf, fieldText } from '../model/fields';
import { reservedReasonOf } from '../model/reserved';
import { mismatchOf } from '../model/select';
import { apiVersionOf, type Kind } from '../kube/kinds';
import type { ApiObject } from '../kube/objects';
import { labelOf, someOf, spanOf } from '../util/phrases';
import { printable } from '../util/printable';
import { toJsonObject } from './json';
import type { JsonObject } from './json-schema';
import { labelled, type Layout } from './layout';
import type { Entry, Report } from './report';
import { describeCascade, describeOrigin, describeRule, resultText, idleOf } from './wording';

const COLUMN = 21;

function whyNotSelected(rule: Rule, kind: Kind, object: ApiObject): string {
  const reserved = reservedReasonOf(kind, object);
  if (reserved) return `no rule can select it: ${reserved}`;
  const mismatch = mismatchOf(rule, kind, object.metadata);
  if (mismatch === 'kind')
    return `the rule ${rule.name} is for ${rule.kinds.map(({ name }) => name).join(', ')}`;
  if (mismatch === 'prefix')
    return `the rule ${rule.name} wants a name that starts with ${rule.prefixes.join(' or ')}`;
  if (mismatch === 'pattern')
    return `the rule ${rule.name} wants a whole name that matches ${rule.pattern?.source ?? ''}`;
  if (mismatch) return `the rule ${rule.name} wants labels that meet ${mismatch.text}`;
  return 'it was created after the objects were read';
}

/** An object that no rule selects, with the cause for each rule. */
export function unselected(kind: Kind, object: ApiObject, rules: readonly Rule[], scope: Scope): JsonObject {
  const { namespace = '', name, uid } = object.metadata;
  const causes = isInScope(scope, namespace)
    ? new Set(rules.map((rule) => whyNotSelected(rule, kind, object)))
    : [`the namespace ${namespace} is not swept`];
  return {
    namespace,
    apiVersion: apiVersionOf(kind),
    kind: kind.name,
    name,
    uid,
    action: 'keep',
    reasons: [...causes].map((message) => ({ code: 'not-selected', message })),
  };
}

function factsOf(entry: Entry): [string, string][] {
  const { object, rule, reasons, after, due } = entry;
  const { dueAt } = toJsonObject(entry);
  const facts: [string, string | false | undefined][] = [
    ['rule', describeRule(rule)],
    ['when', rule.when?.source],
    ['abandoned if', rule.abandoned?.source],
    ['series by', rule.keepLastBy?.map(({ text }) => text).join(', ')],
    ['rule says', rule.reason],
    ['idle', idleOf(entry)],
    ...reasons.map(({ code, message }): [string, string] => [code, message]),
    [
      reasons.at(-1)?.code === 'too-young' && reasons[0].code !== 'protected' ? 'old enough' : 'due',
      due && dueAt && `in ${spanOf(due.in)} (${dueAt}), if nothing touches it`,
    ],
    ['note', entry.note],
    ['cascade', describeCascade(entry, Infinity)],
    ['after', after.length > 0 && someOf(after.map(labelOf), 10)],
    ...fieldsOf(object, rule).map(([path, value]): [string, string] => [
      'field',
      `${path}: ${fieldText(value)}`,
    ]),
  ];
  return facts.flatMap(([label, text]) => (text ? [[label, text]] : []));
}

/** The decision on each object of one name, for people. `takenAlong` has the UIDs of those that are deleted with an owner. */
export function* explanationLines(
  { entries, origin }: Report,
  others: readonly JsonObject[],
  takenAlong: ReadonlySet<string>,
  layout: Layout,
): Generator<string> {
  const described = [
    ...entries.map((entry) => ({
      ...toJsonObject(entry),
      fate: resultText(entry),
      facts: factsOf(entry),
    })),
    ...others.map((object) => ({
      ...object,
      fate: 'not selected',
      facts: [
        ...object.reasons.map(({ code, message }) => [code, message]),
        ...(object.note ? [['note', object.note]] : []),
      ],
    })),
  ];
  for (const [index, { kind, name, namespace, uid, fate, facts }] of described.entries()) {
    if (index > 0) yield '';
    yield layout.paint.bold(
      printable(
        `${kind}/${name} in ${namespace}: ${takenAlong.has(uid) ? 'would be deleted with its owner' : fate}`,
      ),
    );
    for (const [label = '', text = ''] of [...(origin ? [describeOrigin(origin)] : []), ...facts])
      yield* labelled(`  ${label}`, text, COLUMN, layout);
  }
}
