import { readFileSync } from 'node:fs';
import type * as z from 'zod';
import { RESTORE_FLAGS, SCAN_FLAGS } from '../src/config/command-flags';
import { type Flag, FLAG_GROUPS, flagName } from '../src/config/flags';
import { PRESET_NAMES, presetHeading } from '../src/config/presets';
import { FILE_KEYS, RULE_KEYS } from '../src/config/schema';
import { OPERATIONS } from '../src/model/operations';
import { CERTIFICATE_KEY } from '../src/model/snapshot';
import { labelledMetricsOf, metricsOf } from '../src/output/metrics';
import { ALWAYS, MANAGED, type Mark, WITH_NO_OWNER } from '../src/read/marks';
import { indexBy } from '../src/util/index-by';

/** The first row is the heading. */
type Table = string[][];

const code = (text: string): string => `\`${text.replaceAll('|', '\\|')}\``;

function flagTable(flags: Record<string, Flag>): Table {
  const rows = Object.entries(flags).map(([key, { short, argument, help }]) => [
    code([short && `-${short},`, flagName(key), argument && `<${argument}>`].filter(Boolean).join(' ')),
    help.replace(/--[a-z-]+|\*/g, code),
  ]);
  return [['flag', 'meaning'], ...rows];
}

function keyTable(keys: Record<string, z.ZodType>): Table {
  return [
    ['key', 'meaning'],
    ...Object.entries(keys).map(([key, { description = '' }]) => [code(key), description]),
  ];
}

function presetTable(): Table {
  const rows = [...indexBy(PRESET_NAMES, (name) => [presetHeading(name).category])]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([category, names]) => [
      category,
      names.map((name) => `[${code(name)}](docs/presets/${name}.md)`).join(', '),
    ]);
  return [['for', 'presets'], ...rows];
}

function toolLabelTable(): Table {
  const keysOf = (marks: readonly Pick<Mark, 'key' | 'test'>[]): string =>
    marks.map(({ key, test }) => code(test ? `${key}: ${test.wanted}` : key)).join(', ');
  const withNoOwner = WITH_NO_OWNER.filter((mark) => !ALWAYS.includes(mark));
  return [
    ['the object is protected', 'label or annotation'],
    ['always', keysOf(ALWAYS)],
    ['if it has no owner', keysOf([{ key: CERTIFICATE_KEY }, ...withNoOwner])],
    ['if it has no owner, unless the rule has `allowManaged`', keysOf(MANAGED)],
  ];
}

function eventTable(): Table {
  const rows = Object.entries(OPERATIONS).map(([action, { event }]) => [
    code(action),
    code(event.reason),
    event.type,
  ]);
  return [['action', '`reason`', '`type`'], ...rows];
}

function metricTable(): Table {
  const nothing = { entries: [], dryRun: false };
  const metrics = [...metricsOf(nothing, false), ...labelledMetricsOf(nothing)];
  return [['gauge', 'meaning'], ...metrics.map(([name, help]) => [code(`sweeper_${name}`), help])];
}

/** The tables of each page, by the name in their comment. */
const TABLES: Record<string, Record<string, Table>> = {
  'README.md': { presets: presetTable() },
  'docs/backup.md': { flags: flagTable(RESTORE_FLAGS) },
  'docs/cli.md': Object.fromEntries(
    Object.entries(FLAG_GROUPS).map(([heading, flags]) => [heading.replace(':', ''), flagTable(flags)]),
  ),
  'docs/monitoring.md': { events: eventTable(), metrics: metricTable() },
  'docs/rules.md': { 'file keys': keyTable(FILE_KEYS), 'rule keys': keyTable(RULE_KEYS) },
  'docs/safety.md': { 'tool labels': toolLabelTable() },
  'docs/scan.md': { flags: flagTable(SCAN_FLAGS) },
};

/** Pads the columns as Prettier does. */
function markdownOf([heading = [], ...rows]: Table): string {
  const widths = heading.map((_, column) =>
    Math.max(...[heading, ...rows].map((row) => row[column]?.length ?? 0)),
  );
  return [heading, widths.map((width) => '-'.repeat(width)), ...rows]
    .map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(' | ')} |\n`)
    .join('');
}

function withTable(page: string, [name, table]: [string, Table]): string {
  const comment = `<!-- npm run generate: ${name} -->\n\n`;
  const [before = '', after] = page.split(comment);
  if (after === undefined) throw new Error(`A page lacks the comment ${comment}`);
  return `${before}${comment}${markdownOf(table)}\n${after.replace(/^(\|.*\n)*\n?/, '')}`.replace(
    /\n+$/,
    '\n',
  );
}

/** Each page that has generated tables, with the table after each such comment replaced. */
export function pagesWithTables(): [path: string, content: string][] {
  return Object.entries(TABLES).map(([path, tables]) => [
    path,
    Object.entries(tables).reduce(withTable, readFileSync(new URL(`../${path}`, import.meta.url), 'utf8')),
  ]);
}
