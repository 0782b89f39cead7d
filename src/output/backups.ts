import { stringify } from 'yaml';
import { countOf } from '../util/phrases';
import { printable } from '../util/printable';
import type { Problems } from '../util/problems';
import type { Backup } from '../backup/catalog';
import { jsonLines, jsonProblems } from './json';
import { tableLine, widthsOf } from './layout';

const COLUMNS: Record<string, (backup: Backup) => string> = {
  NAMESPACE: ({ namespace }) => namespace,
  OBJECT: ({ kind, name }) => `${kind}/${name}`,
  DELETED: ({ savedAt }) => savedAt,
  EXPIRES: ({ expiresAt }) => expiresAt.slice(0, 10),
  RULE: ({ rule }) => rule,
  REASON: ({ reason }) => reason.code,
  UID: ({ uid }) => uid,
  SERVER: ({ server }) => server,
};
/** One very long name must not push every other row off the screen. */
const WIDEST_PADDING = 64;

export function backupTableLines(backups: readonly Backup[]): string[] {
  const rows = [
    Object.keys(COLUMNS),
    ...backups.map((backup) => Object.values(COLUMNS).map((cellOf) => cellOf(backup))),
  ];
  const widths = widthsOf(rows).map((width) => Math.min(width, WIDEST_PADDING));
  return [
    ...rows.map((cells) => tableLine(cells, widths)),
    '',
    `${countOf(backups.length, 'backup')}. To restore one, add KIND/NAME -n NAMESPACE --identity FILE.`,
  ];
}

/** When, where and why an object was deleted. */
export function describeBackup(backup: Backup): string {
  const { kind, name, namespace, savedAt, server, rule, reason, deletedWith } = backup;
  const owner = deletedWith === undefined ? '' : ` with ${deletedWith}`;
  return `${kind}/${name} was deleted${owner} at ${savedAt} from the namespace ${namespace} on ${server}, by the rule ${rule} (${reason.code}: ${reason.message}).`;
}

export function backupJsonLines(
  backups: readonly Backup[],
  result: string | undefined,
  problems: Problems,
): Iterable<string> {
  const listed = backups.map((backup) => ({ ...backup, saveId: undefined }));
  return jsonLines({
    version: 1,
    ok: problems.errors.size === 0,
    result,
    backups: listed,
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
