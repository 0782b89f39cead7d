import { closeSync, constants, openSync, readSync } from 'node:fs';
import * as z from 'zod';
import { tryParseJson } from '../kube/json';

/** The part of a backup that needs no key. It is a stanza of the age header, so decrypting authenticates it. */

const STANZA_TYPE = 'sweeper-backup';
const FORMAT_VERSION = '1';
const STANZA = new RegExp(`^age-encryption\\.org/v1\\n-> ${STANZA_TYPE} (\\d{1,9}) (.*)\\n`);

const time = z.string().refine((text) => Number.isFinite(Date.parse(text)));
const HEADER = z.object({
  apiVersion: z.string(),
  kind: z.string(),
  namespace: z.string(),
  name: z.string(),
  uid: z.string(),
  resourceVersion: z.string(),
  savedAt: time,
  expiresAt: time,
  server: z.string(),
  /** These two are absent before 0.3.0. */
  clusterName: z.string().optional(),
  runId: z.string().optional(),
  rule: z.string(),
  reason: z.object({ code: z.string(), message: z.string() }),
  deletedWith: z.string().optional(),
  /** Tells two saves of one revision apart. */
  saveId: z.string(),
});

export type BackupHeader = z.infer<typeof HEADER>;

/** A header must fit in this many bytes. */
export const MAX_HEADER_BYTES = 32 * 1024;
const start = Buffer.alloc(MAX_HEADER_BYTES);

/** A stanza's arguments are ASCII without spaces. With these escapes, the last one is still JSON. */
export function stanzaArguments(header: BackupHeader): string[] {
  const json = JSON.stringify(header).replace(
    /[^!-~]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  return [STANZA_TYPE, FORMAT_VERSION, json];
}

/** The header at the start of a file's bytes, or why there is none. */
export function parseHeader(bytes: Buffer): BackupHeader | string {
  const [, version, json = ''] = STANZA.exec(bytes.toString('latin1', 0, MAX_HEADER_BYTES)) ?? [];
  if (version !== undefined && version !== FORMAT_VERSION)
    return `it has format version ${version}: use a newer sweeper`;
  return HEADER.safeParse(tryParseJson(json)).data ?? 'it is damaged: use another copy of it';
}

/** Synchronous, because a run reads every header in the folder, and that is several times faster. */
export function readHeader(path: string): BackupHeader | string {
  // Without O_NONBLOCK, a named pipe would block for ever.
  const file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    return parseHeader(start.subarray(0, readSync(file, start)));
  } finally {
    closeSync(file);
  }
}
