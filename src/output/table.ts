import type { ChalkInstance } from 'chalk';
import { countOf, formatCount } from '../util/phrases';
import { printable } from '../util/printable';
import { labelled, type Layout, tableLine, widthsOf, wrap } from './layout';
import { type Count, type Entry, groupedByResult, isTaken, type Report, takenAlongOnly } from './report';
import { commonExplanation, rowsOf, type RowStyle } from './rows';
import { isListed, totalsOf } from './totals';
import {
  describeOrigin,
  describeRule,
  describeScope,
  describeSelection,
  resultText,
  shortKindName,
} from './wording';

const LABEL_COLUMN = 12;

function colourOf({ action, result }: Pick<Count, 'action' | 'result'>, paint: ChalkInstance): ChalkInstance {
  if (action === 'keep' || (action === 'unmark' && result !== 'failed')) return paint.green;
  if (result === 'failed') return paint.red;
  return isTaken(result) ? paint.yellow : paint.cyan;
}

function* opening({ origin, scope, rules, read, entries }: Report, layout: Layout): Generator<string> {
  const line = (label: string, text: string): string[] => labelled(label, text, LABEL_COLUMN, layout);
  if (origin) yield* line(...describeOrigin(origin));
  if (scope) yield* line('namespaces', describeScope(scope));
  for (const [index, rule] of rules.entries()) yield* line(index === 0 ? 'rules' : '', describeRule(rule));
  yield* line('objects', `${formatCount(read ?? 0)} read, ${formatCount(entries.length)} selected`);
}

function* sections(entries: readonly Entry[], style: RowStyle): Generator<string> {
  const listed = entries.filter((entry) => isListed(entry, style.verbose));
  for (const { count, members: section } of groupedByResult(listed)) {
    const explanation = commonExplanation(section);
    const fate = resultText(count).replace(/^./, (letter) => letter.toUpperCase());
    const heading = `${fate}: ${countOf(count.count, shortKindName(count.kind))}, ${count.reason}`;
    yield '';
    for (const line of wrap(explanation ? `${heading} (${explanation})` : heading, style.width)) {
      yield colourOf(count, style.paint).bold(line);
    }
    yield* rowsOf(section, explanation !== undefined, style);
  }
}

function* totals(entries: readonly Entry[], { paint, takenAlong, verbose }: RowStyle): Generator<string> {
  for (const { heading, rows, firstNumber } of totalsOf(entries, takenAlong, verbose)) {
    const widths = widthsOf([heading, ...rows.map(({ cells }) => cells)]);
    yield* ['', paint.dim(tableLine(heading, widths, { firstNumber }))];
    for (const { cells, count } of rows)
      yield (count ? colourOf(count, paint) : paint)(tableLine(cells, widths, { firstNumber }));
  }
}

function* nothingSelected(
  { rules, scope, prefixesSeen, problems }: Report,
  layout: Layout,
): Generator<string> {
  const sought = [...new Set(rules.map(describeSelection))].join('; ');
  yield* wrap(
    `Nothing is selected${problems.errors.size > 0 ? ' in what could be read' : ''}. Looked in ${scope ? describeScope(scope) : 'no namespace'} for: ${sought}.`,
    layout.width,
  );
  if (prefixesSeen.length > 0) yield 'The most common prefixes there are:';
  for (const [prefix, count] of prefixesSeen) yield `${formatCount(count).padStart(8)}  ${printable(prefix)}`;
  yield '`sweeper scan` shows what is left over, and needs no rules.';
}

function closing({ entries, dryRun }: Report, verbose: boolean): string {
  const hint = verbose || entries.length === 0 ? '' : '--verbose lists every object and its reasons.';
  return `${dryRun ? 'Dry run: nothing was written. ' : ''}${hint}`.trim();
}

/** The report for people, line by line. A run that read nothing has no table, only its errors. */
export function* tableLines(report: Report, layout: Layout, verbose: boolean): Generator<string> {
  const { entries, scope } = report;
  if (report.read === undefined) return;
  const withNamespace = scope?.namespaces === 'all' || scope?.namespaces.length !== 1;
  yield* opening(report, layout);
  const style = { ...layout, verbose, withNamespace, takenAlong: takenAlongOnly(entries) };
  yield* sections(entries, style);
  yield* entries.length > 0 ? totals(entries, style) : ['', ...nothingSelected(report, layout)];
  const last = closing(report, verbose);
  if (last) yield* ['', ...wrap(last, layout.width)];
}
