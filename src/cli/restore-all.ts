import type { Decrypter } from 'age-encryption';
import type { Backup } from '../backup/catalog';
import { OTHER_KEY } from '../backup/decrypt';
import { BackupError, WrongIdentity } from '../backup/error';
import { ConfigError } from '../config/problems';
import { CONFIG_MAP, guessKind, isSameKind, type Kind, SECRET } from '../kube/kinds';
import { labelOfBackup } from '../output/backups';
import { wrap } from '../output/layout';
import { addTo, indexBy } from '../util/index-by';
import { countOf, formatCount, someOf } from '../util/text';
import { KEEP_NOTE, type RestoreSession } from './restore-session';

/** Each may hold megabytes while it is created. */
const AT_ONCE = 8;
const NAMES_SHOWN = 20;

const namesOf = (backups: readonly Backup[]): string =>
  someOf(
    backups.map((each) => `${labelOfBackup(each)} in ${each.namespace}`),
    NAMES_SHOWN,
  );

function creatableKindOf({ apiVersion, kind }: Backup): Kind | undefined {
  return [SECRET, CONFIG_MAP].find((each) => isSameKind(guessKind(apiVersion, kind), each));
}

/** The newest backup of each Secret and ConfigMap. */
function choose(listed: readonly Backup[], { execution: { problems } }: RestoreSession): [Backup, Kind][] {
  const clusters = [...new Set(listed.flatMap(({ clusterName }) => clusterName ?? []))];
  if (clusters.length > 1)
    throw new ConfigError([
      `the backups are from several clusters: give --cluster-name one of ${someOf(clusters, 10)}`,
    ]);
  const newest = new Map<string, [Backup, Kind]>();
  const others = new Map<string, Backup[]>();
  for (const backup of listed) {
    const kind = creatableKindOf(backup);
    if (kind) newest.set(`${backup.namespace}/${labelOfBackup(backup)}`, [backup, kind]);
    else addTo(others, backup.kind, backup);
  }
  const left = [...others].map(([kind, { length }]) => countOf(length, kind));
  if (left.length > 0)
    problems.notice(
      `only Secrets and ConfigMaps are created, so these backups were left: ${left.join(', ')}. \`sweeper restore KIND/NAME -o yaml\` prints the manifest of one`,
    );
  return [...newest.values()];
}

/** Goes on after a failure of one object. Those that failed go into `failures`, under their cause. */
async function createEach(
  chosen: readonly [Backup, Kind][],
  identities: Decrypter,
  failures: Map<string, Backup[]>,
  session: RestoreSession,
): Promise<void> {
  const create = async (backup: Backup, kind: Kind): Promise<void> => {
    session.client.signals.stop.throwIfAborted();
    try {
      const refusal = await session.create(backup, kind, await session.manifestOf(backup, kind, identities));
      if (refusal && !refusal.exists) addTo(failures, refusal.cause, backup);
    } catch (error) {
      if (!(error instanceof BackupError)) throw error;
      session.results.set(backup, 'failed');
      addTo(failures, error instanceof WrongIdentity ? `the backup is ${OTHER_KEY}` : error.message, backup);
    }
    if (session.results.get(backup) === 'created')
      session.execution.terminal.log(`created ${labelOfBackup(backup)} in ${backup.namespace}`);
  };
  // When one worker throws, its loop closes the generator, which ends the others after their present object.
  const pending = (function* () {
    yield* chosen;
  })();
  const work = async (): Promise<void> => {
    for (const [backup, kind] of pending) await create(backup, kind);
  };
  const workers = Array.from({ length: AT_ONCE }, work);
  await Promise.allSettled(workers);
  await Promise.all(workers);
}

/** `sweeper restore --all`. It leaves an object that exists, so it can be run again after a stop. */
export async function restoreAll(
  listed: readonly Backup[],
  identities: Decrypter,
  session: RestoreSession,
): Promise<string[]> {
  const { options, execution, results } = session;
  const { problems, terminal } = execution;
  const chosen = choose(listed, session);
  const { server } = session.client.target;
  session.backups = chosen.map(([backup]) => backup);
  const failures = new Map<string, Backup[]>();
  await execution.attempt(() => createEach(chosen, identities, failures, session));

  for (const [cause, backups] of failures) problems.fail(`cannot create ${namesOf(backups)}: ${cause}`);
  const byResult = indexBy(session.backups, (backup) => [results.get(backup) ?? '']);
  const existing = byResult.get('exists');
  if (existing)
    problems.notice(`restore never overwrites, so it left what exists already: ${namesOf(existing)}`);
  const made = byResult.get(options.dryRun ? 'planned' : 'created')?.length ?? 0;
  const count = `${formatCount(made)} of ${countOf(chosen.length, 'object')}`;
  const summary = options.dryRun
    ? `Dry run: ${count} would be created on ${server}. Nothing was written.`
    : `Created ${count} on ${server}.${made > 0 ? ` Each has ${KEEP_NOTE}.` : ''}`;
  return wrap(summary, terminal.layout.width);
}
