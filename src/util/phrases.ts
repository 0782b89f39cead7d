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
