import { Chalk, type ChalkInstance } from 'chalk';
import { printable } from '../util/printable';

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

/** Lines up the cells of a table. The columns from `firstNumber` on hold numbers. */
export function columns(
  rows: readonly { cells: string[]; colour: ChalkInstance }[],
  firstNumber: number,
): string[] {
  const widthOf = (column: number): number =>
    Math.max(...rows.map(({ cells }) => printable(cells[column] ?? '').length));
  const widths = rows[0]?.cells.map((_, column) => widthOf(column)) ?? [];
  const pad = (cell: string, column: number): string =>
    printable(cell)[column < firstNumber ? 'padEnd' : 'padStart'](widths[column] ?? 0);
  return rows.map(({ cells, colour }) => colour(cells.map(pad).join('  ').trimEnd()));
}
