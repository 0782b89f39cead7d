import { codeOf } from '../util/problems';

/** A backup cannot be written or read. The message gives the cause and the fix, and never a value. */
export class BackupError extends Error {}

/** The identity does not open a backup. */
export class WrongIdentity extends BackupError {}

const NOT_A_FOLDER = 'a file has that name: give --backup a folder';
const NOT_PERMITTED = 'permission denied: give this user access to it (in a pod, set fsGroup)';
const MAKE_ROOM = 'make room, or shorten --backup-keep';

const CAUSES: Record<string, string> = {
  ENOSPC: `the disk is full: ${MAKE_ROOM}`,
  EDQUOT: `the disk quota is used up: ${MAKE_ROOM}`,
  EROFS: 'the file system is read-only: mount a writable volume there',
  EACCES: NOT_PERMITTED,
  EPERM: NOT_PERMITTED,
  ENOTDIR: NOT_A_FOLDER,
  EEXIST: NOT_A_FOLDER,
  ENOENT: 'it does not exist: check --backup',
};

/** For a `catch`: explains an error of the file system. Any other error is a bug, and is thrown as it is. */
export function failedTo(what: string): (error: unknown) => never {
  return (error) => {
    const code = codeOf(error);
    if (code === undefined) throw error;
    throw new BackupError(`cannot ${what}: ${CAUSES[code] ?? `${code}: check the volume`}`);
  };
}
