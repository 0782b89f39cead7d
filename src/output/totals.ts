import type { ObjectFacts } from '../model/snapshot';
import { indexBy } from '../util/index-by';
import { formatCount } from '../util/text';
import { type Count, countsOf, type Entry, takenAlongOnly } from './report';
import { resultText, shortKindName } from './wording';

export interface Totals {
  heading: string[];
  rows: { cells: string[]; count?: Pick<Count, 'action' | 'result'> }[];
  /** The columns from this one on hold numbers. */
  firstNumber: number;
}

const MOST_GROUPS = 10;
const WITH_OWNER = 'with its owner';

function byReason(entries: readonly Entry[], takenAlong: ReadonlySet<ObjectFacts>): Totals {
  const rows = countsOf(entries).map((count) => ({
    cells: [resultText(count), shortKindName(count.kind), count.reason, formatCount(count.count)],
    count,
  }));
  const cascades = [...indexBy(takenAlong, ({ kind }) => [shortKindName(kind.name)])].map(
    ([kind, { length }]) => ({
      cells: [WITH_OWNER, kind, '-', formatCount(length)],
      count: { action: 'delete', result: 'done' } as const,
    }),
  );
  return { heading: ['OUTCOME', 'KIND', 'REASON', 'COUNT'], rows: [...rows, ...cascades], firstNumber: 3 };
}

/** A column for each outcome. The busiest groups come first, and the rest share a row. */
function byGroup(
  title: string,
  entries: readonly Entry[],
  groupOf: (entry: Entry) => string,
  verbose: boolean,
): Totals[] {
  const groups = [...indexBy(entries, (entry) => [groupOf(entry)])];
  if (groups.length < 2) return [];
  const outcomes = [...new Set(countsOf(entries).map(resultText))];
  const counted = groups
    .map(([name, members]) => {
      const byOutcome = indexBy(members, (entry) => [resultText(entry)]);
      const acted = members.length - (byOutcome.get('kept')?.length ?? 0);
      return { name, acted, counts: outcomes.map((outcome) => byOutcome.get(outcome)?.length ?? 0) };
    })
    .sort((a, b) => b.acted - a.acted || (a.name < b.name ? -1 : 1));
  const rest = verbose || counted.length <= MOST_GROUPS + 1 ? [] : counted.splice(MOST_GROUPS);
  const sums = outcomes.map((_, column) => rest.reduce((sum, { counts }) => sum + (counts[column] ?? 0), 0));
  if (rest.length > 0) counted.push({ name: `${formatCount(rest.length)} more`, acted: 0, counts: sums });
  const rows = counted.map(({ name, counts }) => ({ cells: [name, ...counts.map(formatCount)] }));
  return [{ heading: [title, ...outcomes.map((outcome) => outcome.toUpperCase())], rows, firstNumber: 1 }];
}

/** The counts by reason, and by rule and by namespace where there are several. */
export function totalsOf(all: readonly Entry[], verbose: boolean): Totals[] {
  const entries = all.filter(({ isDeletedWithOwner }) => !isDeletedWithOwner);
  if (entries.length === 0) return [];
  return [
    byReason(entries, takenAlongOnly(all)),
    ...byGroup('RULE', entries, ({ rule }) => rule.name, verbose),
    ...byGroup('NAMESPACE', entries, ({ object }) => object.namespace, verbose),
  ];
}
