import { unescape } from 'node:querystring';
import { shorten } from '../util/shorten';
import { printable } from '../util/printable';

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
export function refusalText(answer: string, url: URL): string {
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
