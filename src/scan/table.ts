import type { ChalkInstance } from 'chalk';
import { cutMiddle, GAP, labelled, type Layout, tableLine, widthsOf, wrap } from '../output/layout';
import { printable } from '../util/text';
import type { NextSteps } from './next';
import type { Scan } from './result';
import type { State } from './state';
import { factsOf, headlineOf, type Row, type Section, sectionsOf } from './summary';

const LABEL_COLUMN = 12;
const NARROWEST_NAME = 24;
const NARROWEST_NAMESPACE = 9;
const COLOURS = {
  dead: 'yellow',
  unused: 'cyan',
  'holds-data': 'magenta',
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
  { heading, rows, more }: Section,
  colourOf: (row: Row) => ChalkInstance,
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
    yield line(fits ? row.cells : row.cells.slice(0, -1), colourOf(row));
    const notes = [row.note, !fits && cost].filter(Boolean);
    if (notes.length > 0)
      yield* wrap(notes.join('; '), width - GAP.length).map((text) => GAP + paint.dim(text));
  }
  if (more) yield paint.dim(more);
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

export function* tableLines(
  scan: Scan,
  next: NextSteps,
  layout: Layout,
  verbose: boolean,
): Generator<string> {
  const { paint, width } = layout;
  const { marked, presets, families, namespaces } = sectionsOf(scan, verbose);
  yield paint.bold(headlineOf(scan));
  for (const [label, text] of factsOf(scan)) yield* labelled(label, text, LABEL_COLUMN, layout);
  yield* sectionLines(marked, () => paint.red, layout, verbose);
  yield* sectionLines(presets, () => paint.yellow, layout, verbose);
  yield* sectionLines(families, ({ state = 'dead' }) => paint[COLOURS[state]], layout, verbose);
  yield* sectionLines(namespaces, () => paint.blue, layout, verbose);
  if (next.commands.length === 0) return;
  yield* ['', ...wrap(next.title, width)];
  for (const words of next.commands) yield* commandLines(words, width).map((line) => paint.bold(line));
}
