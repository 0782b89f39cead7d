import type { Decrypter } from 'age-encryption';
import { type Backup, fileOf, listBackups } from '../backup/catalog';
import { createObject, type Refusal } from '../backup/create';
import { decryptBackup, readIdentities } from '../backup/decrypt';
import type { BackupHeader } from '../backup/header';
import { checkedObject, manifestOf } from '../backup/manifest';
import type { RESTORE_FLAGS } from '../config/command-flags';
import type { ValuesOf } from '../config/flags';
import { ConfigError } from '../config/problems';
import { DEFAULTS } from '../config/settings';
import { findTarget } from '../kube/auth/target';
import { Client } from '../kube/client';
import type { Kind } from '../kube/kinds';
import type { Restored } from '../output/backups';
import { startBudget } from './budget';
import type { Execution } from './command';
import { VERSION } from './session';

export type RestoreOptions = ValuesOf<typeof RESTORE_FLAGS> & { backup: string };

/** The API server's Service has the first address of its range, or a name. Both are the same in many clusters. */
const IN_CLUSTER =
  /^https:\/\/(kubernetes\.default(\.svc[\w.-]*)?|(?!127\.)[\d.]+\.1|\[[\da-f:]+::1\])(:443)?\/?$/;

export const KEEP_NOTE =
  'the annotation sweeper/keep, so that no rule deletes it again. If it is in Git, as under Flux, add the annotation there too';

/** What listing, restoring one object and restoring all of them share. */
export class RestoreSession {
  /** For the JSON output: the backups that the command is about, and what came of each. */
  backups: readonly Backup[] = [];
  readonly results = new Map<Backup, Restored>();
  #client?: Client;

  constructor(
    readonly options: RestoreOptions,
    readonly execution: Execution,
  ) {}

  /** Made on first use, since listing and printing a manifest of a built-in kind need no cluster. */
  get client(): Client {
    const { env, timeouts } = this.execution.invocation;
    const { timeout = DEFAULTS.timeout } = this.options;
    this.#client ??= new Client(
      findTarget(this.options, env),
      startBudget(timeout, timeouts),
      `sweeper/${VERSION}`,
      { timeouts },
    );
    return this.#client;
  }

  /** The backups that pass a test, and `--run`, `--rule` and `--since`. */
  find(isWanted: (header: BackupHeader) => boolean): Promise<Backup[]> {
    const { backup: folder, run, rule, since = -Infinity } = this.options;
    const fits = (header: BackupHeader): boolean =>
      (run === undefined || header.runId === run) &&
      (rule === undefined || header.rule === rule) &&
      Date.parse(header.savedAt) / 1000 >= since &&
      isWanted(header);
    return listBackups(folder, fits, this.execution.problems);
  }

  isOfOtherCluster({ clusterName }: Pick<Backup, 'clusterName'>): boolean {
    return clusterName !== undefined && clusterName !== (this.options.clusterName ?? clusterName);
  }

  identities(): Promise<Decrypter> {
    const { identity } = this.options;
    if (identity === undefined)
      throw new ConfigError([
        '--identity is missing: give the file with the private key, as `age-keygen` wrote it',
      ]);
    return readIdentities(identity);
  }

  async manifestOf(backup: Backup, kind: Kind, identities: Decrypter): Promise<object> {
    return manifestOf(checkedObject(await decryptBackup(fileOf(backup), identities), kind, backup), kind);
  }

  async create(backup: Backup, kind: Kind, manifest: object): Promise<Refusal | undefined> {
    const { namespace, name } = backup;
    const { dryRun = false } = this.options;
    const doubt = this.#doubtAboutCluster(backup);
    if (doubt) this.execution.problems.notice(`${doubt}: check that it is the cluster you mean`);
    const refusal = await createObject(this.client, { kind, namespace, name }, manifest, dryRun);
    if (refusal) this.results.set(backup, refusal.exists ? 'exists' : 'failed');
    else this.results.set(backup, dryRun ? 'planned' : 'created');
    return refusal;
  }

  #doubtAboutCluster(backup: Backup): string | undefined {
    const { clusterName } = this.options;
    const { server } = this.client.target;
    if (clusterName && backup.clusterName)
      return this.isOfOtherCluster(backup)
        ? `the backup is from the cluster ${backup.clusterName}, and --cluster-name is ${clusterName}`
        : undefined;
    const from = IN_CLUSTER.test(backup.server) ? backup.clusterName : backup.server;
    return from && backup.server !== server ? `the backup is from ${from}, and this is ${server}` : undefined;
  }
}
