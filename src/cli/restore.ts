import type { Backup } from '../backup/catalog';
import { BackupError } from '../backup/error';
import { RESTORE_FLAGS } from '../config/command-flags';
import { flagName } from '../config/flags';
import { type Invocation, readFlags } from '../config/invocation';
import { ConfigError } from '../config/problems';
import { outputFormatOf } from '../config/settings';
import { backupJsonLines, backupTableLines } from '../output/backups';
import { countOf, printable, someOf } from '../util/text';
import { type Execution, splitSubject } from './command';
import { restoreAll } from './restore-all';
import { restoreOne } from './restore-one';
import { type RestoreOptions, RestoreSession } from './restore-session';

type Given = Partial<RestoreOptions>;

function problemsOfAll({ run, rule, output }: Given, hasSubject: boolean): (string | false)[] {
  return [
    hasSubject && '--all: cannot be used with KIND/NAME: keep one of the two',
    output === 'yaml' && '-o yaml prints one manifest: leave out --all, and name it as KIND/NAME',
    (run ?? rule) === undefined &&
      '--all: needs --run or --rule, so that it does not undo every run: list the runs with only --backup',
  ];
}

function problemsOfListing({ output }: Given, flags: Given, { extraArgs }: Invocation): (string | false)[] {
  const meantToRestore = flags.identity ?? flags.dryRun ?? extraArgs[0]?.match(/^[^-]/);
  return [
    output === 'yaml' && '-o yaml prints one manifest: name it as KIND/NAME',
    Boolean(meantToRestore) &&
      'name the object to restore as KIND/NAME, such as secret/job-1-token, or add --all. To list the backups, leave out --identity and --dry-run',
  ];
}

function readOptions(invocation: Invocation, hasSubject: boolean): RestoreOptions {
  const env = { ...invocation.env };
  // This value is meant for `run`.
  if (env.SWEEPER_OUTPUT?.trim() === 'markdown') delete env.SWEEPER_OUTPUT;
  const problems: string[] = [];
  const { fromVariables, fromFlags } = readFlags('restore', RESTORE_FLAGS, { ...invocation, env }, problems);
  const values = { ...fromVariables, ...fromFlags };
  if (!('backup' in values)) problems.push('--backup is missing: give the folder that holds the backups');
  const ofListing = hasSubject ? [] : problemsOfListing(values, fromFlags, invocation);
  problems.push(
    ...(values.all ? problemsOfAll(values, hasSubject) : ofListing).filter((each) => each !== false),
  );
  if (problems.length > 0 || values.backup === undefined) throw new ConfigError(problems);
  return { ...values, backup: values.backup };
}

/** What the list shows, and `--all` creates. */
async function narrowed(session: RestoreSession): Promise<Backup[]> {
  const { namespace, uid } = session.options;
  const otherClusters = new Set<string>();
  let skipped = 0;
  const backups = await session.find((header) => {
    if (namespace?.includes(header.namespace) === false || header.uid !== (uid ?? header.uid)) return false;
    if (!session.isOfOtherCluster(header)) return true;
    otherClusters.add(header.clusterName ?? '');
    skipped++;
    return false;
  });
  if (skipped > 0)
    session.execution.problems.notice(
      `--cluster-name leaves out ${countOf(skipped, 'backup')} from ${someOf([...otherClusters])}`,
    );
  return backups;
}

function describeNone({ backup: folder, ...options }: RestoreOptions): string {
  const filters = ['namespace', 'run', 'rule', 'since', 'clusterName', 'uid'].filter((key) => key in options);
  return filters.length > 0
    ? `No backup in ${folder} fits ${filters.map(flagName).join(' and ')}: to list all, give only --backup.`
    : `There are no backups in ${folder}.`;
}

async function listOrRestoreAll(session: RestoreSession): Promise<Iterable<string>> {
  const { options } = session;
  const identities = options.all ? await session.identities() : undefined;
  const backups = await narrowed(session);
  if (identities && backups.length === 0) throw new BackupError(describeNone(options));
  if (identities) return restoreAll(backups, identities, session);
  session.backups = backups;
  return backups.length > 0 ? backupTableLines(backups) : [printable(describeNone(options))];
}

/** `sweeper restore [KIND/NAME]`. */
export async function restoreCommand(execution: Execution): Promise<Iterable<string>> {
  const { invocation, problems } = execution;
  const { subject, rest } = splitSubject(invocation);
  const session = await execution.attempt(
    () => new RestoreSession(readOptions(rest, subject !== undefined), execution),
  );
  const lines =
    session &&
    (await execution.attempt<Iterable<string>>(() =>
      subject ? restoreOne(subject, session) : listOrRestoreAll(session),
    ));
  if (outputFormatOf(invocation) !== 'json') return lines ?? [];
  return backupJsonLines(session?.backups ?? [], session?.results ?? new Map(), problems);
}
