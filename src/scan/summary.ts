import { jsonMarkOf } from '../output/json';
import { describeOrigin, describeScope, shortKindName } from '../output/wording';
import { countOf, durationOf, formatCount, someOf, spanOf } from '../util/text';
import { costText } from './cost';
import type { MarkedFamily } from './marked';
import {
  type Family,
  type NamedTotals,
  type PresetFit,
  type Scan,
  weightOfFamily,
  weightOfFit,
} from './result';
import { type State, STATES } from './state';

/** What the table and Markdown both say. */

export interface Row {
  readonly cells: string[];
  readonly state?: State;
  readonly note?: string;
  /** Where there is no room for all rows, those with the most are shown. */
  readonly priority: number;
}

export interface Section {
  readonly heading: string[];
  readonly rows: readonly Row[];
}

const BAR_WIDTH = 12;
/** The groups were asked for, so this many of them come before any cost. */
const FIRST_GROUPS = 6;

export function headlineOf({ totals, marked, minAge, hasFailed, isPartial }: Scan): string {
  const { leftOver, read, byState } = totals;
  const among = `among ${countOf(read, 'object')}`;
  if (leftOver + marked.length === 0 && !hasFailed && !isPartial)
    return `Nothing is left over ${among} (minimum age ${durationOf(minAge)})`;
  const counts = STATES.filter((state) => state === 'dead' || byState[state] > 0).map(
    (state) => `${formatCount(byState[state])} ${state}`,
  );
  const partly = hasFailed || isPartial ? ' that could be read' : '';
  return `${hasFailed ? 'A read failed. ' : ''}${counts.join(', ')} ${among}${partly}`;
}

/** Labels and their texts, below the headline. */
export function factsOf({ origin, scope, totals }: Scan): [string, string][] {
  const cost = costText(totals);
  return [
    ...(cost ? [['cost', cost] as [string, string]] : []),
    describeOrigin(origin),
    ['namespaces', describeScope(scope)],
  ];
}

/** `40 Jobs`. */
export function membersText({ members, kind }: Pick<Family, 'members' | 'kind'>): string {
  return countOf(members.length, shortKindName(kind.name));
}

function familyRow(family: Family, verbose: boolean): Row {
  const { state, namespace, pattern, oldestSeconds, reason, owned, dependents, members } = family;
  const names = members.map(({ name }) => name);
  const notes = [reason, verbose && members.length > 1 && `such as ${someOf(names, 2)}`];
  const cost = [
    costText(family),
    owned ? 'kept by owner' : dependents && `+${formatCount(dependents)} owned`,
  ];
  return {
    state,
    priority: weightOfFamily(family),
    cells: [
      `${namespace}/${pattern}`,
      state,
      membersText(family),
      spanOf(oldestSeconds).replace(/ (.).*/, '$1'),
      cost.filter(Boolean).join(', '),
    ],
    note: notes.filter(Boolean).join('; ') || undefined,
  };
}

function presetRow(fit: PresetFit): Row {
  const actions = (['delete', 'report', 'nudge'] as const).filter((action) => fit[action] > 0);
  return {
    state: 'dead',
    priority: weightOfFit(fit),
    cells: [
      fit.name,
      actions.map((action) => `${action} ${formatCount(fit[action])}`).join(', '),
      costText(fit),
    ],
    note: fit.byChance ? 'it fits only a few of many similar names, probably by chance' : undefined,
  };
}

function markedRow(family: MarkedFamily): Row {
  const { dueAt = 'unknown', rule = 'unknown' } = jsonMarkOf(family.first) ?? {};
  return { priority: 1, cells: [`${family.namespace}/${family.pattern}`, membersText(family), dueAt, rule] };
}

function totalsSection(title: string, all: readonly NamedTotals[], first: number, verbose: boolean): Section {
  const largest = all.reduce((most, { leftOver }) => Math.max(most, leftOver), 1);
  const rows = all
    .filter(({ leftOver }) => leftOver > 0 || verbose)
    .map((totals, index) => ({
      priority: index < first ? Infinity : 0,
      cells: [
        totals.name,
        '█'.repeat(Math.ceil((totals.leftOver / largest) * BAR_WIDTH)),
        `${formatCount(totals.leftOver)} of ${formatCount(totals.read)}`,
        costText(totals),
      ],
    }));
  return { heading: [title, 'left over', 'objects', 'cost'], rows };
}

/** Every section that has rows, with all of them. */
export function sectionsOf(scan: Scan, verbose: boolean): Section[] {
  const { groups, marked, presets, families, namespaces } = scan;
  return [
    totalsSection(groups?.label ?? '', groups?.totals ?? [], FIRST_GROUPS, verbose),
    { heading: ['marked for deletion', 'count', 'first due', 'by rule'], rows: marked.map(markedRow) },
    { heading: ['preset that fits', 'would', 'cost'], rows: presets.map(presetRow) },
    {
      heading: ['other leftovers', 'state', 'count', 'oldest', 'cost'],
      rows: families.map((family) => familyRow(family, verbose)),
    },
    totalsSection('namespace', namespaces, 0, verbose),
  ].filter(({ rows }) => rows.length > 0);
}

/** Says how to see the rows that were left out, if any were. */
export function describeRest(count: number): string[] {
  return count > 0 ? [`-v lists ${countOf(count, 'more row')}.`] : [];
}
