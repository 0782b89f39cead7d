import type { Scope } from '../config/scope';
import { CLAIM } from '../kube/kinds';
import { OPERATIONS, type Result } from '../model/operations';
import type { Rule } from '../model/rule';
import type { Origin } from '../read/source';
import { indexBy } from '../util/index-by';
import {
  countOf,
  durationOf,
  formatCount,
  labelOf,
  LAST_TIME,
  someOf,
  spanOf,
  timestampOf,
} from '../util/text';
import { type Entry, isInGrace, type Report } from './report';

/** `would delete`, `deleted`, `kept`. */
export function resultText({ action, result }: Pick<Entry, 'action' | 'result'>): string {
  if (action === 'keep' || result === undefined) return 'kept';
  const texts: Record<Result, string> = {
    planned: `would ${action}`,
    done: OPERATIONS[action].pastTense,
    gone: 'already gone',
    changed: `not ${OPERATIONS[action].pastTense} (changed)`,
    failed: `failed to ${action}`,
    skipped: `skipped ${action}`,
  };
  return texts[result];
}

export function shortKindName(name: string): string {
  return name === CLAIM.name ? 'PVC' : name;
}

export function idleOf({ idleSeconds }: Entry): string {
  return spanOf(Math.max(idleSeconds, 0));
}

export function describeOrigin(origin: Origin): [label: string, text: string] {
  return 'file' in origin ? ['file', origin.file] : ['context', `${origin.context} (${origin.server})`];
}

/** What a report opens with, as labels and their texts. */
export function openingOf(report: Report): [label: string, text: string][] {
  const { runId, clusterName, origin, scope, read = 0, entries } = report;
  const lines: [string, string | undefined][] = [
    ['run', runId || undefined],
    ['cluster', clusterName],
    ...(origin ? [describeOrigin(origin)] : []),
    ['namespaces', scope && describeScope(scope)],
    ['objects', `${formatCount(read)} read, ${formatCount(entries.length)} selected`],
  ];
  return lines.filter((line): line is [string, string] => line[1] !== undefined);
}

function describeLabels(selector: Rule['selector']): string {
  return selector.length > 0 ? ` labelled ${selector.map(({ text }) => text).join(', ')}` : '';
}

export function describeScope({ namespaces, excluded, selector }: Scope): string {
  if (typeof namespaces === 'string')
    return `all${describeLabels(selector ?? [])} but ${someOf(excluded, 10)}`;
  return someOf(namespaces, 10) || 'no namespace';
}

/** `Job, Secret named job-* with team=build`. */
export function describeSelection({ kinds, namespaces, prefixes, pattern, selector }: Rule): string {
  const named = prefixes.length > 0 ? ` named ${prefixes.map((prefix) => `${prefix}*`).join(' or ')}` : '';
  const narrowed = named + (pattern ? ` matching ${pattern.source}` : '') + describeLabels(selector);
  const names = kinds.map(({ name }) => shortKindName(name)).join(', ');
  return (
    (narrowed ? names + narrowed : `every ${names}`) + (namespaces ? ` in ${someOf(namespaces, 10)}` : '')
  );
}

export function describeRule(rule: Rule): string {
  const { when, grace, keepLast, abandoned, deleteAbandoned, action } = rule;
  const condition = [
    grace && ` and ${durationOf(grace)} of grace`,
    when && ', if its condition holds',
    keepLast && `, except the newest ${keepLast} of each series`,
    abandoned &&
      (deleteAbandoned && action === 'delete' ? '; delete abandoned pods' : '; report what is abandoned'),
  ]
    .filter(Boolean)
    .join('');
  return `${rule.name}: ${rule.action} ${describeSelection(rule)} after ${durationOf(rule.minAge)} idle${condition}`;
}

/** `also deletes 2 Pods, 1 Secret: Secret/token`. Pods are only counted. */
export function describeCascade(takesAlong: Entry['takesAlong'], mostNames: number): string | undefined {
  if (!takesAlong?.length) return undefined;
  const byKind = [...indexBy(takesAlong, ({ kind }) => [shortKindName(kind.name)])];
  const names = someOf(takesAlong.filter(({ pod }) => !pod).map(labelOf), mostNames);
  return `also deletes ${byKind.map(([kind, { length }]) => countOf(length, kind)).join(', ')}${names && `: ${names}`}`;
}

/** `due in 23 hours (2027-01-31T10:00:00Z)`, for an object in its grace period. */
export function describeDue(entry: Entry): string | undefined {
  const { due } = entry;
  return isInGrace(entry) && due && due.at < LAST_TIME
    ? `due in ${spanOf(due.in)} (${timestampOf(due.at)})`
    : undefined;
}

/** The line that records one write in the log. */
export function describeOutcome(entry: Entry): string {
  const { object, rule, reasons, note } = entry;
  const idle = idleOf(entry).replace(/ (.).*/, '$1');
  const why = entry.action === 'keep' ? reasons[0].message : `${reasons[0].code}, idle ${idle}`;
  const more = [note, describeDue(entry), describeCascade(entry.takesAlong, Infinity)]
    .filter(Boolean)
    .join('; ');
  return `${resultText(entry)} ${labelOf(object)} in ${object.namespace} (${why}, rule ${rule.name}, uid ${object.uid})${more && `: ${more}`}`;
}
