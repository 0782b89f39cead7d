import { countOf, printable } from '../util/text';
import { type Layout, wrap } from './layout';
import type { Entry } from './report';
import { type Row, takenAlongBy } from './review';
import { describeCascade, describeDue, idleOf } from './wording';

export interface RowStyle extends Layout {
  verbose: boolean;
  withNamespace: boolean;
  withRule: boolean;
}

const DETAIL_COLUMN = 'idle 59 minutes'.length;

function explanationsOf({ reasons, note }: Entry): string[] {
  const [first, ...others] = reasons;
  return [
    first.message,
    ...others.map(({ code, message }) => `${code}: ${message}`),
    ...(note ? [note] : []),
  ];
}

function nameOf({ pattern, example }: Row, { withNamespace }: RowStyle): string {
  return printable(withNamespace ? `${example.object.namespace}/${pattern}` : pattern);
}

function* rowLines(row: Row, nameWidth: number, explained: boolean, style: RowStyle): Generator<string> {
  const { paint, width, verbose, withRule } = style;
  const { members, example } = row;
  const name = nameOf(row, style);
  const idle = `idle ${idleOf(example)}`;
  const isFamily = members.length > 1;
  const detail = printable(
    (isFamily ? countOf(members.length, 'object') : idle) + (withRule ? `, rule ${example.rule.name}` : ''),
  );
  const fits = (length: number, detailLength: number): boolean => 2 + length + 2 + detailLength <= width;
  const padded = fits(nameWidth, Math.max(detail.length, DETAIL_COLUMN)) ? name.padEnd(nameWidth) : name;
  const isBeside = fits(name.length, detail.length);
  yield isBeside ? `  ${padded}  ${paint.dim(detail)}` : `  ${name}`;
  const lines = [
    !isBeside && detail,
    isFamily && `such as ${example.object.name}, ${idle}`,
    ...(explained ? [] : explanationsOf(example)),
    describeDue(example),
    describeCascade(takenAlongBy(row), verbose ? Infinity : 10),
  ].filter((text) => typeof text === 'string');
  for (const line of lines.flatMap((text) => wrap(text, width - 6))) yield `      ${paint.dim(line)}`;
}

/** The one reason that all of several objects share, which then stands once, in their heading. */
export function commonExplanation(entries: readonly Entry[]): string | undefined {
  const [first, second] = entries;
  if (!first || !second || first.reasons.length > 1) return undefined;
  const shared = entries.every(
    ({ reasons, note }) =>
      reasons[0].message === first.reasons[0].message && reasons.length === 1 && note === first.note,
  );
  return shared ? explanationsOf(first).join('; ') : undefined;
}

/** The rows of one section of the table. */
export function* sectionRows(rows: readonly Row[], explained: boolean, style: RowStyle): Generator<string> {
  const nameWidth = rows.reduce((widest, row) => Math.max(widest, nameOf(row, style).length), 0);
  for (const row of rows) yield* rowLines(row, nameWidth, explained, style);
}
