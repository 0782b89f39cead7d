import type { Backup } from '../backup/catalog';
import { BackupError } from '../backup/error';
import { KNOWN_KINDS } from '../config/presets';
import { ConfigError } from '../config/problems';
import { resolveKind } from '../config/resolve-kinds';
import { Discovery } from '../kube/discovery';
import { ApiError } from '../kube/errors';
import {
  CONFIG_MAP,
  findSpelled,
  guessKind,
  includesKind,
  isSameKind,
  type Kind,
  SECRET,
} from '../kube/kinds';
import { describeBackup, manifestLines } from '../output/backups';
import { wrap } from '../output/layout';
import { labelOf, someOf } from '../util/text';
import { KEEP_NOTE, type RestoreOptions, type RestoreSession } from './restore-session';

function checkOutputFits(kind: Kind, { output }: RestoreOptions): void {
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
function chooseBackup(named: Backup[], label: string, namespaces: string[], options: RestoreOptions): Backup {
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

/** `sweeper restore KIND/NAME`. */
export async function restoreOne(
  { spelling, name }: { spelling: string; name: string },
  session: RestoreSession,
): Promise<string[]> {
  const { options } = session;
  const { terminal } = session.execution;
  const kind =
    findSpelled(KNOWN_KINDS, spelling) ??
    (await resolveKind(spelling, (each) => new Discovery(session.client).bySpelling(each)));
  checkOutputFits(kind, options);
  const identities = await session.identities();

  const label = labelOf({ kind, name });
  const named = await session.find(
    (each) => each.name === name && isSameKind(guessKind(each.apiVersion, each.kind), kind),
  );
  const own = named.filter((each) => !session.isOfOtherCluster(each));
  const namespaces = options.namespace ?? [session.client.target.namespace];
  const backup = chooseBackup(own.length > 0 ? own : named, label, namespaces, options);
  const manifest = await session.manifestOf(backup, kind, identities);
  if (options.output === 'yaml') {
    terminal.log(describeBackup(backup));
    return manifestLines(manifest);
  }

  const refusal = await session.create(backup, kind, manifest);
  if (refusal) throw new ApiError(`cannot create ${label} in ${backup.namespace}: ${refusal.cause}`);
  session.backups = [backup];
  const where = `in ${backup.namespace} on ${session.client.target.server}`;
  const done = options.dryRun
    ? `Dry run: ${label} would be created ${where}. Nothing was written.`
    : `Created ${label} ${where}, with ${KEEP_NOTE}.`;
  return [describeBackup(backup), done].flatMap((text) => wrap(text, terminal.layout.width));
}
