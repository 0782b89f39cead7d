/** Well-formed text of at most `max` UTF-16 units. If it had to be cut, the last of them is `…`. */
export function shorten(text: string, max: number): string {
  const short = text.length > max ? `${text.slice(0, max - 1).replace(/[\ud800-\udbff]$/, '')}…` : text;
  // Encoding replaces a lone surrogate, and makes a copy that does not keep the long text in memory.
  return Buffer.from(short).toString();
}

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

/** Separates thousands with commas. `toLocaleString` would load megabytes of locale data. */
export function formatCount(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** `1 Secret`, `1,200 Secrets`. */
export function countOf(count: number, noun: string): string {
  const plural = noun.replace(/(?<![aeiou])y$/, 'ie').replace(/s$/, 'se') + 's';
  return `${formatCount(count)} ${count === 1 ? noun : plural}`;
}

/** `a, b, c and 7 more`. */
export function someOf(names: readonly string[], shown = 3): string {
  const rest = names.length - shown;
  return names.slice(0, shown).join(', ') + (rest > 0 ? ` and ${formatCount(rest)} more` : '');
}

/** A length of time in its largest whole unit: `2 hours`. */
export function spanOf(seconds: number): string {
  if (seconds >= 86_400) return countOf(Math.floor(seconds / 86_400), 'day');
  if (seconds >= 3600) return countOf(Math.floor(seconds / 3600), 'hour');
  if (seconds >= 60) return countOf(Math.floor(seconds / 60), 'minute');
  return countOf(Math.floor(seconds), 'second');
}

/** `2 hours ago`, for two times in seconds. */
export function agoOf(time: number, now: number): string {
  if (!Number.isFinite(time)) return 'at an unknown time';
  return time > now ? `${spanOf(time - now)} in the future` : `${spanOf(now - time)} ago`;
}

/** The last second of the year 9999. A later time cannot be written in RFC 3339. */
export const LAST_TIME = 253_402_300_799;

/** RFC 3339 in whole seconds, as Kubernetes writes times. */
export function timestampOf(seconds: number): string {
  return new Date(seconds * 1000).toISOString().replace(/\.\d+Z$/, 'Z');
}

/** An exact length of time, as the configuration would give it: `1h30m`. */
export function durationOf(seconds: number): string {
  const parts = {
    d: Math.floor(seconds / 86_400),
    h: Math.floor(seconds / 3600) % 24,
    m: Math.floor(seconds / 60) % 60,
    s: Math.round((seconds % 60) * 1000) / 1000,
  };
  const given = Object.entries(parts).filter(([, amount]) => amount > 0);
  return given.map(([unit, amount]) => `${amount}${unit}`).join('') || '0s';
}

/** `Secret/name`, as kubectl and `sweeper explain` take it. */
export function labelOf({ kind, name }: { kind: { name: string }; name: string }): string {
  return `${kind.name}/${name}`;
}

/** Whether a name fits a pattern in which `*` stands for any characters. */
export function fitsWildcard(pattern: string, name: string): boolean {
  if (!pattern.includes('*')) return pattern === name;
  // A regular expression could backtrack here.
  const [first = '', ...rest] = pattern.split('*');
  const last = rest.pop() ?? '';
  let at = first.length;
  for (const part of rest) {
    const found = name.indexOf(part, at);
    if (found < 0) return false;
    at = found + part.length;
  }
  return name.startsWith(first) && name.slice(at).endsWith(last);
}
