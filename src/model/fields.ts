import { valueAt } from '../kube/objects';
import type { Rule } from './rule';
import type { ObjectFacts } from './snapshot';

type Plain = string | number | boolean | null;
export type FieldValue = Plain | Plain[];

/** A map could hold anything, a pod's environment included. */
const WITHHELD = '(not shown: name a single value)';

/** An integer that a double would round becomes a string, so that jq and JavaScript leave it exact. */
function plain(value: unknown): Plain {
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  return typeof value === 'object' && value !== null ? WITHHELD : (value as Plain);
}

/** The object's fields at the version that the rule names. */
export function bodyFor({ kind, body, bodyByVersion }: ObjectFacts, rule: Rule): unknown {
  if (!bodyByVersion) return body;
  const version = rule.kinds.find(({ id }) => id === kind.id)?.version ?? '';
  return version === kind.version ? body : bodyByVersion[version];
}

/** The rule's `show` fields that the object has, by their paths. */
export function fieldsOf(object: ObjectFacts, rule: Rule): [string, FieldValue][] {
  return rule.show.flatMap(({ text, path }) => {
    const value = valueAt(bodyFor(object, rule), path);
    return value === undefined ? [] : [[text, Array.isArray(value) ? value.map(plain) : plain(value)]];
  });
}

export function fieldText(value: FieldValue): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}
