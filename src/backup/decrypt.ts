import { readFile, stat } from 'node:fs/promises';
import { Decrypter } from 'age-encryption';
import { tryParseJson } from '../kube/json';
import { messageOf } from '../util/problems';
import { InputError, inputName, readText } from '../util/read-text';
import { BackupError, failedTo, WrongIdentity } from './error';

/** The API server takes no object over 3 MiB, and JSON's escapes can make one six times as long. */
const MAX_BACKUP_MIB = 20;

export const OTHER_KEY =
  'encrypted to another key: give --identity the private key of the --backup-key that the run had';

/** Reads a file as `age-keygen` writes it. No message quotes a line, which may be a key. */
export async function readIdentities(path: string): Promise<Decrypter> {
  const lines = (await readText(path, 1)).split(/[\r\n]+/).map((line) => line.trim());
  const keys = lines.filter((line) => line !== '' && !line.startsWith('#'));
  const refuse = (cause: string): InputError =>
    new InputError(`--identity: ${inputName(path)} ${cause}: give the file that \`age-keygen\` wrote`);
  if (!keys.some((key) => key.startsWith('AGE-SECRET-KEY-')))
    throw refuse(keys[0]?.startsWith('age1') ? 'holds only the public key' : 'holds no age private key');
  const decrypter = new Decrypter();
  try {
    for (const key of keys) decrypter.addIdentity(key);
  } catch {
    throw refuse('has a line that is not a valid private key');
  }
  return decrypter;
}

/** What a backup holds, or undefined if that is not JSON. Anyone may have written it. */
export async function decryptBackup(file: string, identities: Decrypter): Promise<unknown> {
  const refuse = (cause: string): BackupError => new BackupError(`cannot open the backup ${file}: ${cause}`);
  const failed = failedTo(`open the backup ${file}`);
  if ((await stat(file).catch(failed)).size > MAX_BACKUP_MIB * 1024 * 1024)
    throw refuse(
      `it is larger than ${MAX_BACKUP_MIB} MiB, so it holds no Kubernetes object: use another copy of it`,
    );
  const content = await readFile(file).catch(failed);
  try {
    return tryParseJson(await identities.decrypt(content, 'text'));
  } catch (error) {
    throw messageOf(error).startsWith('no identity matched')
      ? new WrongIdentity(`cannot open the backup ${file}: it is ${OTHER_KEY}`)
      : refuse('it is damaged: use another copy of it');
  }
}
