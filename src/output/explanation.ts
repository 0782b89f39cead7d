import { isInScope, type Scope } from '../config/scope';
import { apiVersionOf, type Kind } from '../kube/kinds';
import type { ApiObject } from '../kube/objects';
import { fieldsOf, fieldText } from '../model/fields';
import type { Rule } from '../model/rule';
import { mismatchOf, reservedReasonOf } from '../model/select';
import { labelOf, printable, someOf, spanOf } from '../util/text';
import { toJsonObject } from './json';
import type { JsonObject } from './json-schema';
import { labelled, type Layout } from './layout';
import type { Entry, Report } from './report';
import { describeCascade, describeOrigin, describeRule, idleOf, resultText } from './wording';

const COLUMN = 21;

function whyNotSelected(rule: Rule, kind: Kind, object: ApiObject): string {
  const reserved = reservedReasonOf(kind, object);
  if (reserved) return `no rule can select it: ${reserved}`;
  const mismatch = mismatchOf(rule, kind, object.metadata);
  if (mismatch === 'kind')
    return `the rule ${rule.name} is for ${rule.kinds.map(({ name }) => name).join(', ')}`;
  if (mismatch === 'namespace')
    return `the rule ${rule.name} is for the namespace ${rule.namespaces?.join(' or ') ?? ''}`;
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

type Fact = [label: string, text: string | false | undefined];

const reasonFact = ({ code, message }: JsonObject['reasons'][number]): Fact => [code, message];

function factsOf(entry: Entry): Fact[] {
  const { object, rule, reasons, after, due } = entry;
  const { dueAt } = toJsonObject(entry);
  return [
    ['rule', describeRule(rule)],
    ['when', rule.when?.source],
    ['abandoned if', rule.abandoned?.source],
    ['series by', rule.keepLastBy?.map(({ text }) => text).join(', ')],
    ['rule says', rule.reason],
    ['idle', idleOf(entry)],
    ...reasons.map(reasonFact),
    [
      reasons.at(-1)?.code === 'too-young' && reasons[0].code !== 'protected' ? 'old enough' : 'due',
      due && dueAt && `in ${spanOf(due.in)} (${dueAt}), if nothing touches it`,
    ],
    ['cascade', describeCascade(entry, Infinity)],
    ['after', after.length > 0 && someOf(after.map(labelOf), 10)],
    ...fieldsOf(object, rule).map(([path, value]): Fact => ['field', `${path}: ${fieldText(value)}`]),
  ];
}

/** The decision on each object of one name, for people. In a dry run, only what is deleted with its owner has a note. */
export function* explanationLines(
  { entries, origin }: Report,
  others: readonly JsonObject[],
  layout: Layout,
): Generator<string> {
  const described = [
    ...entries.map((entry) => ({ ...toJsonObject(entry), fate: resultText(entry), facts: factsOf(entry) })),
    ...others.map((object) => ({ ...object, fate: 'not selected', facts: object.reasons.map(reasonFact) })),
  ];
  for (const [index, { kind, name, namespace, note, fate, facts }] of described.entries()) {
    if (index > 0) yield '';
    yield layout.paint.bold(
      printable(`${kind}/${name} in ${namespace}: ${note ? 'would delete with its owner' : fate}`),
    );
    const all: Fact[] = [['note', note], ...(origin ? [describeOrigin(origin)] : []), ...facts];
    for (const [label, text] of all) if (text) yield* labelled(`  ${label}`, text, COLUMN, layout);
  }
}
