import type { Problems } from '../util/problems';
import { formatCount, labelOf, printable } from '../util/text';
import { type Entry, type Report, takenAlongOnly } from './report';
import { isListed, totalsOf } from './totals';
import {
  describeCascade,
  describeDue,
  describeOrigin,
  describeRule,
  describeScope,
  idleOf,
  resultText,
} from './wording';

/** With the totals, this many rows fit the size limit of a comment on a pull request. */
const MOST_ROWS = 200;

/** Text that Markdown shows as it is: no markup, HTML, link, mention or end of a cell. */
export function escaped(text: string): string {
  return printable(text)
    .replace(/[\\`*_{}[\]()<>|~!$]/g, '\\$&')
    .replace(/&/g, '&amp;')
    .replace(/(?<=[@#])(?=\w)|(?<=:)(?=\/\/|[a-z_])|(?<=www)(?=\.)/gi, '&#8203;');
}

/** The columns from `firstNumber` on hold numbers. */
export function* markdownTable(
  heading: readonly string[],
  rows: Iterable<readonly string[]>,
  firstNumber = Infinity,
): Generator<string> {
  const line = (cells: readonly string[]): string => `| ${cells.join(' | ')} |`;
  yield* ['', line(heading), line(heading.map((_, column) => (column < firstNumber ? '---' : '--:')))];
  for (const cells of rows) yield line(cells.map(escaped));
}

export function* markdownProblems({ errors, warnings, notices }: Problems): Generator<string> {
  const lines = Object.entries({ Error: errors, Warning: warnings, Notice: notices }).flatMap(
    ([label, messages]) => [...messages].slice(0, 20).map((message) => `- **${label}:** ${escaped(message)}`),
  );
  if (lines.length > 0) yield* ['', ...lines];
}

function cellsOf(entry: Entry): string[] {
  const { object, rule, reasons, note } = entry;
  const why = [
    ...reasons.map(({ code, message }) => `${code}: ${message}`),
    note,
    describeDue(entry),
    describeCascade(entry, 10),
  ];
  return [
    resultText(entry),
    object.namespace,
    labelOf(object),
    rule.name,
    idleOf(entry),
    why.filter(Boolean).join('; '),
  ];
}

/** The report for a pull request or a CI summary. */
export function* markdownLines(report: Report, verbose: boolean): Generator<string> {
  const { origin, scope, rules, read = 0, entries, dryRun } = report;
  yield* [`### sweeper${dryRun ? ' (dry run)' : ''}`, ''];
  const facts = [
    ...(origin ? [describeOrigin(origin)] : []),
    ...(scope ? [['namespaces', describeScope(scope)]] : []),
    ...rules.map((rule) => ['rule', describeRule(rule)]),
    ['objects', `${formatCount(read)} read, ${formatCount(entries.length)} selected`],
  ];
  for (const [label = '', text = ''] of facts) yield `- ${label}: ${escaped(text)}`;
  for (const { heading, rows, firstNumber } of totalsOf(entries, takenAlongOnly(entries), verbose))
    yield* markdownTable(
      heading.map((title) => title.toLowerCase()),
      rows.map(({ cells }) => cells),
      firstNumber,
    );
  const listed = entries.filter((entry) => isListed(entry, verbose));
  const shown = verbose ? listed : listed.slice(0, MOST_ROWS);
  if (shown.length > 0)
    yield* markdownTable(['outcome', 'namespace', 'object', 'rule', 'idle', 'why'], shown.map(cellsOf));
  if (shown.length < listed.length)
    yield* ['', `… and ${formatCount(listed.length - shown.length)} more. \`--verbose\` lists all.`];
  yield* markdownProblems(report.problems);
}
