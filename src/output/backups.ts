import { stringify } from 'yaml';
import { type Backup, detailsOf, fileOf } from '../backup/catalog';
import { getOrAdd } from '../util/index-by';
import type { Problems } from '../util/problems';
import { countOf, formatCount, printable, someOf } from '../util/text';
import { jsonLines, jsonProblems } from './json';
import { cutMiddle, GAP, tableLine, widthsOf } from './layout';

const WIDTH = 120;

/** A column that is too wide is cut, down to its `least` width. Those with the lowest `least` are cut first. */
type Columns<T> = Record<string, { least?: number; cell: (row: T) => string }>;

const runOf = ({ runId }: Backup): string => runId ?? 'no run id';
const clusterOf = ({ clusterName, server }: Backup): string => clusterName ?? server;

const RUN_COLUMNS: Columns<{ first: Backup; count: number; rules: Set<string> }> = {
  RUN: { least: 23, cell: ({ first }) => runOf(first) },
  DELETED: { least: 20, cell: ({ first }) => first.savedAt },
  EXPIRES: { cell: ({ first }) => first.expiresAt.slice(0, 10) },
  BACKUPS: { cell: ({ count }) => formatCount(count) },
  RULES: { least: 19, cell: ({ rules }) => someOf([...rules]) },
  CLUSTER: { least: 18, cell: ({ first }) => clusterOf(first) },
};

const BACKUP_COLUMNS: Columns<Backup> = {
  NAMESPACE: { least: 14, cell: ({ namespace }) => namespace },
  OBJECT: { least: 40, cell: labelOfBackup },
  DELETED: { least: 20, cell: ({ savedAt }) => savedAt },
  RULE: { least: 11, cell: ({ rule }) => rule },
  RUN: { least: 23, cell: runOf },
};

export function labelOfBackup({ kind, name }: Backup): string {
  return `${kind}/${name}`;
}

function* fittedTable<T>(columns: Columns<T>, rows: readonly T[]): Generator<string> {
  const all = Object.values(columns);
  function* cells(): Generator<string[]> {
    yield Object.keys(columns);
    for (const row of rows) yield all.map(({ cell }) => printable(cell(row)));
  }
  const widths = widthsOf(cells());
  const leastOf = (column: number): number => all[column]?.least ?? Infinity;
  for (const column of [...all.keys()].sort((a, b) => leastOf(a) - leastOf(b))) {
    const excess = widths.reduce((sum, width) => sum + width + GAP.length, -GAP.length) - WIDTH;
    const width = widths[column] ?? 0;
    if (excess > 0 && width > leastOf(column)) widths[column] = Math.max(width - excess, leastOf(column));
  }
  for (const row of cells())
    yield tableLine(
      row.map((text, column) => cutMiddle(text, widths[column] ?? 0)),
      widths,
    );
}

/** A line for each run, and then one for each backup. */
export function* backupTableLines(backups: readonly Backup[]): Generator<string> {
  const runs = new Map<string, { first: Backup; count: number; rules: Set<string> }>();
  for (const backup of backups) {
    const key = `${runOf(backup)} ${clusterOf(backup)}`;
    const run = getOrAdd(runs, key, () => ({ first: backup, count: 0, rules: new Set<string>() }));
    run.count++;
    run.rules.add(backup.rule);
  }
  yield* fittedTable(RUN_COLUMNS, [...runs.values()]);
  yield '';
  yield* fittedTable(BACKUP_COLUMNS, backups);
  yield* [
    '',
    `${countOf(backups.length, 'backup')}. -o json has their UIDs and reasons, and cuts no name.`,
    'To restore one, add KIND/NAME -n NAMESPACE --identity FILE. To undo a run, add --all --run ID --identity FILE.',
  ];
}

/** When, where and why an object was deleted. */
export function describeBackup(backup: Backup): string {
  const { namespace, savedAt, runId, rule, reason, deletedWith } = detailsOf(backup);
  const owner = deletedWith === undefined ? '' : ` with ${deletedWith}`;
  const why = reason ? ` (${reason.code}: ${reason.message})` : '';
  return `${labelOfBackup(backup)} was deleted${owner} at ${savedAt} from the namespace ${namespace} on ${clusterOf(backup)}, by the rule ${rule}${why}${runId ? ` in the run ${runId}` : ''}.`;
}

/** What `restore` did with a backup. */
export type Restored = 'created' | 'planned' | 'exists' | 'failed';

export function backupJsonLines(
  backups: readonly Backup[],
  results: ReadonlyMap<Backup, Restored>,
  problems: Problems,
): Iterable<string> {
  function* listed(): Generator<object> {
    for (const backup of backups) {
      const hidden = { saveId: undefined, folder: undefined, fileName: undefined };
      yield { ...detailsOf(backup), ...hidden, file: fileOf(backup), result: results.get(backup) };
    }
  }
  return jsonLines({
    version: 1,
    ok: problems.errors.size === 0,
    result: [...results.values()].find((each) => each === 'created' || each === 'planned'),
    backups: listed(),
    ...jsonProblems(problems),
  });
}

/** kubectl reads YAML 1.1. Every value is in double quotes, where the escapes of `printable` keep their meaning. */
export function manifestLines(manifest: object): string[] {
  const yaml = stringify(manifest, {
    version: '1.1',
    defaultStringType: 'QUOTE_DOUBLE',
    defaultKeyType: 'PLAIN',
    doubleQuotedAsJSON: true,
  });
  return yaml.trimEnd().split('\n').map(printable);
}
