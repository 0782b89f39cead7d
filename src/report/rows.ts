import type { Verdict } from '../decide/verdict';
import { CLAIM } from '../kube/kinds';
import { formatCount } from '../text/phrases';
import { printable } from '../text/printable';
import { type Layout, wrap } from './layout';
import { idleOf } from './wording';

export interface RowStyle extends Layout {
  verbose: boolean;
  withNamespace: boolean;
}

const SHOWN_WHEN_FOLDED = 3;
const FOLD_FROM = 8;
const IDLE_COLUMN = 'idle 59 minutes'.length;

function explanationsOf({ reasons, note }: Verdict): string[] {
  const [first, ...others] = reasons;
  return [
    first.message,
    ...others.map(({ code, message }) => `${code}: ${message}`),
    ...(note ? [note] : []),
  ];
}

/** Rows are alike if they differ only in names and times. A PVC or an unfinished Job always deserves a look. */
function likenessOf(verdict: Verdict): string | undefined {
  const { kind, job } = verdict.item;
  if (kind === CLAIM || (job && !job.outcome)) return undefined;
  return explanationsOf(verdict)
    .join()
    .replaceAll(verdict.item.name, '')
    .replace(/[\d,]+ (second|minute|hour|day)s?|\b[A-Z]\w+\/\S+/g, '');
}

function* row(verdict: Verdict, nameWidth: number, explained: boolean, style: RowStyle): Generator<string> {
  const { paint, width } = style;
  const [name, idle] = [nameOf(verdict, style), `idle ${idleOf(verdict)}`];
  const fits = 2 + name.length + 2 + idle.length <= width;
  const padded = 2 + nameWidth + 2 + IDLE_COLUMN <= width ? name.padEnd(nameWidth) : name;
  yield fits ? `  ${padded}  ${paint.dim(idle)}` : `  ${name}`;
  const lines = [...(fits ? [] : [idle]), ...(explained ? [] : explanationsOf(verdict))];
  for (const line of lines.flatMap((text) => wrap(text, width - 6))) yield `      ${paint.dim(line)}`;
}

function nameOf({ item }: Verdict, { withNamespace }: RowStyle): string {
  return printable(withNamespace ? `${item.namespace}/${item.name}` : item.name);
}

/** The one reason that all of several rows share, which then stands once, in their heading. */
export function commonExplanation(verdicts: readonly Verdict[]): string | undefined {
  const [first, second] = verdicts;
  if (!first || !second || first.reasons.length > 1) return undefined;
  const shared = verdicts.every(
    ({ reasons, note }) =>
      reasons[0].message === first.reasons[0].message && reasons.length === 1 && note === first.note,
  );
  return shared ? explanationsOf(first).join('; ') : undefined;
}

/** The rows of one section, longest idle first, with long runs of alike ones folded. */
export function* rowsOf(
  verdicts: readonly Verdict[],
  explained: boolean,
  style: RowStyle,
): Generator<string> {
  const alike = new Map<string | undefined, { total: number; seen: number }>();
  const runOf = (verdict: Verdict): { total: number; seen: number } => {
    const likeness = style.verbose ? undefined : likenessOf(verdict);
    const run = alike.get(likeness) ?? { total: 0, seen: 0 };
    if (likeness !== undefined) alike.set(likeness, run);
    return run;
  };
  for (const verdict of verdicts) runOf(verdict).total++;
  const shown = verdicts
    .toSorted((a, b) => b.idleSeconds - a.idleSeconds)
    .filter((verdict) => {
      const run = runOf(verdict);
      return run.total < FOLD_FROM || run.seen++ < SHOWN_WHEN_FOLDED;
    });
  const nameWidth = shown.reduce((widest, verdict) => Math.max(widest, nameOf(verdict, style).length), 0);
  for (const verdict of shown) yield* row(verdict, nameWidth, explained, style);
  const folded = verdicts.length - shown.length;
  if (folded > 0) yield style.paint.dim(`  … and ${formatCount(folded)} more like these`);
}
