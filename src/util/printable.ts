import { shorten } from './shorten';

/** Control characters, line separators and the marks that reorder text. */
const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u200e\u200f\u202a-\u202e\u2066-\u2069]/gu;

/** One line that a terminal or a log shows as it is. The escapes are also valid inside a JSON string. */
export function printable(text: string): string {
  return text.replace(
    UNPRINTABLE,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** What the user wrote, for an error message. A URL may be a credential, so it is left out. */
export function quoted(text: string): string {
  const shown = text.replace(/:\/\/.*/s, '://…');
  return `"${shorten(shown, 81)}"`;
}
