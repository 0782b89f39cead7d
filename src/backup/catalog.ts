import { opendir } from 'node:fs/promises';
import { join } from 'node:path';
import { isLaterRevision } from '../kube/objects';
import { getOrAdd } from '../util/index-by';
import { codeOf, messageOf, type Problems } from '../util/problems';
import { countOf } from '../util/text';
import { failedTo } from './error';
import { parseFileName } from './file-names';
import { type BackupHeader, readHeader } from './header';

/** What a list keeps of a header. A folder can have 100,000 backups, so the long texts stay in the file. */
export interface Backup extends Omit<BackupHeader, 'reason' | 'deletedWith' | 'saveId'> {
  readonly folder: string;
  readonly fileName: string;
}

const UNREADABLE_NAMED = 20;

export function fileOf({ folder, fileName }: Backup): string {
  return join(folder, fileName);
}

function headerOrProblem(file: string): BackupHeader | string {
  try {
    return readHeader(file);
  } catch (error) {
    return codeOf(error) === 'EACCES' ? 'permission denied: run as the user who wrote it' : messageOf(error);
  }
}

/** The whole header, or what the list has of it if the file has expired since. */
export function detailsOf(backup: Backup): Partial<BackupHeader> & Backup {
  const header = headerOrProblem(fileOf(backup));
  return typeof header === 'string' ? backup : { ...backup, ...header };
}

function summaryOf(
  header: BackupHeader,
  folder: string,
  fileName: string,
  texts: Map<string, string>,
): Backup {
  const shared = (text: string): string => getOrAdd(texts, text, () => text);
  return {
    apiVersion: shared(header.apiVersion),
    kind: shared(header.kind),
    namespace: shared(header.namespace),
    name: header.name,
    uid: header.uid,
    resourceVersion: header.resourceVersion,
    savedAt: shared(header.savedAt),
    expiresAt: shared(header.expiresAt),
    server: shared(header.server),
    clusterName: header.clusterName && shared(header.clusterName),
    runId: header.runId && shared(header.runId),
    rule: shared(header.rule),
    folder,
    fileName,
  };
}

function oldestFirst(a: Backup, b: Backup): number {
  const key = (['savedAt', 'namespace', 'kind', 'name'] as const).find((each) => a[each] !== b[each]);
  if (key) return a[key] < b[key] ? -1 : 1;
  return isLaterRevision(a.resourceVersion, b.resourceVersion) ? 1 : -1;
}

/** The latest wanted backup of each UID, oldest first. A backup that was renamed counts too, if its name ends in `.age`. */
export async function listBackups(
  folder: string,
  isWanted: (header: BackupHeader) => boolean,
  problems: Problems,
): Promise<Backup[]> {
  const entries = await opendir(folder, { bufferSize: 256 }).catch(
    failedTo(`read the backup folder ${folder}`),
  );
  const byUid = new Map<string, Backup>();
  const texts = new Map<string, string>();
  let unreadable = 0;
  for await (const { name } of entries) {
    if (!name.endsWith('.age')) continue;
    const header = headerOrProblem(join(folder, name));
    if (typeof header === 'string') {
      if (parseFileName(name) && ++unreadable <= UNREADABLE_NAMED)
        problems.warn(`cannot read the backup ${join(folder, name)}: ${header}`);
    } else if (isWanted(header)) {
      const other = byUid.get(header.uid);
      if (!other || isLaterRevision(header.resourceVersion, other.resourceVersion))
        byUid.set(header.uid, summaryOf(header, folder, name, texts));
    }
  }
  if (unreadable > UNREADABLE_NAMED)
    problems.warn(`cannot read ${countOf(unreadable - UNREADABLE_NAMED, 'more backup')}`);
  return [...byUid.values()].sort(oldestFirst);
}
