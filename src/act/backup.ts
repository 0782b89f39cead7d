import { BackupError } from '../backup/error';
import type { BackupStore, SavedBackup } from '../backup/store';
import type { Step } from '../model/decision';
import type { ObjectFacts } from '../model/snapshot';
import type { Client } from '../kube/client';
import { describeFailure, Interrupted } from '../kube/errors';
import { apiVersionOf, CONFIG_MAP, includesKind, SECRET } from '../kube/kinds';
import { list, namedQuery } from '../kube/list';
import { labelOf } from '../util/phrases';

/** The backups of one delete: of its object, and of the Secrets and ConfigMaps that it takes along. */
export class DeleteBackup {
  readonly #saved: SavedBackup[] = [];

  constructor(
    private readonly step: Step,
    private readonly client: Client,
    private readonly store: BackupStore,
  ) {}

  /** Saves all of them, or says why the delete must not go ahead. */
  async save(now: number): Promise<'changed' | 'gone' | undefined> {
    const { object, takesAlong = [] } = this.step;
    const own = await this.#save(object, now);
    if (own) return own;
    for (const dependent of takesAlong.filter(({ kind }) => includesKind([SECRET, CONFIG_MAP], kind)))
      if ((await this.#save(dependent, now, labelOf(object))) === 'changed') return 'changed';
    return undefined;
  }

  /** For when the delete certainly did not happen. */
  async discard(): Promise<void> {
    for (const saved of this.#saved.splice(0)) await saved.discard();
  }

  async #save(
    { kind, namespace, name, uid, resourceVersion }: ObjectFacts,
    now: number,
    deletedWith?: string,
  ): Promise<'changed' | 'gone' | undefined> {
    const query = { ...namedQuery(kind, namespace, name), metadataOnly: false, withSecretData: true };
    const { items } = await list(this.client, query).catch((error: unknown) => {
      if (error instanceof Interrupted) throw error;
      throw new BackupError(
        describeFailure(
          `read ${labelOf({ kind, name })} in the namespace ${namespace} for its backup`,
          error,
        ),
      );
    });
    const [current] = items;
    if (!current) return 'gone';
    if (current.metadata.uid !== uid || current.metadata.resourceVersion !== resourceVersion)
      return 'changed';
    const { rule, reasons } = this.step;
    const manifest = { apiVersion: apiVersionOf(kind), kind: kind.name, ...current };
    this.#saved.push(
      await this.store.save(manifest, { rule: rule.name, reason: reasons[0], now, deletedWith }),
    );
    return undefined;
  }
}
