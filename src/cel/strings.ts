import { MAX_STEPS, PER_CHARACTER, spend } from './budget';
import { fail, noSuchOverload, type Value } from './values';

/** CEL counts code points, where JavaScript counts UTF-16 units. */
function charactersOf(text: string): string[] {
  spend(text.length);
  return Array.from(text);
}

export function sizeOf(text: string): bigint {
  return BigInt(/[\ud800-\udbff]/.test(text) ? charactersOf(text).length : text.length);
}

/** At worst, a search compares all of `part` at each position of the text. */
function spendOnSearch(text: string, part: string): void {
  spend((text.length * part.length) / 1000);
}

export function contains(text: string, part: string): boolean {
  spendOnSearch(text, part);
  return text.includes(part);
}

function partsOf(text: string, separator: string): string[] {
  spendOnSearch(text, separator);
  // The limit keeps a text of nothing but separators from filling the memory.
  const parts = text.split(separator, MAX_STEPS);
  spend(parts.length);
  return parts;
}

/** The result can be far longer than any of the arguments, so its steps are spent first. */
export function join(list: Value[], separator = ''): string {
  const parts = list.map((each) => (typeof each === 'string' ? each : noSuchOverload()));
  for (const part of parts) spend(1 + (part.length + separator.length) * PER_CHARACTER.written);
  return parts.join(separator);
}

const outOfRange = (): never => fail('index out of range');

export function substring(text: string, start: bigint, end = sizeOf(text)): string {
  if (start < 0n || start > end || end > sizeOf(text)) return outOfRange();
  return charactersOf(text).slice(Number(start), Number(end)).join('');
}

/** The position that a search finds. A search for the empty string finds it where it starts. */
export function search(method: 'indexOf' | 'lastIndexOf', text: string, part: string, from?: bigint): bigint {
  if (from !== undefined && part === '') return from;
  if (from !== undefined && from >= sizeOf(text)) return -1n;
  spendOnSearch(text, part);
  const found = text[method](part, from === undefined ? undefined : substring(text, 0n, from).length);
  return found < 0 ? -1n : sizeOf(text.slice(0, found));
}

/** Joins all but the first `kept` parts again. A negative number keeps them all. */
function rejoinAfter(parts: string[], kept: bigint, separator: string): string[] {
  if (kept < 0n || kept >= parts.length) return parts;
  return [...parts.slice(0, Number(kept)), parts.slice(Number(kept)).join(separator)];
}

export function split(text: string, separator: string, limit = -1n): string[] {
  const parts = separator === '' ? charactersOf(text) : partsOf(text, separator);
  return limit === 0n ? [] : rejoinAfter(parts, limit - 1n, separator);
}

export function replace(text: string, old: string, replacement: string, limit = -1n): string {
  const parts = old === '' ? ['', ...charactersOf(text), ''] : partsOf(text, old);
  return join(rejoinAfter(parts, limit, old), replacement);
}

/** Go's white space has U+0085 and lacks U+FEFF, unlike JavaScript's. */
export function trim(text: string): string {
  const characters = charactersOf(text);
  const isText = (character: string): boolean => !/\p{White_Space}/u.test(character);
  return characters.slice(characters.findIndex(isText), characters.findLastIndex(isText) + 1).join('');
}
