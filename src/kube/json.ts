import { parse } from 'lossless-json';

const LONG_INTEGER = /[:,[]\s*-?\d{16,}/;

/** A number, or a bigint where a double would round. */
export function exactInteger(digits: string): number | bigint {
  return Number.isSafeInteger(Number(digits)) ? Number(digits) : BigInt(digits);
}

/** `JSON.parse`, except that an integer which a double would round becomes a bigint. */
export function parseExactJson(text: string): unknown {
  // The native parser goes first: it is much faster, and strict about what the other lets through.
  const rounded: unknown = JSON.parse(text);
  if (!LONG_INTEGER.test(text)) return rounded;
  return parse(text, null, (digits) => (/^-?\d+$/.test(digits) ? exactInteger(digits) : Number(digits)));
}

/** The value, or undefined for text that is not JSON. A parser's error would quote the text. */
export function tryParseJson(text: string): unknown {
  try {
    return parseExactJson(text);
  } catch {
    return undefined;
  }
}
