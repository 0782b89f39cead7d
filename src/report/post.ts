import { createAgent } from '../kube/agent';
import { ApiError, codeOf } from '../kube/errors';
import { exchange } from '../kube/exchange';

const TIMEOUT_MS = 3000;

/** Posts once, briefly, and says what went wrong. The URL may be a credential, so no part of it is in that. */
export async function post(url: URL, contentType: string, body: string): Promise<string | undefined> {
  try {
    const headers = { 'Content-Type': contentType, 'Content-Length': Buffer.byteLength(body) };
    const status = await exchange({
      url,
      options: { method: 'POST', headers, agent: await createAgent(url) },
      body,
      timeoutMs: TIMEOUT_MS,
      read: ({ statusCode = 0 }) => ({ write: () => undefined, end: () => statusCode }),
    });
    return status >= 200 && status < 300 ? undefined : `HTTP ${status}`;
  } catch (error) {
    return error instanceof ApiError
      ? `no answer within ${TIMEOUT_MS / 1000} s`
      : (codeOf(error) ?? 'the connection failed');
  }
}
