import { spend } from './budget';
import { cached } from './cache';
import { Duration, fail, Timestamp } from './values';

export const MILLISECOND = 1_000_000n;
export const SECOND = 1000n * MILLISECOND;
export const MINUTE = 60n * SECOND;
export const HOUR = 60n * MINUTE;

/** Go's units, and `d` and `w`. */
const UNITS = new Map([
  ['ns', 1n],
  ['us', 1000n],
  ['\u00b5s', 1000n],
  ['\u03bcs', 1000n],
  ['ms', MILLISECOND],
  ['s', SECOND],
  ['m', MINUTE],
  ['h', HOUR],
  ['d', 24n * HOUR],
  ['w', 7n * 24n * HOUR],
]);

const invalidDuration = (): never => fail('expected a duration such as 90s, 1h30m or 7d');

export function parseDuration(text: string): Duration {
  const unsigned = text.replace(/^[+-]/, '');
  if (unsigned === '0') return new Duration(0n);
  let total = 0n;
  for (const term of unsigned.split(/(?<=[^\d.])(?=[\d.])/)) {
    const [, whole = '', fraction = '', name = ''] = /^(?=\.?\d)(\d*)(?:\.(\d*))?(\D+)$/.exec(term) ?? [];
    const unit = UNITS.get(name) ?? invalidDuration();
    // Go computes the fraction with doubles, in this order.
    const digits = fraction.slice(0, 18);
    total += BigInt(whole) * unit + BigInt(Math.trunc(Number(digits) * (Number(unit) / 10 ** digits.length)));
  }
  return new Duration(text.startsWith('-') ? -total : total);
}

export function formatDuration({ amount }: Duration): string {
  const seconds = Number(amount / SECOND) + Number(amount % SECOND) / 1e9;
  const tiny = seconds !== 0 && Math.abs(seconds) < 1e-6;
  return `${tiny ? seconds.toFixed(9).replace(/0+$/, '') : seconds}s`;
}

/** RFC 3339 as Go reads it: also an hour of one digit, a decimal comma, and an offset up to 24:60. */
const RFC_3339 =
  /^(\d{4}-\d\d-\d\d)T(\d\d?)(:\d\d:\d\d)(?:[.,](\d+))?(?:Z|([+-])([01]\d|2[0-4]):([0-5]\d|60))$/;

export function parseTimestamp(text: string): Timestamp {
  const [, day = '', hour = '', rest = '', fraction = '', sign, hours = 0, minutes = 0] =
    RFC_3339.exec(text) ?? [];
  const local = new Date(`${day}T${hour.padStart(2, '0')}${rest}Z`);
  // JavaScript moves 30 February and 24:00 to a later day.
  if (local.getUTCDate() !== Number(day.slice(8)))
    return fail('expected an RFC 3339 time such as 2027-01-31T12:00:00Z');
  const offset = (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
  const nanoseconds = BigInt(fraction.slice(0, 9).padEnd(9, '0'));
  return new Timestamp(BigInt(+local - offset * 60_000) * MILLISECOND + nanoseconds, offset);
}

const nanosecondOf = ({ amount }: Timestamp): bigint => ((amount % SECOND) + SECOND) % SECOND;

export const unixSeconds = (time: Timestamp): bigint => (time.amount - nanosecondOf(time)) / SECOND;

const dateOf = (time: Timestamp): Date =>
  new Date(Number(unixSeconds(time)) * 1000 + Number(nanosecondOf(time) / MILLISECOND));

export function formatTimestamp(time: Timestamp): string {
  const { offsetMinutes: offset } = time;
  const local = new Date(+dateOf(time) + offset * 60_000).toISOString().slice(0, -5);
  const fraction = `.${String(nanosecondOf(time)).padStart(9, '0')}`.replace(/\.?0*$/, '');
  const zone = [Math.trunc(offset / 60), offset % 60].map((part) => String(Math.abs(part)).padStart(2, '0'));
  return `${local}${fraction}${offset === 0 ? 'Z' : (offset < 0 ? '-' : '+') + zone.join(':')}`;
}

const STEPS_TO_LOAD_ZONE = 500;
const STEPS_TO_USE_ZONE = 20;

const invalidZone = (): never => fail('expected a time zone such as Europe/Berlin or +02:00');

/** Reads `+02:00` or `-00:44:30`, as milliseconds. */
function parseOffset(text: string): number {
  const [hours = 0, minutes = 0, seconds = 0] = text.split(':').map((part) => Math.abs(Number(part)));
  return (text.startsWith('-') ? -1000 : 1000) * (hours * 3600 + minutes * 60 + seconds);
}

/** JavaScript also takes `+0200`, any case, and abbreviations such as `IST` that name no IANA zone. */
const ZONE_NAME = /^(?![A-Z]{3}$)[A-Z][\w+-]*(\/[A-Z][\w+-]*)*$|^(UTC|UCT|GMT|[CEMW]ET|[EHM]ST|PRC|RO[CK])$/;

/** A zone's distance from UTC at a given time, in milliseconds. */
export const timeZone = cached((name): ((date: Date) => number) => {
  if (name === '' || /^[+-]?([01]?\d|2[0-3]):[0-5]?\d$/.test(name)) return () => parseOffset(name);
  spend(STEPS_TO_LOAD_ZONE);
  let format: Intl.DateTimeFormat;
  try {
    format = new Intl.DateTimeFormat('en-US', { timeZone: name, timeZoneName: 'longOffset' });
  } catch {
    return invalidZone();
  }
  const known = format.resolvedOptions().timeZone;
  if (!ZONE_NAME.test(name) || (known !== name && known.toLowerCase() === name.toLowerCase())) invalidZone();
  return (date) => parseOffset(format.format(date).replace(/.*GMT/, ''));
});

/** A date whose UTC fields are the time in that zone. */
export function inZone(time: Timestamp, zone: string): Date {
  spend(STEPS_TO_USE_ZONE);
  const date = dateOf(time);
  return new Date(+date + timeZone(zone)(date));
}

export const DATE_FIELDS: Record<string, (date: Date) => number> = {
  getFullYear: (date) => date.getUTCFullYear(),
  getMonth: (date) => date.getUTCMonth(),
  getDate: (date) => date.getUTCDate(),
  getDayOfMonth: (date) => date.getUTCDate() - 1,
  getDayOfWeek: (date) => date.getUTCDay(),
  getDayOfYear: (date) => (+date - new Date(date).setUTCMonth(0, 1)) / 86_400_000,
  getHours: (date) => date.getUTCHours(),
  getMinutes: (date) => date.getUTCMinutes(),
  getSeconds: (date) => date.getUTCSeconds(),
  getMilliseconds: (date) => date.getUTCMilliseconds(),
};
