import { InvalidValue } from '../util/problems';
import { parseDuration, parseTime } from '../util/time';
import { holdsPrivateKey } from './backup-key';
import { type Flag, FLAG_GROUPS, FLAGS, flagsIn } from './flags';
import { oneOf, parsedBy, text } from './values';

const identityFile = parsedBy((input) => {
  if (holdsPrivateKey(input))
    throw new InvalidValue('is a private key: give the path of the file that holds it');
  return input;
});

/** A time in seconds. A duration counts back from now. */
const since = parsedBy((input) => {
  if (!/^\d{4}-/.test(input)) return Date.now() / 1000 - parseDuration(input);
  const seconds = parseTime(input);
  if (Number.isNaN(seconds))
    throw new InvalidValue('must be a time such as 2027-01-31T12:00:00Z, or a duration such as 12h');
  return seconds;
});

// Stryker disable StringLiteral: help texts
/** The flags of `sweeper restore` under their headings in the help. */
export const RESTORE_FLAG_GROUPS = {
  'Which backup:': {
    backup: { argument: 'folder', schema: text, help: 'the folder that run saved to' },
    namespace: { ...FLAGS.namespace, help: "(default: all to list, the context's to restore)" },
    run: { argument: 'id', schema: text, help: 'only the backups of this run' },
    rule: { argument: 'name', schema: text, help: 'only the backups of this rule' },
    since: { argument: 'time|duration', schema: since, help: 'only newer backups, such as 12h' },
    clusterName: { ...FLAGS.clusterName, help: 'only the backups of this cluster' },
    uid: { argument: 'uid', schema: text, help: 'choose among backups of one name' },
    identity: {
      argument: 'file',
      schema: identityFile,
      help: 'the private key from age-keygen (- is stdin)',
    },
  },
  'Where to restore:': { kubeconfig: FLAGS.kubeconfig, context: FLAGS.context, as: FLAGS.as },
  'How:': {
    all: { ...FLAGS.dryRun, help: 'create every Secret and ConfigMap in the list' },
    timeout: FLAGS.timeout,
    dryRun: { ...FLAGS.dryRun, help: 'check everything, and create nothing' },
    output: {
      short: 'o',
      argument: 'table|json|yaml',
      schema: oneOf(['table', 'json', 'yaml']),
      help: 'yaml prints the manifest, and creates nothing',
    },
  },
} as const satisfies Record<string, Record<string, Flag>>;

export const RESTORE_FLAGS = flagsIn(RESTORE_FLAG_GROUPS);

/** The flags of `sweeper scan` under their headings in the help. */
export const SCAN_FLAG_GROUPS = {
  'What counts as left over:': { minAge: FLAGS.minAge },
  'Where:': {
    ...FLAG_GROUPS['Where:'],
    excludeNamespace: { ...FLAGS.excludeNamespace, help: 'do not look here (* is a wildcard)' },
  },
  'How:': { concurrency: FLAGS.concurrency, timeout: FLAGS.timeout },
  'Output:': {
    output: FLAGS.output,
    verbose: { ...FLAGS.verbose, help: 'list every preset, family and namespace' },
    groupBy: { argument: 'label', schema: text, help: 'show totals for this namespace label' },
    suggest: { ...FLAGS.verbose, short: undefined, help: 'print a rules file for what was found' },
  },
} as const satisfies Record<string, Record<string, Flag>>;
// Stryker restore StringLiteral

export const SCAN_FLAGS = flagsIn(SCAN_FLAG_GROUPS);
