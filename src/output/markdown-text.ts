import { firstProblems, type Problems } from '../util/problems';
import { printable, shorten } from '../util/text';

const PROBLEMS_SHOWN = 20;
const LONGEST_PROBLEM = 1000;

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

export function markdownProblems({ errors, warnings, notices }: Problems): string[] {
  const lines = Object.entries({ Error: errors, Warning: warnings, Notice: notices }).flatMap(
    ([label, messages]) =>
      firstProblems(messages, PROBLEMS_SHOWN).map(
        (message) => `- **${label}:** ${escaped(shorten(message, LONGEST_PROBLEM))}`,
      ),
  );
  return lines.length > 0 ? ['', ...lines] : [];
}
