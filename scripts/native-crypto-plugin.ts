import { resolve } from 'node:path';
import type { Plugin } from 'esbuild';

/** Gives node:crypto to the two modules of the age library that run for every backup. */
export const withNativeCrypto: Plugin = {
  name: 'with-native-crypto',
  setup(bundler) {
    bundler.onResolve({ filter: /^@noble\/(hashes\/(hkdf|hmac)|ciphers\/chacha)\.js$/ }, ({ importer }) =>
      /age-encryption.dist.(index|stream)\.js$/.test(importer)
        ? { path: resolve('src/backup/native-crypto.ts') }
        : undefined,
    );
  },
};
