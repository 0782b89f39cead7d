import { jsonMarkOf } from '../output/json';
import { describeOrigin, describeScope, shortKindName } from '../output/wording';
import { countOf, durationOf, formatCount, someOf, spanOf } from '../util/text';
import { bytesText, costText, cpuText } from './cost';
import type { Family, Scan } from './result';
import type { State } from './state';

/** What the table and Markdown both say. */

export interface Row {
  readonly cells: string[];
  readonly state?: State;
  readonly note?: string;
}

export interface Section {
  readonly heading: string[];
  readonly rows: Row[];
  /** Says what was left out. */
  readonly more?: string;
}

const BAR_WIDTH = 12;

export function headlineOf({ totals: { leftOver, read }, minAge }: Scan): string {
  if (leftOver === 0)
    return `Nothing is left over among ${countOf(read, 'object')} (minimum age ${durationOf(minAge)})`;
  return `${formatCount(leftOver)} of ${countOf(read, 'object')} ${leftOver === 1 ? 'is' : 'are'} left over`;
}

/** Labels and their texts, below the headline. */
export function factsOf({ origin, scope, totals }: Scan): [string, string][] {
  const { storageBytes, cpuMillicores, memoryBytes } = totals;
  const requests = [
    cpuMillicores && cpuText(cpuMillicores),
    memoryBytes && `${bytesText(memoryBytes)} of memory`,
  ]
    .filter(Boolean)
    .join(' and ');
  const facts: [string, string][] = [
    ['storage', storageBytes ? `${bytesText(storageBytes)} in bound volumes` : ''],
    ['requests', requests && `${requests}, by stuck or abandoned pods`],
    describeOrigin(origin),
    ['namespaces', describeScope(scope)],
  ];
  return facts.filter(([, text]) => text);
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

/** The presets, the families and the namespaces. Without `verbose`, as many as fit on one screen. */
export function sectionsOf(
  scan: Scan,
  verbose: boolean,
): Record<'marked' | 'presets' | 'families' | 'namespaces', Section> {
  const section = <T>(
    heading: string[],
    all: readonly T[],
    most: number,
    rowOf: (entry: T) => Row,
  ): Section => {
    // One more row takes no more room than the line that would count it.
    const shown = verbose || all.length <= most + 1 ? all : all.slice(0, most);
    const rest = all.length - shown.length;
    return {
      heading,
      rows: shown.map(rowOf),
      more: rest > 0 ? `and ${formatCount(rest)} more (-v lists all)` : undefined,
    };
  };
  const namespaces = scan.namespaces.filter(({ leftOver }) => leftOver > 0 || verbose);
  const largest = namespaces.reduce((most, { leftOver }) => Math.max(most, leftOver), 1);
  return {
    marked: section(['marked for deletion', 'count', 'first due', 'by rule'], scan.marked, 3, (family) => {
      const { dueAt = 'unknown', rule = 'unknown' } = jsonMarkOf(family.first) ?? {};
      return { cells: [`${family.namespace}/${family.pattern}`, membersText(family), dueAt, rule] };
    }),
    presets: section(['preset that fits', 'would', 'cost'], scan.presets, 4, (fit) => {
      const actions = (['delete', 'report', 'nudge'] as const).filter((action) => fit[action] > 0);
      return {
        cells: [
          fit.name,
          actions.map((action) => `${action} ${formatCount(fit[action])}`).join(', '),
          costText(fit),
        ],
      };
    }),
    families: section(['other leftovers', 'state', 'count', 'oldest', 'cost'], scan.families, 6, (family) =>
      familyRow(family, verbose),
    ),
    namespaces: section(['namespace', 'left over', 'objects', 'cost'], namespaces, 4, (totals) => ({
      cells: [
        totals.name,
        '█'.repeat(Math.ceil((totals.leftOver / largest) * BAR_WIDTH)),
        `${formatCount(totals.leftOver)} of ${formatCount(totals.read)}`,
        costText(totals),
      ],
    })),
  };
}
