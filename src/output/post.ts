import { unescape } from 'node:querystring';
import { urlToHttpOptions } from 'node:url';
import { createAgent } from '../kube/agent';
import { type BodyReader, exchange } from '../kube/exchange';
import { codeOf } from '../util/problems';
import { printable, shorten } from '../util/text';

const LONGEST_QUOTE = 200;
/** An escape of a URL, of JSON or of HTML could stand for any character. */
const ESCAPE = /%[\da-f]{2}|\\u[\da-f]{4}|&#/i;

function wordsOf(text: string): string[] {
  return text.match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** What gives a word away, even if it is cut or joined to another. Ordinary words share longer pieces by chance. */
function piecesOf(word: string): string[] {
  const size = Math.max(4, /^[a-z]+$/.test(word) ? Math.min(word.length, 8) : 0);
  return Array.from({ length: word.length - size + 1 }, (_, at) => word.slice(at, at + size).toLowerCase());
}

/** A receiver's answer as one short line. The URL may be a credential, so whatever repeats a part of it is left out. */
function refusalText(answer: string, url: URL): string {
  const address = url.href.slice(url.protocol.length);
  const basicAuth = Buffer.from(unescape(`${url.username}:${url.password}`)).toString('base64');
  const words = wordsOf(`${address} ${unescape(address)} ${basicAuth}`);
  const whole = new Set(words.map((word) => word.toLowerCase()));
  const pieces = words.flatMap(piecesOf);
  const repeatsUrl = (part: string): boolean =>
    ESCAPE.test(part) ||
    wordsOf(part).some((word) => whole.has(word)) ||
    pieces.some((piece) => part.includes(piece));
  const safe = answer.replace(/[^\s"<>]+/g, (part) => (repeatsUrl(part.toLowerCase()) ? '…' : part));
  return shorten(printable(safe.replace(/\s+/g, ' ').trim()), LONGEST_QUOTE);
}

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
