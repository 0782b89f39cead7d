import http, { type IncomingMessage } from 'node:http';
import https, { type RequestOptions } from 'node:https';
import { ApiError } from './errors';

/** Takes an answer's body piece by piece. Either method may throw to refuse it. */
export interface BodyReader<T> {
  write(chunk: Buffer): void;
  end(): T;
}

export interface Exchange<T> {
  url: URL;
  options: RequestOptions;
  body?: string;
  timeoutMs: number;
  signal?: AbortSignal;
  read(response: IncomingMessage): BodyReader<T>;
}

/** Far above the largest object that etcd holds. */
const MAX_BUFFERED_BYTES = 16 * 1024 * 1024;

/** A reader for answers that are small enough to hold whole. */
export function wholeBody<T>(interpret: (text: string) => T): BodyReader<T> {
  const chunks: Buffer[] = [];
  let size = 0;
  return {
    write(chunk) {
      size += chunk.length;
      if (size > MAX_BUFFERED_BYTES) throw new ApiError('the answer is larger than any Kubernetes object');
      chunks.push(chunk);
    },
    end: () => interpret(Buffer.concat(chunks).toString()),
  };
}

/** One HTTP request and its whole answer, within one time limit. Redirects are not followed. */
export function exchange<T>(task: Exchange<T>): Promise<T> {
  const { url, signal, timeoutMs } = task;
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const request = (url.protocol === 'https:' ? https : http).request(url, task.options);
    const release = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abandon);
    };
    const fail = (error: unknown): void => {
      release();
      reject(error instanceof Error ? error : new Error(String(error)));
      request.destroy();
    };
    const abandon = (): void => {
      fail(signal?.reason);
    };
    const timer = setTimeout(() => {
      fail(new ApiError(`no answer from ${url.origin} within ${timeoutMs / 1000} s`, { attempts: 2 }));
    }, timeoutMs);
    signal?.addEventListener('abort', abandon);

    request.on('error', fail).on('response', (response) => {
      const reader = task.read(response);
      response.on('error', fail);
      response.on('data', (chunk: Buffer) => {
        try {
          reader.write(chunk);
        } catch (error) {
          fail(error);
        }
      });
      response.on('end', () => {
        try {
          resolve(reader.end());
          release();
        } catch (error) {
          // Not `fail`: the connection is sound, and may already serve another request.
          release();
          reject(error instanceof Error ? error : new Error(String(error)));
        }
      });
    });
    request.end(task.body);
  });
}
