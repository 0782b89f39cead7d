import { DEFAULT_PRESET } from '../config/presets';
import { isInScope, type Scope } from '../config/scope';
import { apiVersionOf, type Kind } from '../kube/kinds';
import type { ApiObject } from '../kube/objects';
import { fieldsOf, fieldText } from '../model/fields';
import { HOW_TO_KEEP } from '../model/operations';
import type { Rule } from '../model/rule';
import { mismatchOf, reservedReasonOf } from '../model/select';
import type { Marks } from '../model/snapshot';
import { graceMarkOf } from '../read/activity';
import { marksOf } from '../read/marks';
import { labelOf, LAST_TIME, printable, someOf, spanOf, timestampOf } from '../util/text';
import { parseTime } from '../util/time';
import { jsonMarkOf, toJsonObject } from './json';
import type { JsonObject } from './json-schema';
import { labelled, type Layout } from './layout';
import { type Entry, isInGrace, type Report } from './report';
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
    return `the rule ${rule.name} selects only names that start with ${rule.prefixes.join(' or ')}`;
  if (mismatch === 'pattern')
    return `the rule ${rule.name} selects only whole names that match ${rule.pattern?.source ?? ''}`;
  if (mismatch) return `the rule ${rule.name} selects only labels that match ${mismatch.text}`;
  return 'it was created after the objects were read';
}

/** An object that has no decision. */
export interface Undecided {
  readonly json: JsonObject;
  readonly marks?: Marks;
}

/** Gives the cause for each rule. Without rules, the object's grace mark is all that is known. */
export function undecided(
  kind: Kind,
  object: ApiObject,
  rules: readonly Rule[] | undefined,
  scope: Scope,
): Undecided {
  const { namespace = '', name, uid } = object.metadata;
  const causes = isInScope(scope, namespace)
    ? new Set(rules?.map((rule) => whyNotSelected(rule, kind, object)))
    : [`the namespace ${namespace} is not swept`];
  const reasons = rules
    ? [...causes].map((message) => ({ code: 'not-selected', message }))
    : [{ code: 'in-grace', message: 'it has a grace mark, and was not checked with any rule' }];
  const marked = jsonMarkOf(graceMarkOf(object) ?? {});
  return {
    json: {
      namespace,
      apiVersion: apiVersionOf(kind),
      kind: kind.name,
      name,
      uid,
      action: 'keep',
      reasons,
      marked,
    },
    marks: marksOf(object.metadata),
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
      due && dueAt && `in ${spanOf(due.in)} (${dueAt}), if nothing changes it`,
    ],
    ['cascade', describeCascade(entry.takesAlong, Infinity)],
    ['after', after.length > 0 && someOf(after.map(labelOf), 10)],
    ...fieldsOf(object, rule).map(([path, value]): Fact => ['field', `${path}: ${fieldText(value)}`]),
  ];
}

export const DEFAULT_RULES_NOTE = `no rules were given, so only the default preset ${DEFAULT_PRESET} was checked. For the answer of a run, give its --config or --preset`;

function describeTime(at: number, secondsLeft: number): string {
  return `${timestampOf(at)} (${secondsLeft > 0 ? `in ${spanOf(secondsLeft)}` : 'that time has passed'})`;
}

/** What an object's grace mark says by itself. */
function fateByMark({ dueAt }: NonNullable<JsonObject['marked']>, marks: Marks = {}, now: number): string {
  if (marks.keep ?? marks.unreadable ?? (marks.keepUntil ?? -Infinity) > now)
    return 'marked, but now protected, so the next run removes the grace mark';
  if (!dueAt) return 'marked, and will be deleted when the grace period of its rule ends';
  return `marked, and will be deleted after ${describeTime(parseTime(dueAt), parseTime(dueAt) - now)}`;
}

function fateInGrace({ action, object }: Entry): string {
  if (action === 'mark') return 'would mark, and delete';
  return object.markedAt === undefined ? 'will be deleted' : 'marked, and will be deleted';
}

/** Nothing if the rules keep or ignore an object for reasons that say nothing about its mark. */
function fateByRules(entry: Entry, usesDefaultRules: boolean): string | undefined {
  const { action, rule, due, object } = entry;
  if (isInGrace(entry) && due && due.at < LAST_TIME)
    return `${fateInGrace(entry)} after ${describeTime(due.at, due.in)}`;
  if (action === 'delete' && rule.grace) return 'would delete now, since its grace period has ended';
  const ignoresMark = !rule.grace && (usesDefaultRules || action === 'keep');
  return object.markedAt !== undefined && ignoresMark ? undefined : resultText(entry);
}

function markFacts({ marked }: JsonObject): Fact[] {
  if (!marked) return [];
  const { at = 'an unknown time', rule } = marked;
  return [
    ['marked', `at ${at}, by ${rule ? `the rule ${rule}` : 'a rule that the grace mark does not name'}`],
    ['', HOW_TO_KEEP],
  ];
}

/** The decision on each object of one name, for people. In a dry run, only what is deleted with its owner has a note. */
export function* explanationLines(
  { entries, origin, startedAt }: Report,
  others: readonly Undecided[],
  { usesDefaultRules, layout }: { usesDefaultRules: boolean; layout: Layout },
): Generator<string> {
  const described = [
    ...entries.map((entry) => ({
      json: toJsonObject(entry),
      marks: entry.object.marks,
      fate: fateByRules(entry, usesDefaultRules),
      facts: factsOf(entry),
    })),
    ...others.map((other) => ({ ...other, fate: undefined, facts: other.json.reasons.map(reasonFact) })),
  ];
  for (const [index, { json, marks, fate, facts }] of described.entries()) {
    const { kind, name, namespace, note, marked } = json;
    const own = fate ?? (marked ? fateByMark(marked, marks, startedAt) : 'not selected');
    if (index > 0) yield '';
    yield layout.paint.bold(
      printable(`${kind}/${name} in ${namespace}: ${note ? 'would delete with its owner' : own}`),
    );
    const all: Fact[] = [
      ['note', note],
      ...markFacts(json),
      ...(origin ? [describeOrigin(origin)] : []),
      ['rules', usesDefaultRules && DEFAULT_RULES_NOTE],
      ...facts,
    ];
    for (const [label, text] of all) if (text) yield* labelled(`  ${label}`, text, COLUMN, layout);
  }
}
