import { parseISO } from 'date-fns/parseISO';

const RFC_3339 = /^2\d{3}-\d\d-\d\d[T ]([01]\d|2[0-3]):\d\d:\d\d(\.\d+)?(Z|[+-]([01]\d|2[0-3]):\d\d)$/;

/** Seconds, or NaN for anything but an RFC 3339 time of this millennium. `Date.parse` would guess. */
export function parseTime(text: string): number {
  const time = text.trim().toUpperCase();
  return RFC_3339.test(time) ? Math.ceil(parseISO(time).getTime() / 1000) : NaN;
}
