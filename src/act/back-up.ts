import pLimit from 'p-limit';
import { BackupError } from '../backup/error';
import type { BackupStore, SavedBackup } from '../backup/store';
import type { Client } from '../kube/client';
import { describeFailure, Interrupted } from '../kube/errors';
import { apiVersionOf, CONFIG_MAP, includesKind, SECRET } from '../kube/kinds';
import { list, namedQuery, TooLarge } from '../kube/list';
import type { Step } from '../model/decision';
import type { ObjectFacts } from '../model/snapshot';
import { collectGarbage } from '../util/garbage';
import { labelOf } from '../util/text';

/** One object of a megabyte can take 30 while it is parsed and encrypted. Its size is not known before it is read. */
const LARGE_BYTES = 128 * 1024;
const oneLargeAtATime = pLimit(1);

export interface BackupContext {
  readonly client: Client;
  readonly store: BackupStore;
  /** The server's time, in seconds. */
  readonly now: number;
}

type Saved = SavedBackup | 'gone' | 'changed';

async function save(
  object: ObjectFacts,
  step: Step,
  context: BackupContext,
  maxBytes?: number,
): Promise<Saved> {
  const { kind, namespace, name, uid, resourceVersion } = object;
  const query = { ...namedQuery(kind, namespace, name), metadataOnly: false, withSecretData: true, maxBytes };
  const { items } = await list(context.client, query).catch((error: unknown) => {
    if (error instanceof Interrupted || error instanceof TooLarge) throw error;
    throw new BackupError(
      describeFailure(`read ${labelOf(object)} in the namespace ${namespace} for its backup`, error),
    );
  });
  // The text of a large answer is many times its object, and must be freed before the object is encrypted.
  if (maxBytes === undefined) collectGarbage();
  const [current] = items;
  if (!current) return 'gone';
  if (current.metadata.uid !== uid || current.metadata.resourceVersion !== resourceVersion) return 'changed';
  const manifest = { apiVersion: apiVersionOf(kind), kind: kind.name, ...current };
  const deletedWith = object === step.object ? undefined : labelOf(step.object);
  return context.store.save(manifest, {
    rule: step.rule.name,
    reason: step.reasons[0],
    now: context.now,
    deletedWith,
  });
}

/** Saves the object, and the Secrets and ConfigMaps that are deleted with it, into `backups`. Says why the delete must not go ahead. */
export async function backUp(
  step: Step,
  context: BackupContext,
  backups: SavedBackup[],
): Promise<'gone' | 'changed' | undefined> {
  const dependents = step.takesAlong?.filter(({ kind }) => includesKind([SECRET, CONFIG_MAP], kind)) ?? [];
  for (const object of [step.object, ...dependents]) {
    const saved = await save(object, step, context, LARGE_BYTES).catch((error: unknown) => {
      if (!(error instanceof TooLarge)) throw error;
      return oneLargeAtATime(() => save(object, step, context));
    });
    if (typeof saved === 'object') backups.push(saved);
    else if (saved === 'changed' || object === step.object) return saved;
  }
  return undefined;
}
