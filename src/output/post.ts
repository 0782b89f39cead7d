import { urlToHttpOptions } from 'node:url';
import { createAgent } from '../kube/agent';
import { codeOf } from '../util/problems';
import { type BodyReader, exchange } from '../kube/exchange';
import { refusalText } from './refusal-text';

const BYTES_KEPT = 2048;

function problemReader(status: number, url: URL): BodyReader<string | undefined> {
  let beginning = Buffer.alloc(0);
  return {
    write(chunk) {
      beginning = Buffer.concat([beginning, chunk], Math.min(beginning.length + chunk.length, BYTES_KEPT));
    },
    end() {
      if (status >= 200 && status < 300) return undefined;
      const said = refusalText(beginning.toString(), url);
      return said ? `HTTP ${status}: "${said}"` : `HTTP ${status}`;
    },
  };
}

/** Posts once, briefly, and says what went wrong. The URL may be a credential, so no part of it is in that. */
export async function post(
  url: URL,
  contentType: string,
  body: string,
  timeoutMs: number,
): Promise<string | undefined> {
  // The limit is on the whole exchange, so that an answer that never ends cannot delay the exit.
  const signal = AbortSignal.timeout(timeoutMs);
  try {
    const headers = { 'Content-Type': contentType, 'Content-Length': Buffer.byteLength(body) };
    return await exchange({
      origin: 'the receiver',
      options: { ...urlToHttpOptions(url), method: 'POST', headers, agent: await createAgent(url) },
      body,
      signal,
      timeoutMs,
      read: ({ statusCode = 0 }) => problemReader(statusCode, url),
    });
  } catch (error) {
    if (signal.aborted) return `no answer within ${timeoutMs / 1000} s`;
    return codeOf(error) ?? 'the connection failed';
  }
}
