import { randomUUID } from 'node:crypto';
import { stat, unlink } from 'node:fs/promises';
import { join } from 'node:path';
import type { Recipient } from 'age-encryption';
import { stringify } from 'lossless-json';
import { type ApiObject, isLaterRevision } from '../kube/objects';
import { codeOf } from '../util/problems';
import { timestampOf } from '../util/text';
import { encrypt, recipientOf } from './encrypt';
import { BackupError, failedTo } from './error';
import { backupNameOf, fileNameOf, isTemporary, parseFileName } from './file-names';
import { BackupFolder, ignoreMissing } from './folder';
import { type BackupHeader, MAX_HEADER_BYTES, parseHeader, stanzaArguments } from './header';

export interface BackupOptions {
  folder: string;
  /** An age public key that has passed `parseBackupKey`. */
  key: string;
  keepSeconds: number;
  server: string;
  clusterName?: string;
  runId: string;
  dryRun: boolean;
}

/** Why an object is about to be deleted. */
export interface Deletion {
  rule: string;
  reason: { code: string; message: string };
  /** The server's time, in seconds. */
  now: number;
  /** The owner with which it is deleted (cascading deletion), as `Job/name`. */
  deletedWith?: string;
}

export interface SavedBackup {
  /** Removes the backup after a delete that certainly did not happen, unless another delete may depend on it. */
  discard(): Promise<void>;
}

const NOT_DISCARDABLE: SavedBackup = { discard: () => Promise.resolve() };

/** A temporary file of this age is left over, even if the clocks of the disk and the server differ. */
const TEMPORARY_FILE_SECONDS = 86_400;
const LONGEST_TEXT = 1000;

function headerOf(manifest: object, deletion: Deletion, options: BackupOptions): BackupHeader {
  const { apiVersion, kind, metadata } = manifest as Required<ApiObject>;
  const { rule, reason, now, deletedWith } = deletion;
  return {
    apiVersion,
    kind,
    namespace: metadata.namespace ?? '',
    name: metadata.name,
    uid: metadata.uid,
    resourceVersion: metadata.resourceVersion ?? '',
    savedAt: timestampOf(now),
    expiresAt: timestampOf(now + options.keepSeconds),
    server: options.server,
    clusterName: options.clusterName,
    runId: options.runId,
    rule: rule.slice(0, LONGEST_TEXT),
    reason: { code: reason.code, message: reason.message.slice(0, LONGEST_TEXT) },
    deletedWith,
    saveId: randomUUID(),
  };
}

/**
 * Each revision has its own file name, so a slow run cannot put an old revision in the place of a newer one. A save
 * that replaces any backup cannot be discarded, since the run that wrote the other one may have deleted the object.
 * Every method throws `BackupError`.
 */
export class BackupStore {
  /** The files from before this run and those it wrote, by the part of their name that stands for the UID. */
  readonly #filesByObject = new Map<string, string[]>();

  constructor(
    private readonly folder: BackupFolder,
    private readonly recipient: Recipient,
    private readonly options: BackupOptions,
  ) {}

  /** Records a file, and returns the known files that hold older revisions of the same object. */
  register(fileName: string): string[] {
    const name = parseFileName(fileName);
    if (!name) return [];
    const others = (this.#filesByObject.get(name.object) ?? []).filter((other) => other !== fileName);
    this.#filesByObject.set(name.object, others.concat(fileName));
    return others.filter((other) => isLaterRevision(name.revision, parseFileName(other)?.revision ?? ''));
  }

  /** Takes the whole object, with `apiVersion` and `kind`. Resolves once the file and its name are on disk. */
  async save(manifest: object, deletion: Deletion): Promise<SavedBackup> {
    const { folder } = this;
    const header = headerOf(manifest, deletion, this.options);
    const content = await encrypt(`${stringify(manifest)}\n`, this.recipient, stanzaArguments(header));
    if (typeof parseHeader(content) === 'string') {
      throw new BackupError(
        `cannot write a backup: the object has no kind or UID, or they exceed ${MAX_HEADER_BYTES / 1024} KiB: delete it with kubectl`,
      );
    }
    const fileName = fileNameOf(backupNameOf(header.uid, header.resourceVersion));
    const isNew = await folder.write(fileName, content).catch(failedTo(`write a backup to ${folder.path}`));
    const older = this.register(fileName);
    // An older revision that cannot be removed does no harm: it is not listed, and it expires.
    for (const other of older) await folder.removeIf(other, () => true).catch(() => false);
    if (!isNew || older.length > 0) return NOT_DISCARDABLE;
    return {
      async discard() {
        await folder
          .removeIf(fileName, ({ saveId }) => saveId === header.saveId)
          .catch(failedTo(`remove the backup ${join(folder.path, fileName)}`));
      },
    };
  }

  /** Goes on while `hasTime`, and returns the number of backups that it removed. It also removes the temporary files of killed runs. */
  removeExpired(now: number, hasTime: () => boolean): Promise<number> {
    return this.#removeExpired(now, hasTime).catch(
      failedTo(`remove expired backups from ${this.folder.path}`),
    );
  }

  async #removeExpired(now: number, hasTime: () => boolean): Promise<number> {
    const isExpired = ({ expiresAt }: BackupHeader): boolean => Date.parse(expiresAt) / 1000 <= now;
    let removed = 0;
    for await (const fileName of this.folder.fileNames()) {
      if (!hasTime()) break;
      try {
        if (isTemporary(fileName)) {
          const path = join(this.folder.path, fileName);
          if (now - (await stat(path)).mtimeMs / 1000 > TEMPORARY_FILE_SECONDS) await unlink(path);
        } else if (parseFileName(fileName) && (await this.folder.removeIf(fileName, isExpired))) removed++;
      } catch (error) {
        // In a shared folder, the files of another user are for that user's runs to remove.
        if (codeOf(error) !== 'EACCES') ignoreMissing(error);
      }
    }
    return removed;
  }
}

/** Checks the key and the folder. A real run creates the folder, and a dry run gets no store. */
export async function openBackupStore(
  options: BackupOptions,
  stop?: AbortSignal,
): Promise<BackupStore | undefined> {
  const folder = new BackupFolder(options.folder, stop);
  const recipient = recipientOf(options.key);
  await recipient.wrapFileKey(new Uint8Array(16));
  try {
    if (!options.dryRun) await folder.create();
    await folder.checkWritable();
    if (options.dryRun) return undefined;
    const store = new BackupStore(folder, recipient, options);
    for await (const fileName of folder.fileNames()) store.register(fileName);
    return store;
  } catch (error) {
    return failedTo(`write to the backup folder ${options.folder}`)(error);
  }
}
