import { OPERATIONS } from '../model/operations';
import type { Expectation } from '../read/source';
import { suggestionFor } from '../util/suggest';
import { countOf, formatCount, labelOf, quoted } from '../util/text';
import { describeOwners, type Report } from './report';

const ACTIONS = ['keep', ...Object.keys(OPERATIONS)];
const NOT_SELECTED = { action: 'keep', why: 'no rule selects it' };

/** By UID, what the plan does with an object. */
function fatesIn({ entries }: Report): Map<string, typeof NOT_SELECTED> {
  const fates = new Map<string, typeof NOT_SELECTED>();
  for (const { object, rule, action, reasons } of entries)
    fates.set(object.uid, { action, why: `rule ${rule.name}, ${reasons[0].code}: ${reasons[0].message}` });
  for (const object of entries.flatMap(({ takesAlong }) => takesAlong ?? []))
    fates.set(object.uid, { action: 'delete', why: describeOwners(object) });
  return fates;
}

/** Each expectation that does not hold is an error. */
export function checkExpectations(expectations: readonly Expectation[], report: Report): void {
  if (expectations.length === 0) return;
  const fates = fatesIn(report);
  const unmet = expectations.flatMap(({ object, action: expected }) => {
    const { action, why } = fates.get(object.uid) ?? NOT_SELECTED;
    const subject = `sweeper/expect: ${labelOf(object)}${object.namespace && ` in ${object.namespace}`}`;
    if (!ACTIONS.includes(expected))
      return `${subject} expects ${quoted(expected)}, which is no action: ${suggestionFor(expected, ACTIONS)}`;
    return action === expected ? [] : `${subject} expects ${expected}, but the plan has ${action} (${why})`;
  });
  for (const message of unmet) report.problems.fail(message);
  const met = formatCount(expectations.length - unmet.length);
  report.problems.notice(`sweeper/expect: ${met} of ${countOf(expectations.length, 'expectation')} met`);
}
