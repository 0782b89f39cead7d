import { Chalk, type ChalkInstance } from 'chalk';
import { printable } from '../util/text';

/** What a stream can show. */
export interface Layout {
  width: number;
  paint: ChalkInstance;
}

const PIPED_WIDTH = 80;
const WIDEST = 120;

export function layoutOf(
  stream: Pick<NodeJS.WriteStream, 'isTTY' | 'columns'>,
  env: NodeJS.ProcessEnv,
): Layout {
  // chalk's own detection ignores NO_COLOR, and paints pipes on some CI systems.
  const colours = stream.isTTY && !env.NO_COLOR && env.TERM !== 'dumb';
  const width = stream.isTTY && stream.columns > 0 ? Math.min(stream.columns, WIDEST) : PIPED_WIDTH;
  return { width, paint: new Chalk({ level: colours ? 1 : 0 }) };
}

/** Breaks at spaces only, so that no name is ever cut. Whatever the text holds, the lines are printable. */
export function wrap(text: string, width: number): string[] {
  const lines: string[] = [];
  for (const word of printable(text).split(' ')) {
    const line = lines.at(-1);
    if (line !== undefined && line.length + 1 + word.length <= width)
      lines[lines.length - 1] = `${line} ${word}`;
    else lines.push(word);
  }
  return lines;
}

/** A label, and beside it a text that wraps within its own column. */
export function labelled(label: string, text: string, column: number, { width, paint }: Layout): string[] {
  return wrap(text, width - column).map(
    (line, index) => (index === 0 ? paint.dim(label.padEnd(column)) : ' '.repeat(column)) + line,
  );
}

export const GAP = '  ';

export function widthsOf(rows: Iterable<readonly string[]>): number[] {
  const widths: number[] = [];
  for (const cells of rows)
    for (const [column, text] of cells.entries())
      widths[column] = Math.max(widths[column] ?? 0, printable(text).length);
  return widths;
}

/** Keeps both ends of a text, since names differ at either. */
export function cutMiddle(text: string, width: number): string {
  const head = Math.ceil((width - 1) / 2);
  return text.length <= width ? text : `${text.slice(0, head)}…${text.slice(head + 1 - width)}`;
}

/** One line of a table. The columns from `firstNumber` on hold numbers. */
export function tableLine(
  cells: readonly string[],
  widths: readonly number[],
  {
    firstNumber = Infinity,
    colours = [],
  }: { firstNumber?: number; colours?: (ChalkInstance | undefined)[] } = {},
): string {
  const padded = cells.map(printable).map((text, column) => {
    const space = ' '.repeat(Math.max((widths[column] ?? 0) - text.length, 0));
    return column < firstNumber ? (colours[column]?.(text) ?? text) + space : space + text;
  });
  return padded.join(GAP).trimEnd();
}
