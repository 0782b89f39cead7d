import type { ChalkInstance } from 'chalk';
import { cutMiddle, GAP, labelled, type Layout, tableLine, widthsOf, wrap } from '../output/layout';
import { printable } from '../util/text';
import type { NextSteps } from './next';
import type { Scan } from './result';
import type { State } from './state';
import { describeRest, factsOf, headlineOf, type Row, type Section, sectionsOf } from './summary';

const SCREEN_LINES = 24;
const FEWEST_ROWS = 3;
const LABEL_COLUMN = 12;
const NARROWEST_NAME = 24;
const NARROWEST_NAMESPACE = 9;
const COLOURS = {
  dead: 'yellow',
  unused: 'cyan',
  'holds-data': 'magenta',
  released: 'magenta',
  protected: 'green',
  stuck: 'red',
} as const satisfies Record<State, keyof ChalkInstance>;

/** Shortens a namespace before the name that follows it, and keeps both ends of each. */
function cut(text: string, width: number): string {
  if (text.length <= width) return text;
  const slash = text.indexOf('/');
  if (slash < 0) return cutMiddle(text, width);
  const name = text.slice(slash + 1);
  const namespace = cutMiddle(text.slice(0, slash), Math.max(width - name.length - 1, NARROWEST_NAMESPACE));
  return `${namespace}/${cutMiddle(name, width - namespace.length - 1)}`;
}

/** Without `verbose`, the first column is cut to fit. A cost that still does not fit goes on the next line. */
function* sectionLines(
  { heading, rows }: Section,
  { width, paint }: Layout,
  verbose: boolean,
): Generator<string> {
  if (rows.length === 0) return;
  const widths = widthsOf([heading, ...rows.map(({ cells }) => cells)]);
  const sum = (list: number[]): number => list.reduce((total, each) => total + each + GAP.length, 0);
  if (!verbose) widths[0] = Math.min(widths[0] ?? 0, Math.max(width - sum(widths.slice(1)), NARROWEST_NAME));
  const roomForCost = verbose ? Infinity : width - sum(widths.slice(0, -1));
  const line = ([first = '', ...rest]: string[], colour: ChalkInstance): string =>
    tableLine([cut(printable(first), widths[0] ?? 0), ...rest], widths, { colours: [undefined, colour] });
  const titles = rows.some(({ cells }) => cells.at(-1)) ? heading : heading.slice(0, -1);
  yield* ['', paint.dim(line(titles, paint).toUpperCase())];
  for (const row of rows) {
    const cost = row.cells.at(-1) ?? '';
    const fits = cost.length <= roomForCost;
    yield line(fits ? row.cells : row.cells.slice(0, -1), paint[row.state ? COLOURS[row.state] : 'blue']);
    const notes = [row.note, !fits && cost].filter(Boolean);
    if (notes.length > 0)
      yield* wrap(notes.join('; '), width - GAP.length).map((text) => GAP + paint.dim(text));
  }
}

/** A shell reads the lines as one command. */
function commandLines(words: readonly string[], width: number): string[] {
  const lines: string[] = [];
  for (const word of words) {
    const last = lines.pop();
    if (last === undefined) lines.push(GAP + word);
    else if (`${last} ${word} \\`.length <= width) lines.push(`${last} ${word}`);
    else lines.push(`${last} \\`, GAP + GAP + word);
  }
  return lines;
}

/** The rows that could fit a screen, in the order in which they get room. Each section but the namespaces has its first. */
function byPriority(sections: readonly Section[]): Row[] {
  return sections
    .flatMap(({ rows }) =>
      rows
        .slice(0, SCREEN_LINES)
        .map((row, index) => ({ row, rank: index === 0 && row.priority > 0 ? Infinity : row.priority })),
    )
    .sort((a, b) => (a.rank === b.rank ? 0 : b.rank - a.rank))
    .map(({ row }) => row);
}

/** Without `verbose`, it has as many rows as fit on one screen. */
export function tableLines(scan: Scan, next: NextSteps, layout: Layout, verbose: boolean): string[] {
  const { paint, width } = layout;
  const sections = sectionsOf(scan, verbose);
  const total = sections.reduce((count, { rows }) => count + rows.length, 0);
  const linesWith = (shown?: readonly Row[]): string[] => {
    const closing = [
      ...describeRest(total - (shown?.length ?? total)).map((line) => paint.dim(line)),
      ...(next.commands.length > 0 ? wrap(next.title, width) : []),
      ...next.commands.flatMap((words) => commandLines(words, width)).map((line) => paint.bold(line)),
    ];
    return [
      ...wrap(headlineOf(scan), width).map((line) => paint.bold(line)),
      ...factsOf(scan).flatMap(([label, text]) =>
        labelled(label, verbose ? text : cutMiddle(text, width - LABEL_COLUMN), LABEL_COLUMN, layout),
      ),
      ...sections.flatMap(({ heading, rows }) => [
        ...sectionLines(
          { heading, rows: rows.filter((row) => shown?.includes(row) ?? true) },
          layout,
          verbose,
        ),
      ]),
      ...(closing.length > 0 ? ['', ...closing] : []),
    ];
  };
  if (verbose) return linesWith();
  const rows = byPriority(sections);
  // However long the rest is, a table with no rows would be of no use.
  const fewest = Math.min(rows.length, FEWEST_ROWS);
  let count = Math.min(rows.length, SCREEN_LINES);
  while (count > fewest && linesWith(rows.slice(0, count)).length > SCREEN_LINES) count--;
  return linesWith(rows.slice(0, count));
}
