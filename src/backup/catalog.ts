import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf, messageOf, type Problems } from '../util/problems';
import { failedTo } from './error';
import { isLaterRevision, parseFileName } from './file-names';
import { type BackupHeader, readHeader } from './header';

export interface Backup extends BackupHeader {
  file: string;
}

function headerOrProblem(file: string): BackupHeader | string {
  try {
    return readHeader(file);
  } catch (error) {
    return codeOf(error) === 'EACCES' ? 'permission denied: run as the user who wrote it' : messageOf(error);
  }
}

/** The latest backup of each UID, oldest first. A backup that was renamed counts too, if its name ends in `.age`. */
export async function listBackups(folder: string, problems: Problems): Promise<Backup[]> {
  const fileNames = await readdir(folder).catch(failedTo(`read the backup folder ${folder}`));
  const byUid = new Map<string, Backup>();
  for (const fileName of fileNames.filter((name) => name.endsWith('.age'))) {
    const file = join(folder, fileName);
    const header = headerOrProblem(file);
    if (typeof header === 'string') {
      if (parseFileName(fileName)) problems.warn(`cannot read the backup ${file}: ${header}`);
      continue;
    }
    const other = byUid.get(header.uid);
    if (!other || isLaterRevision(header.resourceVersion, other.resourceVersion))
      byUid.set(header.uid, { ...header, file });
  }
  const orderOf = ({ savedAt, namespace, kind, name }: Backup): string =>
    `${savedAt} ${namespace} ${kind} ${name}`;
  return [...byUid.values()].sort((a, b) => (orderOf(a) < orderOf(b) ? -1 : 1));
}
