import { createHash, randomUUID } from 'node:crypto';

/** `UID.REVISION.age`. A file that is being checked for removal has a random part before `.age`. */
const BACKUP = /^([0-9a-f-]{36})\.([0-9a-f]{1,36})(?:\.[0-9a-f-]{36})?\.age$/;
const TEMPORARY = /^\.sweeper-[0-9a-f-]{36}\.tmp$/;

export interface BackupName {
  object: string;
  revision: string;
}

/** A UID or a resourceVersion can be any text, so an unusual one is hashed. */
function safePart(text: string, usual: RegExp): string {
  return usual.test(text) ? text : createHash('sha256').update(text).digest('hex').slice(0, 36);
}

export function backupNameOf(uid: string, resourceVersion: string): BackupName {
  return { object: safePart(uid, /^[0-9a-f-]{36}$/), revision: safePart(resourceVersion, /^\d{1,20}$/) };
}

export function fileNameOf({ object, revision }: BackupName): string {
  return `${object}.${revision}.age`;
}

/** Undefined for a name that sweeper does not give to backups. */
export function parseFileName(fileName: string): BackupName | undefined {
  const [, object, revision] = BACKUP.exec(fileName) ?? [];
  return object && revision ? { object, revision } : undefined;
}

/** A name for the same backup that no other run writes to. */
export function privateNameOf(fileName: string): string {
  return `${fileName.split('.', 2).join('.')}.${randomUUID()}.age`;
}

export function temporaryName(): string {
  return `.sweeper-${randomUUID()}.tmp`;
}

export function isTemporary(fileName: string): boolean {
  return TEMPORARY.test(fileName);
}
