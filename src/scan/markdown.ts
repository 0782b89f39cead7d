import { escaped, markdownProblems, markdownTable } from '../output/markdown-text';
import type { Problems } from '../util/problems';
import type { NextSteps } from './next';
import type { Scan } from './result';
import { factsOf, headlineOf, sectionsOf } from './summary';

export function* markdownLines(
  scan: Scan,
  next: NextSteps,
  problems: Problems,
  verbose: boolean,
): Generator<string> {
  yield* [`### sweeper scan: ${headlineOf(scan)}`, ''];
  for (const [label, text] of factsOf(scan)) yield `- ${label}: ${escaped(text)}`;
  for (const { heading, rows, more } of Object.values(sectionsOf(scan, verbose))) {
    if (rows.length === 0) continue;
    const hasNotes = rows.some(({ note }) => note);
    yield* markdownTable(
      hasNotes ? [...heading, 'note'] : heading,
      rows.map(({ cells, note = '' }) => (hasNotes ? [...cells, note] : cells)),
    );
    if (more) yield* ['', more];
  }
  // Indented, since no text can end such a block.
  if (next.commands.length > 0)
    yield* ['', next.title, '', ...next.commands.map((words) => `    ${words.join(' ')}`)];
  yield* markdownProblems(problems);
}
