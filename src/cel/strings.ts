import { fail } from './values';

/** CEL counts code points, where JavaScript counts UTF-16 units. */
const charactersOf = (text: string): string[] => Array.from(text);

export const sizeOf = (text: string): bigint => BigInt(charactersOf(text).length);

const outOfRange = (): never => fail('index out of range');

export function substring(text: string, start: bigint, end = sizeOf(text)): string {
  if (start < 0n || start > end || end > sizeOf(text)) return outOfRange();
  return charactersOf(text).slice(Number(start), Number(end)).join('');
}

/** The position that a search finds. A search for the empty string finds it where it starts. */
export function search(method: 'indexOf' | 'lastIndexOf', text: string, part: string, from?: bigint): bigint {
  if (from !== undefined && part === '') return from;
  if (from !== undefined && from >= sizeOf(text)) return -1n;
  const found = text[method](part, from === undefined ? undefined : substring(text, 0n, from).length);
  return found < 0 ? -1n : sizeOf(text.slice(0, found));
}

/** Joins all but the first `kept` parts again. A negative number keeps them all. */
function rejoinAfter(parts: string[], kept: bigint, separator: string): string[] {
  if (kept < 0n || kept >= parts.length) return parts;
  return [...parts.slice(0, Number(kept)), parts.slice(Number(kept)).join(separator)];
}

export function split(text: string, separator: string, limit = -1n): string[] {
  const parts = separator === '' ? charactersOf(text) : text.split(separator);
  return limit === 0n ? [] : rejoinAfter(parts, limit - 1n, separator);
}

export function replace(text: string, old: string, replacement: string, limit = -1n): string {
  const parts = old === '' ? ['', ...charactersOf(text), ''] : text.split(old);
  return rejoinAfter(parts, limit, old).join(replacement);
}

/** Go's white space has U+0085 and lacks U+FEFF, unlike JavaScript's. */
export function trim(text: string): string {
  const characters = charactersOf(text);
  const isText = (character: string): boolean => !/\p{White_Space}/u.test(character);
  return characters.slice(characters.findIndex(isText), characters.findLastIndex(isText) + 1).join('');
}
