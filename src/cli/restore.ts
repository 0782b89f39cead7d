import { type Backup, listBackups } from '../backup/catalog';
import { createObject } from '../backup/create';
import { decryptBackup, readIdentities } from '../backup/decrypt';
import { BackupError } from '../backup/error';
import { checkedObject, manifestOf } from '../backup/manifest';
import { RESTORE_FLAGS } from '../config/command-flags';
import type { ValuesOf } from '../config/flags';
import { type Invocation, readFlags } from '../config/invocation';
import { KNOWN_KINDS } from '../config/presets';
import { ConfigError } from '../config/problems';
import { resolveKind } from '../config/resolve-kinds';
import { outputFormatOf } from '../config/settings';
import { findTarget } from '../kube/auth/target';
import { Client } from '../kube/client';
import { Discovery } from '../kube/discovery';
import {
  CONFIG_MAP,
  findSpelled,
  guessKind,
  includesKind,
  isSameKind,
  type Kind,
  SECRET,
} from '../kube/kinds';
import { backupJsonLines, backupTableLines, describeBackup, manifestLines } from '../output/backups';
import { wrap } from '../output/layout';
import type { Problems } from '../util/problems';
import { labelOf, printable, someOf } from '../util/text';
import { startBudget } from './budget';
import { type Execution, splitSubject } from './command';
import { VERSION } from './session';

const TIMEOUT_SECONDS = 300;

type Options = ValuesOf<typeof RESTORE_FLAGS> & { backup: string };

interface Outcome {
  backups: Backup[];
  result?: 'created' | 'planned';
  /** What to print, unless JSON is wanted. */
  lines: string[];
}

function problemsOfListing(
  output: string | undefined,
  flags: Partial<Options>,
  { extraArgs }: Invocation,
): string[] {
  const meantOne = flags.identity ?? flags.dryRun ?? extraArgs[0]?.match(/^[^-]/);
  return [
    output === 'yaml' && '-o yaml prints one manifest: name it as KIND/NAME',
    meantOne &&
      'name the object to restore as KIND/NAME, such as secret/job-1-token, or give only --backup to list them',
  ].filter((problem) => typeof problem === 'string');
}

function readOptions(invocation: Invocation, hasSubject: boolean): Options {
  const env = { ...invocation.env };
  // This value is meant for `run`.
  if (env.SWEEPER_OUTPUT?.trim() === 'markdown') delete env.SWEEPER_OUTPUT;
  const problems: string[] = [];
  const { fromVariables, fromFlags } = readFlags('restore', RESTORE_FLAGS, { ...invocation, env }, problems);
  const values = { ...fromVariables, ...fromFlags };
  if (!('backup' in values)) problems.push('--backup is missing: give the folder that holds the backups');
  if (!hasSubject) problems.push(...problemsOfListing(values.output, fromFlags, invocation));
  if (problems.length > 0 || values.backup === undefined) throw new ConfigError(problems);
  return { ...values, backup: values.backup };
}

async function list({ backup: folder, namespace, uid }: Options, problems: Problems): Promise<Outcome> {
  const all = await listBackups(folder, problems);
  const backups = all.filter(
    (each) => (namespace?.includes(each.namespace) ?? true) && each.uid === (uid ?? each.uid),
  );
  const none =
    all.length > 0
      ? `No backup in ${folder} fits: leave out -n and --uid to list all.`
      : `There are no backups in ${folder}.`;
  return { backups, lines: backups.length > 0 ? backupTableLines(backups) : [printable(none)] };
}

function checkOutputFits(kind: Kind, { output }: Options): void {
  if (output === 'yaml' && kind.id === SECRET.id)
    throw new ConfigError([
      "a Secret's values are never printed: leave out -o yaml to create it in the cluster",
    ]);
  if (output !== 'yaml' && !includesKind([SECRET, CONFIG_MAP], kind)) {
    throw new ConfigError([
      `restore creates only Secrets and ConfigMaps, since a Job would run again and a PVC would be empty: add -o yaml to print the manifest of this ${kind.name} for kubectl apply`,
    ]);
  }
}

/** The one backup of an object among those that have its kind and name. */
function chooseBackup(named: Backup[], label: string, namespaces: string[], options: Options): Backup {
  const inNamespace = named.filter(({ namespace }) => namespaces.includes(namespace));
  const [backup, ...others] = inNamespace.filter(({ uid }) => uid === (options.uid ?? uid));
  if (backup && others.length === 0) return backup;
  const latestFirst = inNamespace.map(({ uid, savedAt }) => `${uid} (deleted at ${savedAt})`).reverse();
  const chooseUid = `give --uid one of ${someOf(latestFirst, 10)}`;
  if (backup) throw new ConfigError([`${label} has ${inNamespace.length} backups: ${chooseUid}`]);
  if (inNamespace.length > 0) throw new BackupError(`no backup of ${label} has that UID: ${chooseUid}`);
  const elsewhere = [...new Set(named.map(({ namespace }) => namespace))];
  const fix =
    elsewhere.length > 0 ? `give -n one of ${someOf(elsewhere)}` : 'leave out KIND/NAME to list the backups';
  throw new BackupError(`${options.backup} has no backup of ${label} in ${namespaces.join(', ')}: ${fix}`);
}

async function restore(
  { spelling, name }: { spelling: string; name: string },
  options: Options,
  { invocation: { env, timeouts }, terminal, problems }: Execution,
): Promise<Outcome> {
  // Printing a manifest of a built-in kind needs no cluster.
  let client: Client | undefined;
  const connect = (): Client => {
    client ??= new Client(
      findTarget(options, env),
      startBudget(TIMEOUT_SECONDS, timeouts),
      `sweeper/${VERSION}`,
      { timeouts },
    );
    return client;
  };
  const kind =
    findSpelled(KNOWN_KINDS, spelling) ??
    (await resolveKind(spelling, (each) => new Discovery(connect()).bySpelling(each)));
  checkOutputFits(kind, options);
  if (options.identity === undefined)
    throw new ConfigError([
      '--identity is missing: give the file with the private key, as `age-keygen` wrote it',
    ]);
  const identities = await readIdentities(options.identity);

  const label = labelOf({ kind, name });
  const named = (await listBackups(options.backup, problems)).filter(
    (each) => each.name === name && isSameKind(guessKind(each.apiVersion, each.kind), kind),
  );
  const backup = chooseBackup(named, label, options.namespace ?? [connect().target.namespace], options);
  const manifest = manifestOf(
    checkedObject(await decryptBackup(backup.file, identities), kind, backup),
    kind,
  );
  if (options.output === 'yaml') {
    terminal.log(describeBackup(backup));
    return { backups: [backup], lines: manifestLines(manifest) };
  }

  const { server } = connect().target;
  if (server !== backup.server)
    problems.notice(
      `the backup is from ${backup.server}, and this is ${server}: check that it is the cluster you mean`,
    );
  const { dryRun = false } = options;
  await createObject(connect(), { kind, namespace: backup.namespace, name }, manifest, dryRun);
  const done = dryRun
    ? `Dry run: ${label} would be created in ${backup.namespace} on ${server}. Nothing was written.`
    : `Created ${label} in ${backup.namespace} on ${server}, with the annotation sweeper/keep so that no rule deletes it again. If it is in Git, as under Flux, add the annotation there too.`;
  const lines = [describeBackup(backup), done].flatMap((text) => wrap(text, terminal.layout.width));
  return { backups: [backup], result: dryRun ? 'planned' : 'created', lines };
}

/** `sweeper restore [KIND/NAME]`. */
export async function restoreCommand(execution: Execution): Promise<Iterable<string>> {
  const { invocation, problems } = execution;
  const { subject, rest } = splitSubject(invocation);
  const outcome = await execution.attempt(() => {
    const options = readOptions(rest, subject !== undefined);
    return subject ? restore(subject, options, execution) : list(options, problems);
  });
  const { backups = [], result, lines = [] } = outcome ?? {};
  return outputFormatOf(invocation) === 'json' ? backupJsonLines(backups, result, problems) : lines;
}
