import { constants, createReadStream, openSync, statSync } from 'node:fs';
import { Socket } from 'node:net';
import { addAbortSignal, type Readable } from 'node:stream';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { codeOf, messageOf } from './problems';

/** A file that the user gave cannot be used. The message names the file, the cause and the fix. */
export class InputError extends Error {}

/** What lets long work end early: for a signal, the time budget, or too little memory. */
export interface Interruptible {
  readonly stop: AbortSignal;
  /** Stops the run if time or memory is short, or would be after `bytesToCome`. Cheap enough for every object. */
  readonly check: (bytesToCome?: number) => void;
  /** The same, but it first lets signals and timers run, and throws if the run was stopped. */
  readonly checkpoint: (bytesToCome?: number) => Promise<void>;
}

const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file: check the path',
  EISDIR: 'it is a folder: name a file in it',
  EACCES: 'permission denied: make it readable',
};

/** What to call an input in a message. */
export const inputName = (path: string): string => (path === '-' ? 'stdin' : path);

function open(path: string): Readable {
  if (path === '-') return process.stdin;
  if (!statSync(path).isFIFO()) return createReadStream(path);
  // Reading an idle pipe as a file would block a thread, and Node waits for that thread before it exits.
  return new Socket({ fd: openSync(path, constants.O_RDONLY | constants.O_NONBLOCK), writable: false });
}

async function readBytes(path: string, maxMiB: number, budget?: Interruptible): Promise<Buffer> {
  const stream = open(path);
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of budget ? addAbortSignal(budget.stop, stream) : stream) {
    size += (chunk as Buffer).length;
    if (size > maxMiB * 2 ** 20) throw new Error(`it is larger than the limit of ${maxMiB} MiB: split it`);
    chunks.push(chunk as Buffer);
    await budget?.checkpoint();
  }
  await budget?.checkpoint(size);
  return Buffer.concat(chunks.splice(0));
}

/** For a `catch`: explains an error of the file system. */
export function unreadable(path: string): (error: unknown) => never {
  return (error) => {
    throw new InputError(
      `cannot read ${inputName(path)}: ${CAUSES[codeOf(error) ?? ''] ?? messageOf(error)}`,
    );
  };
}

/** Reads a file, or stdin for `-`, in UTF-8 or the encoding that its byte order mark names. `keep` gives the part that counts. */
export async function readText(
  path: string,
  maxMiB: number,
  budget?: Interruptible,
  keep = (text: string): string => text,
): Promise<string> {
  try {
    const bytes = await readBytes(path, maxMiB, budget);
    // A character of a string takes up to two bytes.
    await budget?.checkpoint(bytes.length * 2);
    const text = keep(legacyHookDecode(bytes));
    if (text.includes('\0'))
      throw new Error('it is not text: save it as UTF-8, or unpack it if it is an archive');
    return text;
  } catch (error) {
    budget?.stop.throwIfAborted();
    return unreadable(path)(error);
  }
}
