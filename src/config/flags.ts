import type * as z from 'zod';
import { InvalidValue } from './problems';
import { RULE_KEYS } from './schema';
import { duration, kind, namespace, oneOf, parsedBy, prefix, selector, text } from './values';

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
    kinds: list('kinds', kind, 'for --prefix (default: jobs,secrets,pvc)'),
  },
  'When it counts as dead:': {
    minAge: value('duration', duration, 'how long it must be idle (default: 1h)'),
    deadline: value('duration', duration, "the job system's deadline for a pod"),
    maxRuntime: value('duration', duration, 'when the job system gives a job up'),
    neverStarted: value('duration', duration, 'also sweep Jobs not started within this'),
    references: value('all|jobs', RULE_KEYS.references, 'how far to look for users (default: all)'),
    deleteBoundClaims: toggle('let bound PVCs go without their Job'),
  },
  'Where:': {
    namespace: { ...list('name', namespace, "(default: the context's or the pod's)"), short: 'n' },
    allNamespaces: toggle('all but the three system namespaces', 'A'),
    excludeNamespace: list('name', namespace, 'never sweep here'),
    from: { ...value('file', text, 'judge saved kubectl output (- is stdin)'), repeat: 'never' },
    kubeconfig: value('file', text, 'as in kubectl'),
    context: value('name', text, 'as in kubectl'),
    as: value('user', text, 'as in kubectl'),
  },
  'How:': {
    dryRun: toggle('decide and print, write nothing'),
    maxDeletes: value('n', wholeNumber(0, 1e9), 'leave the rest for the next run'),
    concurrency: value('n', wholeNumber(1, 1000), 'requests at once (default: 16)'),
    timeout: value('duration', duration, 'time budget (default: 9m)'),
    events: toggle('an Event for each object acted on'),
  },
  'Output:': {
    output: { ...value('table|json', oneOf(['table', 'json']), '(default: table)'), short: 'o' },
    verbose: toggle('list every selected object', 'v'),
    failOnOrphans: toggle('exit 3 if anything is left over'),
    strict: toggle('exit 1 on any warning'),
  },
  'Monitoring:': {
    metricsFile: value('file', text, 'write Prometheus metrics to this file'),
    pushgateway: value('url', httpUrl, 'push them to this Pushgateway'),
    webhook: value('url', httpUrl, 'post a summary if the run acted or failed'),
  },
} as const satisfies Record<string, Record<string, Flag>>;
// Stryker restore StringLiteral

export const FLAGS = {
  ...FLAG_GROUPS['What to sweep:'],
  ...FLAG_GROUPS['When it counts as dead:'],
  ...FLAG_GROUPS['Where:'],
  ...FLAG_GROUPS['How:'],
  ...FLAG_GROUPS['Output:'],
  ...FLAG_GROUPS['Monitoring:'],
};

export type FlagKey = keyof typeof FLAGS;
export const FLAG_KEYS = Object.keys(FLAGS) as FlagKey[];

type ValueOf<F extends Flag> = F extends { repeat: 'list' | 'each' }
  ? z.output<F['schema']>[]
  : z.output<F['schema']>;

/** A flag whose value is wrong is present and undefined, so that no default takes its place. */
export type FlagValues = { -readonly [Key in FlagKey]?: ValueOf<(typeof FLAGS)[Key]> };

/** `--min-age`. */
export function flagName(key: string): string {
  return `--${key.replace(/[A-Z]/g, '-$&').toLowerCase()}`;
}

/** `SWEEPER_MIN_AGE`. */
export function variableName(key: string): string {
  return `SWEEPER_${key.replace(/[A-Z]/g, '_$&').toUpperCase()}`;
}
