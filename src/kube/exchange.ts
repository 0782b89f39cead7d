import http, { type IncomingMessage } from 'node:http';
import https, { type RequestOptions } from 'node:https';
import { Readable } from 'node:stream';
import { createGunzip, type Gunzip } from 'node:zlib';
import { ApiError, incompleteAnswer } from './errors';

/** Takes an answer's body chunk by chunk, decompressed. Either method may throw to refuse it. */
export interface BodyReader<T> {
  write(chunk: Buffer): void;
  end(): T;
}

export interface Exchange<T> {
  /** Names the server in an error. */
  origin: string;
  /** With the address and the path. */
  options: RequestOptions;
  body?: string;
  /** The longest time without data, before the answer or within it. */
  timeoutMs: number;
  signal?: AbortSignal;
  read(response: IncomingMessage): BodyReader<T>;
}

/** Far above the largest object that etcd holds. */
const MAX_HELD_MIB = 16;
/** `ListSplitter` is slower on an object that is cut in two, and V8 on a string above 128 KiB. */
const CHUNK_BYTES = 120 * 1024;

/** Throws if a reader holds too much. A small compressed answer can expand to any size. */
export function checkHeldBytes(size: number): void {
  if (size > MAX_HELD_MIB * 1024 * 1024)
    throw new ApiError(`the answer is larger than any Kubernetes object (over ${MAX_HELD_MIB} MiB)`);
}

/** A reader for answers that are small enough to hold whole. */
export function wholeBody<T>(interpret: (text: string) => T): BodyReader<T> {
  const chunks: Buffer[] = [];
  let size = 0;
  return {
    write(chunk) {
      size += chunk.length;
      checkHeldBytes(size);
      chunks.push(chunk);
    },
    end: () => interpret(Buffer.concat(chunks).toString()),
  };
}

/** One HTTP request and its whole answer. Redirects are not followed. */
export function exchange<T>(task: Exchange<T>): Promise<T> {
  const { options, signal, timeoutMs } = task;
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const request = (options.protocol === 'https:' ? https : http).request(options);
    let gunzip: Gunzip | undefined;
    const release = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abandon);
    };
    const fail = (error: unknown): void => {
      release();
      reject(error instanceof Error ? error : new Error(String(error)));
      gunzip?.destroy();
      // After a whole answer this does nothing, and the connection stays open.
      request.destroy();
    };
    const orFail =
      <A>(listener: (argument: A) => void) =>
      (argument: A): void => {
        try {
          listener(argument);
        } catch (error) {
          fail(error);
        }
      };
    const abandon = (): void => {
      fail(signal?.reason);
    };
    const timer = setTimeout(() => {
      fail(new ApiError(`no answer from ${task.origin} for ${timeoutMs / 1000} s`, { attempts: 2 }));
    }, timeoutMs);
    signal?.addEventListener('abort', abandon);

    const receive = (response: IncomingMessage): void => {
      timer.refresh();
      const isCompressed = response.headers['content-encoding'] === 'gzip';
      // `from` joins the chunks that are waiting. They are small, and each would be unzipped by itself.
      const body = isCompressed ? Readable.from(response.on('error', fail)) : response;
      body.on('error', fail).on('data', () => timer.refresh());
      const reader = task.read(response);
      if (isCompressed) {
        gunzip = body.pipe(createGunzip({ chunkSize: CHUNK_BYTES })).on('error', () => {
          fail(incompleteAnswer());
        });
      }
      const end = (): void => {
        resolve(reader.end());
        release();
      };
      (gunzip ?? response).on('data', orFail(reader.write.bind(reader))).on('end', orFail(end));
    };
    request.on('error', fail).on('response', orFail(receive));
    // Node writes the headers in the body's encoding, and only Latin-1 leaves their bytes as they are.
    request.end(Buffer.from(task.body ?? '').toString('latin1'), 'latin1');
  });
}
