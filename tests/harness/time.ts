/**
 * Fixtures are dated from this fixed time, in seconds, so that no test depends on when its file was loaded.
 * Unit tests decide at this time. The harness moves a fixture to the present when a server or the CLI gets it.
 */
export const NOW = Date.parse('2022-07-01T12:00:00Z') / 1000;

/** A time between these is taken for a fixture's. A test that needs a literal date uses another year. */
const EARLIEST = Date.parse('2021-01-01T00:00:00Z') / 1000;
const LATEST = Date.parse('2022-12-31T23:59:59Z') / 1000;

const SECONDS_BY_UNIT = { s: 1, m: 60, h: 3600, d: 86_400 };
const TIMESTAMP = /\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ/g;
const QUOTED_UNIX_TIME = /(?<=")\d{10}(?=")/g;

const secondsOf = (duration) => parseFloat(duration) * SECONDS_BY_UNIT[duration.at(-1)];
const timestampOf = (seconds) => new Date(seconds * 1000).toISOString().replace('.000', '');

export const presentSeconds = () => Math.floor(Date.now() / 1000);

/** The time `90s`, `5m`, `2h` or `3d` before NOW. */
export const ago = (age) => timestampOf(NOW - secondsOf(age));

/** The time `90s`, `5m`, `2h` or `3d` after a timestamp. */
export const after = (timestamp, duration) => timestampOf(Date.parse(timestamp) / 1000 + secondsOf(duration));

/** The same text, in which each fixture's time is as long before `present` as it was before NOW. */
export function movedToPresent(text, present = presentSeconds()) {
  const move = (found, seconds, format) =>
    seconds >= EARLIEST && seconds <= LATEST ? format(seconds - NOW + present) : found;
  return text
    .replace(TIMESTAMP, (found) => move(found, Date.parse(found) / 1000, timestampOf))
    .replace(QUOTED_UNIX_TIME, (found) => move(found, Number(found), String));
}
