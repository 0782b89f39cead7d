import type { ChalkInstance } from 'chalk';
import type { Verdict } from '../decide/verdict';
import { countOf, formatCount } from '../text/phrases';
import { printable } from '../text/printable';
import { labelled, type Layout, wrap } from './layout';
import { type Count, countsOf, groupedByFate, type Report } from './report';
import { commonExplanation, rowsOf, type RowStyle } from './rows';
import {
  describeOrigin,
  describeRule,
  describeScope,
  describeSelection,
  fateOf,
  shortKindName,
} from './wording';

const LABEL_COLUMN = 12;

function colourOf({ action, result }: Count, paint: ChalkInstance): ChalkInstance {
  if (action === 'keep') return paint.green;
  return result === 'failed'
    ? paint.red
    : result === 'planned' || result === 'done'
      ? paint.yellow
      : paint.cyan;
}

function* opening({ origin, scope, rules, read, verdicts }: Report, layout: Layout): Generator<string> {
  const line = (label: string, text: string): string[] => labelled(label, text, LABEL_COLUMN, layout);
  if (origin) yield* line(...describeOrigin(origin));
  if (scope) yield* line('namespaces', describeScope(scope));
  for (const [index, rule] of rules.entries()) yield* line(index === 0 ? 'rules' : '', describeRule(rule));
  yield* line('objects', `${formatCount(read ?? 0)} read, ${formatCount(verdicts.length)} selected`);
}

function* sections(verdicts: readonly Verdict[], style: RowStyle): Generator<string> {
  const listed = verdicts.filter(
    ({ action, item, note }) => style.verbose || action !== 'keep' || (item.deletion ?? note),
  );
  for (const { count, members: section } of groupedByFate(listed)) {
    const explanation = commonExplanation(section);
    const fate = fateOf(count).replace(/^./, (letter) => letter.toUpperCase());
    const heading = `${fate}: ${countOf(count.count, shortKindName(count.kind))}, ${count.reason}`;
    yield '';
    for (const line of wrap(explanation ? `${heading} (${explanation})` : heading, style.width)) {
      yield colourOf(count, style.paint).bold(line);
    }
    yield* rowsOf(section, explanation !== undefined, style);
  }
}

function* totals(verdicts: readonly Verdict[], { paint }: Layout): Generator<string> {
  const counts = countsOf(verdicts);
  const cellsOf = (count: Count): string[] => [
    fateOf(count),
    printable(shortKindName(count.kind)),
    count.reason,
    formatCount(count.count),
  ];
  const heading = ['OUTCOME', 'KIND', 'REASON', 'COUNT'];
  const widths = heading.map((title, column) =>
    Math.max(title.length, ...counts.map((count) => cellsOf(count)[column]?.length ?? 0)),
  );
  const align = (cells: string[]): string =>
    cells
      .map((cell, column) =>
        column === 3 ? cell.padStart(widths[column] ?? 0) : cell.padEnd(widths[column] ?? 0),
      )
      .join('  ');
  yield paint.dim(align(heading));
  for (const count of counts) yield colourOf(count, paint)(align(cellsOf(count)));
}

function* nothingSelected({ rules, scope, prefixesSeen, notes }: Report, layout: Layout): Generator<string> {
  const sought = [...new Set(rules.map(describeSelection))].join('; ');
  yield* wrap(
    `Nothing is selected${notes.errors.size > 0 ? ' in what could be read' : ''}. Looked in ${scope ? describeScope(scope) : 'no namespace'} for: ${sought}.`,
    layout.width,
  );
  if (prefixesSeen.length === 0) return;
  yield 'The commonest prefixes there are:';
  for (const [prefix, count] of prefixesSeen) yield `${formatCount(count).padStart(8)}  ${printable(prefix)}`;
}

function closing({ verdicts, dryRun }: Report, verbose: boolean): string {
  const hint = verbose || verdicts.length === 0 ? '' : '--verbose lists every object and its reasons.';
  return `${dryRun ? 'Dry run: nothing was written. ' : ''}${hint}`.trim();
}

/** The report for people, line by line. A run that read nothing has no table, only its errors. */
export function* tableLines(report: Report, layout: Layout, verbose: boolean): Generator<string> {
  const { verdicts, scope } = report;
  if (report.read === undefined) return;
  const withNamespace = scope?.namespaces === 'all' || scope?.namespaces.length !== 1;
  yield* opening(report, layout);
  yield* sections(verdicts, { ...layout, verbose, withNamespace });
  yield '';
  yield* verdicts.length > 0 ? totals(verdicts, layout) : nothingSelected(report, layout);
  const last = closing(report, verbose);
  if (last) yield* ['', ...wrap(last, layout.width)];
}
