/** It is also found inside strings. With the first digits written out, V8 searches ten times faster. */
const MAYBE_LONG_INTEGER = /\d\d\d\d\d\d\d\d\d{8}(?<=[:,[]\s*-?\d{16})/;
/** In valid JSON: a stretch without a number, of bounded length to bound the engine's stack, or one number. */
const STRETCH_OR_NUMBER = /(?:"[^"\\]*(?:\\.[^"\\]*)*"|[^"\d-]+){1,1000}|[\d-][\d.eE+-]*/g;
const LONG_INTEGER = /^-?\d{16,}$/;

type Container = Record<string, unknown>;

/** A number, or a bigint where a double would round. */
export function exactInteger(digits: string): number | bigint {
  return Number.isSafeInteger(Number(digits)) ? Number(digits) : BigInt(digits);
}

/** Where `rounded` has a number and `quoted` has its digits, puts the exact integer. No nesting is too deep. */
function restoreIntegers(rounded: Container, quoted: Container): void {
  const pending: [Container, Container][] = [[rounded, quoted]];
  for (const [target, source] of pending) {
    for (const [key, value] of Object.entries(target)) {
      const other = source[key];
      if (typeof value === 'number' && typeof other === 'string') target[key] = exactInteger(other);
      else if (typeof value === 'object' && value) pending.push([value as Container, other as Container]);
    }
  }
}

/** `JSON.parse`, except that an integer which a double would round becomes a bigint. */
export function parseExactJson(text: string): unknown {
  const value: unknown = JSON.parse(text);
  if (!MAYBE_LONG_INTEGER.test(text)) return value;
  const quoted = text.replace(STRETCH_OR_NUMBER, (part) => (LONG_INTEGER.test(part) ? `"${part}"` : part));
  if (quoted.length > text.length) restoreIntegers(value as Container, JSON.parse(quoted) as Container);
  return value;
}

/** The value, or undefined for text that is not JSON. A parser's error would quote the text. */
export function tryParseJson(text: string): unknown {
  try {
    return parseExactJson(text);
  } catch {
    return undefined;
  }
}
