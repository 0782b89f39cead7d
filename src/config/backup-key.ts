import { bech32 } from '@scure/base';
import { InvalidValue } from '../util/problems';

const FIX = 'give the age1… line that `age-keygen -y FILE` prints';

export function holdsPrivateKey(text: string): boolean {
  return /AGE-SECRET-KEY-/i.test(text);
}

/** The X25519 point in an age public key, or undefined if its form or its checksum is wrong. */
export function publicKeyBytes(key: string): Uint8Array | undefined {
  const decoded = /^age1[^1]{58}$/.test(key) && bech32.decodeUnsafe(key);
  const bytes = decoded && bech32.fromWordsUnsafe(decoded.words);
  return bytes instanceof Uint8Array ? bytes : undefined;
}

/** Checks an age public key. No message quotes the text, which may be a private key. */
export function parseBackupKey(text: string): string {
  const key = text.trim();
  if (holdsPrivateKey(key)) throw new InvalidValue(`is a private key, which must stay secret: ${FIX}`);
  if (/^(ssh-|age1[a-z]+1)/.test(key))
    throw new InvalidValue('is an SSH, plugin or post-quantum key: make an X25519 key with `age-keygen`');
  if (!publicKeyBytes(key)) throw new InvalidValue(`is not an age public key, or has a typo: ${FIX}`);
  return key;
}
