import type * as z from 'zod';
import { SEARCH_PLACES } from '../model/permissions';
import { InvalidValue } from '../util/problems';
import { parseTime } from '../util/time';
import { parseBackupKey } from './backup-key';
import { RULE_KEYS } from './schema';
import {
  duration,
  kind,
  namespace,
  namespacePattern,
  oneOf,
  parsedBy,
  prefix,
  selector,
  text,
} from './values';

/** One setting of the command line, which is also a variable. */
export interface Flag<T = unknown> {
  readonly short?: string;
  /** The name of its value in the help. A switch has none. */
  readonly argument?: string;
  readonly help: string;
  readonly schema: z.ZodType<T>;
  /** A `list` is also split at commas. Of any other flag that is given twice, the last counts. */
  readonly repeat?: 'list' | 'each' | 'never';
}

function wholeNumber(least: number, most: number): z.ZodType<number> {
  return parsedBy((input) => {
    if (/^\d+$/.test(input) && Number(input) >= least && Number(input) <= most) return Number(input);
    throw new InvalidValue(`must be a whole number from ${least} to ${most}`);
  });
}

const onOrOff = parsedBy((input) => {
  if (!/^(true|false|1|0)$/i.test(input)) throw new InvalidValue('must be true or false');
  return /^(true|1)$/i.test(input);
});

const httpUrl = parsedBy((input) => {
  const url = URL.parse(input);
  // The text is left out of the message, since a webhook's URL is its credential.
  if (!url || !/^https?:$/.test(url.protocol))
    throw new InvalidValue('must be a URL that starts with http:// or https://');
  return url;
});

const time = parsedBy((input) => {
  const seconds = parseTime(input);
  if (Number.isNaN(seconds)) throw new InvalidValue('must be an RFC 3339 time, such as 2027-01-31T12:00:00Z');
  return seconds;
});

const metricsLabel = parsedBy((input) => {
  const [, name, labelValue] = /^(?!__)([a-zA-Z_]\w*)=(.+)$/.exec(input) ?? [];
  if (!name || !labelValue)
    throw new InvalidValue('must be a Prometheus label and its value, such as sweep=ci');
  if (['kind', 'action', 'result', 'reason'].includes(name))
    throw new InvalidValue(`sweeper sets the label ${name} itself: choose another name`);
  return [name, labelValue] as const;
});

const serviceAccount = parsedBy((input) => {
  const [, inNamespace, name] =
    /^([a-z0-9](?:[-a-z0-9]{0,61}[a-z0-9])?):([a-z0-9](?:[-.a-z0-9]{0,126}[a-z0-9])?)$/.exec(input) ?? [];
  if (!inNamespace || !name) throw new InvalidValue('must be a namespace and a name, such as ci:sweeper');
  return { namespace: inNamespace, name };
});

const clusterName = text.max(253, 'is too long: use at most 253 characters');

const toggle = (help: string, short?: string): Flag<boolean> => ({ help, short, schema: onOrOff });
const value = <T>(argument: string, schema: z.ZodType<T>, help: string): Flag<T> => ({
  argument,
  schema,
  help,
});
const list = <T>(...parts: Parameters<typeof value<T>>): Flag<T> & { repeat: 'list' } => ({
  ...value(...parts),
  repeat: 'list',
});

// Stryker disable StringLiteral: help texts
/** The flags under their headings in the help. */
export const FLAG_GROUPS = {
  'What to sweep:': {
    preset: list('name', RULE_KEYS.preset, 'built-in rules (default: sourcegraph)'),
    prefix: list('text', prefix, 'select names that start with this'),
    selector: {
      ...value('labels', selector, 'select by labels, or narrow presets'),
      short: 'l',
      repeat: 'each',
    },
    config: { ...value('file', text, 'a rules file'), repeat: 'never' },
    kinds: list('kinds', kind, 'what to select (default: jobs,secrets,pvc)'),
  },
  'When it counts as dead:': {
    minAge: value('duration', duration, 'the minimum idle time (default: 1h)'),
    deadline: value('duration', duration, "the job system's deadline for a pod"),
    maxRuntime: value('duration', duration, "the job system's time limit for a job"),
    neverStarted: value('duration', duration, 'delete Jobs that do not start in this time'),
    references: value('level', RULE_KEYS.references, 'jobs, all (default) or complete'),
    allowNamedBy: list('kinds', kind, 'ignore names found in these kinds'),
    keepLast: value('n', wholeNumber(1, 1e9), 'keep the newest n objects of each series'),
    grace: value('duration', duration, 'warn first, and delete after this time'),
    deleteBoundClaims: toggle('also delete bound PVCs that have no Job'),
    deleteAbandoned: toggle('delete abandoned pods, even if they run'),
  },
  'Where:': {
    namespace: { ...list('name', namespace, "the namespace (default: the context's)"), short: 'n' },
    allNamespaces: toggle('all but the three system namespaces', 'A'),
    namespaceSelector: { ...value('labels', selector, 'the namespaces with these labels'), repeat: 'each' },
    excludeNamespace: list('name', namespacePattern, 'never sweep here (* is a wildcard)'),
    from: { ...value('path', text, 'read a saved file or folder (- is stdin)'), repeat: 'never' },
    now: value('time', time, 'with --from: use this as the current time'),
    kubeconfig: value('file', text, 'as in kubectl'),
    context: value('name', text, 'as in kubectl'),
    as: value('user', text, 'as in kubectl'),
  },
  'How:': {
    dryRun: toggle('print the plan, and change nothing'),
    readOnly: toggle('a dry run for a read-only account'),
    only: { ...value('file', text, 'do only the steps in this saved plan'), repeat: 'never' },
    backup: { ...value('folder', text, 'save each object before its delete'), repeat: 'never' },
    backupKey: value('age1…', parsedBy(parseBackupKey), 'the age public key for backups'),
    backupKeep: value('duration', duration, 'when backups expire (default: 30d)'),
    maxDeletes: value('n', wholeNumber(0, 1e9), 'delete at most n objects in this run'),
    abortAbove: value('n', wholeNumber(0, 1e9), 'delete nothing if over n are planned'),
    concurrency: value('n', wholeNumber(1, 1000), 'parallel requests (default: 16)'),
    timeout: value('duration', duration, 'stop after this time (default: 9m)'),
    events: toggle('write an Event for each action'),
  },
  'Output:': {
    output: {
      ...value('format', oneOf(['table', 'json', 'markdown']), 'table (default), json or markdown'),
      short: 'o',
    },
    verbose: toggle('list every selected object', 'v'),
    failOnOrphans: toggle('exit 3 if anything is left over'),
    strict: toggle('exit 1 on any warning'),
    serviceAccount: value('ns:name', serviceAccount, 'also print this account and its bindings'),
    search: value('where', oneOf(SEARCH_PLACES), 'grant the search: namespaces or cluster'),
  },
  'Monitoring:': {
    clusterName: value('name', clusterName, 'the name in reports, metrics and backups'),
    metricsFile: value('file', text, 'write Prometheus metrics to this file'),
    metricsLabel: { ...value('name=value', metricsLabel, 'add this label to every metric'), repeat: 'each' },
    pushgateway: value('url', httpUrl, 'push metrics to this Pushgateway'),
    webhook: value('url', httpUrl, 'post a summary if the run acted or failed'),
    webhookFormat: value('format', oneOf(['json', 'text']), 'json (default) or text'),
  },
} as const satisfies Record<string, Record<string, Flag>>;
// Stryker restore StringLiteral

type AllOf<Union> = (Union extends unknown ? (each: Union) => void : never) extends (all: infer All) => void
  ? All
  : never;

/** One table of the flags under all headings. */
export function flagsIn<Groups extends Record<string, Record<string, Flag>>>(
  groups: Groups,
): AllOf<Groups[keyof Groups]> {
  return Object.fromEntries(Object.values(groups).flatMap(Object.entries)) as AllOf<Groups[keyof Groups]>;
}

/** The values of a table of flags. A flag whose value is wrong is present and undefined, so that no default takes its place. */
export type ValuesOf<Table extends Record<string, Flag>> = {
  -readonly [Key in keyof Table]?: Table[Key] extends { repeat: 'list' | 'each' }
    ? z.output<Table[Key]['schema']>[]
    : z.output<Table[Key]['schema']>;
};

export const FLAGS = flagsIn(FLAG_GROUPS);
export type FlagKey = keyof typeof FLAGS;
export const FLAG_KEYS = Object.keys(FLAGS) as FlagKey[];
export type FlagValues = ValuesOf<typeof FLAGS>;

/** `--min-age`. */
export function flagName(key: string): string {
  return `--${key.replace(/[A-Z]/g, '-$&').toLowerCase()}`;
}

/** `SWEEPER_MIN_AGE`. */
export function variableName(key: string): string {
  return `SWEEPER_${key.replace(/[A-Z]/g, '_$&').toUpperCase()}`;
}
