import { InvalidValue } from '../util/problems';
import { holdsPrivateKey } from './backup-key';
import { type Flag, FLAG_GROUPS, FLAGS, flagsIn } from './flags';
import { oneOf, parsedBy, text } from './values';

const identityFile = parsedBy((input) => {
  if (holdsPrivateKey(input))
    throw new InvalidValue('is a private key: give the path of the file that holds it');
  return input;
});

// Stryker disable StringLiteral: help texts
/** The flags of `sweeper restore` under their headings in the help. */
export const RESTORE_FLAG_GROUPS = {
  'Which backup:': {
    backup: { argument: 'folder', schema: text, help: 'the folder that run saved to' },
    namespace: { ...FLAGS.namespace, help: "(default: all to list, the context's to restore)" },
    uid: { argument: 'uid', schema: text, help: 'choose among backups of one name' },
    identity: {
      argument: 'file',
      schema: identityFile,
      help: 'the private key from age-keygen (- is stdin)',
    },
  },
  'Where to restore:': { kubeconfig: FLAGS.kubeconfig, context: FLAGS.context, as: FLAGS.as },
  'How:': {
    dryRun: { ...FLAGS.dryRun, help: 'check everything, create nothing' },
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
    suggest: { ...FLAGS.verbose, short: undefined, help: 'print a rules file for what was found' },
  },
} as const satisfies Record<string, Record<string, Flag>>;
// Stryker restore StringLiteral

export const SCAN_FLAGS = flagsIn(SCAN_FLAG_GROUPS);
