import type { ObjectFacts } from '../model/snapshot';
import { CLAIM } from '../kube/kinds';
import { formatCount } from '../util/phrases';
import { printable } from '../util/printable';
import { type Layout, wrap } from './layout';
import type { Entry } from './report';
import { describeCascade, describeDue, idleOf } from './wording';

export interface RowStyle extends Layout {
  verbose: boolean;
  withNamespace: boolean;
  /** What no row of its own shows to be deleted. */
  takenAlong: ReadonlySet<ObjectFacts>;
}

const SHOWN_WHEN_FOLDED = 3;
const FOLD_FROM = 8;
const IDLE_COLUMN = 'idle 59 minutes'.length;

function explanationsOf({ reasons, note }: Entry): string[] {
  const [first, ...others] = reasons;
  return [
    first.message,
    ...others.map(({ code, message }) => `${code}: ${message}`),
    ...(note ? [note] : []),
  ];
}

/** Rows are alike if they differ only in names and times. A PVC or an unfinished Job always deserves a look. */
function likenessOf(entry: Entry, { takenAlong }: RowStyle): string | undefined {
  const { kind, job } = entry.object;
  if (kind.id === CLAIM.id || (job && !job.outcome)) return undefined;
  if (entry.takesAlong?.some((object) => !object.pod && takenAlong.has(object))) return undefined;
  return explanationsOf(entry)
    .join()
    .replaceAll(entry.object.name, '')
    .replace(/[\d,]+ (second|minute|hour|day)s?|\b[A-Z]\w+\/\S+|\d{4}-\d\d-\d\dT\S+/g, '');
}

function* row(entry: Entry, nameWidth: number, explained: boolean, style: RowStyle): Generator<string> {
  const { paint, width } = style;
  const name = nameOf(entry, style);
  const idle = `idle ${idleOf(entry)}`;
  const fits = 2 + name.length + 2 + idle.length <= width;
  const padded = 2 + nameWidth + 2 + IDLE_COLUMN <= width ? name.padEnd(nameWidth) : name;
  yield fits ? `  ${padded}  ${paint.dim(idle)}` : `  ${name}`;
  const cascade = describeCascade(entry, style.verbose ? Infinity : 10) ?? [];
  const lines = [
    fits ? [] : idle,
    explained ? [] : explanationsOf(entry),
    describeDue(entry) ?? [],
    cascade,
  ].flat();
  for (const line of lines.flatMap((text) => wrap(text, width - 6))) yield `      ${paint.dim(line)}`;
}

function nameOf({ object }: Entry, { withNamespace }: RowStyle): string {
  return printable(withNamespace ? `${object.namespace}/${object.name}` : object.name);
}

/** The one reason that all of several rows share, which then stands once, in their heading. */
export function commonExplanation(entries: readonly Entry[]): string | undefined {
  const [first, second] = entries;
  if (!first || !second || first.reasons.length > 1) return undefined;
  const shared = entries.every(
    ({ reasons, note }) =>
      reasons[0].message === first.reasons[0].message && reasons.length === 1 && note === first.note,
  );
  return shared ? explanationsOf(first).join('; ') : undefined;
}

/** The rows of one section, longest idle first, with long runs of alike ones folded. */
export function* rowsOf(entries: readonly Entry[], explained: boolean, style: RowStyle): Generator<string> {
  const alike = new Map<string | undefined, { total: number; seen: number }>();
  const runOf = (entry: Entry): { total: number; seen: number } => {
    const likeness = style.verbose ? undefined : likenessOf(entry, style);
    const run = alike.get(likeness) ?? { total: 0, seen: 0 };
    if (likeness !== undefined) alike.set(likeness, run);
    return run;
  };
  for (const entry of entries) runOf(entry).total++;
  const shown = entries
    .toSorted((a, b) => b.idleSeconds - a.idleSeconds)
    .filter((entry) => {
      const run = runOf(entry);
      return run.total < FOLD_FROM || run.seen++ < SHOWN_WHEN_FOLDED;
    });
  const nameWidth = shown.reduce((widest, entry) => Math.max(widest, nameOf(entry, style).length), 0);
  for (const entry of shown) yield* row(entry, nameWidth, explained, style);
  const folded = entries.length - shown.length;
  if (folded > 0) yield style.paint.dim(`  … and ${formatCount(folded)} more like these`);
}
