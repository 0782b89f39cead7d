import { escaped, markdownProblems, markdownTable } from '../output/markdown-text';
import type { Problems } from '../util/problems';
import type { NextSteps } from './next';
import type { Scan } from './result';
import { describeRest, factsOf, headlineOf, sectionsOf } from './summary';

const MOST_ROWS = 20;

export function* markdownLines(
  scan: Scan,
  next: NextSteps,
  problems: Problems,
  verbose: boolean,
): Generator<string> {
  yield* [`### sweeper scan: ${headlineOf(scan)}`, ''];
  for (const [label, text] of factsOf(scan)) yield `- ${label}: ${escaped(text)}`;
  for (const { heading, rows: all } of sectionsOf(scan, verbose)) {
    const rows = verbose ? all : all.slice(0, MOST_ROWS);
    const hasNotes = rows.some(({ note }) => note);
    yield* markdownTable(
      (hasNotes ? [...heading, 'note'] : heading).map(escaped),
      rows.map(({ cells, note = '' }) => (hasNotes ? [...cells, note] : cells)),
    );
    for (const line of describeRest(all.length - rows.length)) yield* ['', escaped(line)];
  }
  // Indented, since no text can end such a block.
  if (next.commands.length > 0)
    yield* ['', next.title, '', ...next.commands.map((words) => `    ${words.join(' ')}`)];
  yield* markdownProblems(problems);
}
