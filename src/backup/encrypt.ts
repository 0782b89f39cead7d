import { createCipheriv, createPublicKey, diffieHellman, generateKeyPair, hkdfSync } from 'node:crypto';
import { promisify } from 'node:util';
import { Encrypter, type Recipient, Stanza } from 'age-encryption';
import { BackupError } from './error';
import { publicKeyBytes } from '../config/backup-key';

// In Node 20, exporting a key from generateKeyPairSync can deadlock with the garbage collector.
const newKeyPair = promisify(generateKeyPair);

/** age's X25519 recipient, built on node:crypto. With the library's own, encrypting takes twice the CPU time. */
export function recipientOf(key: string): Recipient {
  const point = Buffer.from(publicKeyBytes(key) ?? []);
  const jwk = { kty: 'OKP', crv: 'X25519', x: point.toString('base64url') };
  const publicKey = createPublicKey({ format: 'jwk', key: jwk });
  return {
    async wrapFileKey(fileKey) {
      const ephemeral = await newKeyPair('x25519', undefined);
      const share = Buffer.from(ephemeral.publicKey.export({ format: 'jwk' }).x ?? '', 'base64url');
      let secret: Buffer;
      try {
        secret = diffieHellman({ privateKey: ephemeral.privateKey, publicKey });
      } catch {
        throw new BackupError('nothing can be encrypted to --backup-key: make a key with `age-keygen`');
      }
      const salt = Buffer.concat([share, point]);
      const wrappingKey = Buffer.from(hkdfSync('sha256', secret, salt, 'age-encryption.org/v1/X25519', 32));
      const cipher = createCipheriv('chacha20-poly1305', wrappingKey, Buffer.alloc(12), {
        authTagLength: 16,
      });
      const body = Buffer.concat([cipher.update(fileKey), cipher.final(), cipher.getAuthTag()]);
      return [new Stanza(['X25519', share.toString('base64').replace(/=+$/, '')], body)];
    },
  };
}

/** An age file whose first stanza has these arguments. age ignores a stanza of a type that it does not know. */
export async function encrypt(text: string, recipient: Recipient, firstStanza: string[]): Promise<Buffer> {
  const encrypter = new Encrypter();
  encrypter.addRecipient({ wrapFileKey: () => [new Stanza(firstStanza, new Uint8Array())] });
  encrypter.addRecipient(recipient);
  // Given anything but a stream, the library loads Node's fetch, which takes 7 MiB.
  const plaintext = new ReadableStream<Uint8Array>({
    start(controller) {
      controller.enqueue(Buffer.from(text));
      controller.close();
    },
  });
  const chunks: Uint8Array[] = [];
  for await (const chunk of await encrypter.encrypt(plaintext)) chunks.push(chunk);
  return Buffer.concat(chunks);
}
