import type { ChalkInstance } from 'chalk';
import { indexBy } from '../util/index-by';
import { countOf } from '../util/text';
import { labelled, type Layout, tableLine, widthsOf, wrap } from './layout';
import { type Entry, groupedByResult, isTaken, type Report, resultKeyOf } from './report';
import { familyRows, isLong, listedOf, REST_HEADING, reviewOf, type Row, rowOf } from './review';
import { commonExplanation, type RowStyle, sectionRows } from './rows';
import { totalsOf } from './totals';
import { describeRule, openingOf, resultText, shortKindName } from './wording';

const LABEL_COLUMN = 12;
const MOST_ROWS = 100;

function colourOf({ action, result }: Pick<Entry, 'action' | 'result'>, paint: ChalkInstance): ChalkInstance {
  if (action === 'keep' || (action === 'unmark' && result !== 'failed')) return paint.green;
  if (result === 'failed') return paint.red;
  return isTaken(result) ? paint.yellow : paint.cyan;
}

function* section(entries: readonly Entry[], rows: readonly Row[], style: RowStyle): Generator<string> {
  const [first] = entries as [Entry];
  const explanation = commonExplanation(entries);
  const fate = resultText(first).replace(/^./, (letter) => letter.toUpperCase());
  const heading = `${fate}: ${countOf(entries.length, shortKindName(first.object.kind.name))}, ${first.reasons[0].code}`;
  yield '';
  for (const line of wrap(explanation ? `${heading} (${explanation})` : heading, style.width))
    yield colourOf(first, style.paint).bold(line);
  yield* sectionRows(rows, explanation !== undefined, style);
}

function* everyObject(listed: readonly Entry[], style: RowStyle): Generator<string> {
  for (const { members } of groupedByResult(listed))
    yield* section(members, members.toSorted((a, b) => b.idleSeconds - a.idleSeconds).map(rowOf), style);
}

function* families(listed: readonly Entry[], style: RowStyle): Generator<string> {
  const { rows, rest } = reviewOf(familyRows(listed), MOST_ROWS);
  const entries = indexBy(listed, (entry) => [resultKeyOf(entry)]);
  for (const [key, own] of indexBy(rows, ({ example }) => [resultKeyOf(example)]))
    yield* section(entries.get(key) ?? [], own, style);
  if (rest.length > 0) yield* ['', REST_HEADING];
  for (const text of rest) yield* wrap(text, style.width - 2).map((line) => `  ${line}`);
}

function* totals(entries: readonly Entry[], { paint, verbose }: RowStyle): Generator<string> {
  for (const { heading, rows, firstNumber } of totalsOf(entries, verbose)) {
    const widths = widthsOf([heading, ...rows.map(({ cells }) => cells)]);
    yield* ['', paint.dim(tableLine(heading, widths, { firstNumber }))];
    for (const { cells, count } of rows)
      yield (count ? colourOf(count, paint) : paint)(tableLine(cells, widths, { firstNumber }));
  }
}

function closing({ entries, dryRun, problems }: Report, verbose: boolean): string {
  const isEmpty = entries.length === 0;
  return [
    isEmpty &&
      problems.errors.size === 0 &&
      'Nothing is selected. `sweeper scan` shows what is left over, and needs no rules.',
    dryRun && 'Dry run: nothing was written.',
    !verbose && !isEmpty && '--verbose lists every object and its reasons.',
  ]
    .filter(Boolean)
    .join(' ');
}

/** The report for people, line by line. A run that read nothing has no table, only its errors. */
export function* tableLines(report: Report, layout: Layout, verbose: boolean): Generator<string> {
  const { entries, scope } = report;
  if (report.read === undefined) return;
  for (const [label, text] of openingOf(report)) yield* labelled(label, text, LABEL_COLUMN, layout);
  const listed = listedOf(entries, verbose);
  const withNamespace = scope?.namespaces === 'all' || scope?.namespaces.length !== 1;
  const style = { ...layout, verbose, withNamespace, withRule: isLong(listed, verbose) };
  yield* isLong(listed, verbose) ? families(listed, style) : everyObject(listed, style);
  yield* totals(entries, style);
  yield '';
  for (const rule of report.rules) yield* labelled('rule', describeRule(rule), LABEL_COLUMN, layout);
  const last = closing(report, verbose);
  if (last) yield* ['', ...wrap(last, layout.width)];
}
