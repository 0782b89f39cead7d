import { CLAIM, includesKind, SECRET } from '../kube/kinds';
import { familiesOf } from '../model/families';
import type { ObjectFacts } from '../model/snapshot';
import { indexBy } from '../util/index-by';
import { formatCount, labelOf, shorten } from '../util/text';
import type { Entry } from './report';

/** The rows that the table and Markdown both have. */

/** One object, or a family of them that share their outcome, rule, namespace and kind. */
export interface Row {
  /** The name, with `*` for the generated parts that differ. */
  readonly pattern: string;
  readonly members: readonly Entry[];
  /** The one that has been idle for longest. */
  readonly example: Entry;
}

export interface Review {
  readonly rows: readonly Row[];
  /** For each rule that has objects in no row: its name, one of them, and how many more there are. */
  readonly rest: readonly string[];
}

/** A report that lists more objects than this is long. */
const MOST_OBJECTS = 40;
const LONGEST_RULE_NAME = 100;

export const REST_HEADING = 'These rules have more objects, which --verbose lists:';

/** The objects that a report lists. It only counts the others. */
export function listedOf(entries: readonly Entry[], verbose: boolean): Entry[] {
  return entries.filter(
    ({ action, object, reasons, isDeletedWithOwner }) =>
      !isDeletedWithOwner &&
      (verbose || action !== 'keep' || object.deletion !== undefined || reasons[0].code === 'in-grace'),
  );
}

export function isLong(listed: readonly Entry[], verbose: boolean): boolean {
  return !verbose && listed.length > MOST_OBJECTS;
}

export function rowOf(entry: Entry): Row {
  return { pattern: entry.object.name, members: [entry], example: entry };
}

export function takenAlongBy({ members }: Row): ObjectFacts[] {
  return members.flatMap(({ takesAlong }) => takesAlong ?? []);
}

const isSecretOrClaim = ({ kind }: ObjectFacts): boolean => includesKind([SECRET, CLAIM], kind);

/** What is acted on comes before what is kept. In each, Secrets and PVCs come first, and then what takes them along. */
function rankOf({ action, object, takesAlong }: Entry): number {
  const isKept = action === 'keep' || action === 'unmark';
  const byKind = isSecretOrClaim(object) ? 0 : 2 - Number(takesAlong?.some(isSecretOrClaim) ?? false);
  return (isKept ? 3 : 0) + byKind;
}

/** A row for each family, in the order in which to review them. */
export function familyRows(listed: readonly Entry[]): Row[] {
  const alike = indexBy(listed, (entry) => {
    const { action, result, object, reasons, rule } = entry;
    return [
      [rankOf(entry), action, result, object.kind.id, reasons[0].code, rule.name, object.namespace].join(' '),
    ];
  });
  return [...alike]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .flatMap(([, entries]) =>
      familiesOf(entries, ({ object }) => object).sort((a, b) => b.members.length - a.members.length),
    )
    .map(({ pattern, members }) => ({
      pattern,
      members,
      example: members.reduce((longest, each) => (each.idleSeconds > longest.idleSeconds ? each : longest)),
    }));
}

/** At most so many rows. The rules take turns, so that one with many rows hides no other. */
export function reviewOf(all: readonly Row[], mostRows: number): Review {
  const byRule = (rows: readonly Row[]): Map<string, Row[]> =>
    indexBy(rows, ({ example }) => [example.rule.name]);
  const turns = [...byRule(all).values()].flatMap((rows) => rows.map((row, turn) => ({ row, turn })));
  const shown = new Set(
    turns
      .sort((a, b) => a.turn - b.turn)
      .slice(0, mostRows)
      .map(({ row }) => row),
  );
  const rest = [...byRule(all.filter((row) => !shown.has(row)))].map(([rule, rows]) => {
    const [{ example }] = rows as [Row];
    const others = rows.reduce((count, { members }) => count + members.length, -1);
    const more = others > 0 ? ` and ${formatCount(others)} more` : '';
    return `${shorten(rule, LONGEST_RULE_NAME)}: ${labelOf(example.object)} in ${example.object.namespace}${more}`;
  });
  return { rows: all.filter((row) => shown.has(row)), rest };
}
