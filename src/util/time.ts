import { parseISO } from 'date-fns/parseISO';
import { InvalidValue } from './problems';
import { quoted } from './text';

const RFC_3339 = /^2\d{3}-\d\d-\d\d[T ]([01]\d|2[0-3]):\d\d:\d\d(\.\d+)?(Z|[+-]([01]\d|2[0-3]):\d\d)$/;

/** Seconds, or NaN for anything but an RFC 3339 time of this millennium. `Date.parse` would guess. */
export function parseTime(text: string): number {
  const time = text.trim().toUpperCase();
  return RFC_3339.test(time) ? Math.ceil(parseISO(time).getTime() / 1000) : NaN;
}

const unit = (seconds: number, ...names: string[]): [string, number][] =>
  names.map((name) => [name, seconds]);

/** Seconds for each unit, by its lower-case name. */
export const UNITS: ReadonlyMap<string, number> = new Map([
  ...unit(0.001, 'ms'),
  ...unit(1, 's', 'sec', 'secs', 'second', 'seconds'),
  ...unit(60, 'm', 'min', 'mins', 'minute', 'minutes'),
  ...unit(3600, 'h', 'hr', 'hrs', 'hour', 'hours'),
  ...unit(86_400, 'd', 'day', 'days'),
  ...unit(604_800, 'w', 'week', 'weeks'),
]);

export const LONGEST_DAYS = 36_500;

const inAnyCase = (name: string): string =>
  name.replace(/./g, (letter) => `[${letter}${letter.toUpperCase()}]`);
const UNIT_NAMES = [...UNITS.keys()].map((name) => (name === 'm' ? name : inAnyCase(name))).join('|');

/** For JSON Schemas too, which have no flag to ignore case. */
export const DURATION_PATTERN = `^ *([0-9]+([.][0-9]+)? *(${UNIT_NAMES}) *)+$`;

/** Why something is not a duration, and what to write instead. */
export function durationAdvice(input: unknown): string {
  const text = typeof input === 'string' || typeof input === 'number' ? String(input).trim() : '';
  if (/^\d{1,20}(\.\d{1,20})?$/.test(text))
    return `${text} has no unit: write ${text}s, ${text}m or ${text}h`;
  const months = /^(\d{1,6}) ?M$/.exec(text)?.[1];
  if (months) return `${text} could be minutes or months: write ${months}m or ${Number(months) * 30}d`;
  return `${text ? quoted(text) : 'this'} is not a duration: write one such as 90s, 1h30m or 2d`;
}

/** The length in seconds, to the millisecond, so that `0.1h` equals `6m`. */
export function parseDuration(text: string): number {
  if (text.length > 200 || !new RegExp(DURATION_PATTERN).test(text))
    throw new InvalidValue(durationAdvice(text));
  let total = 0;
  for (const [, amount, name = ''] of text.toLowerCase().matchAll(/([\d.]+) *([a-z]+)/g)) {
    total += Number(amount) * (UNITS.get(name) ?? 0);
  }
  const seconds = Math.round(total * 1000) / 1000;
  if (seconds === 0)
    throw new InvalidValue(`${quoted(text)} must be greater than zero: write a duration such as 90s`);
  if (seconds > LONGEST_DAYS * 86_400)
    throw new InvalidValue(`${quoted(text)} is too long: use at most ${LONGEST_DAYS}d`);
  return seconds;
}
