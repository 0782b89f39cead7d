import { expect, test } from '@jest/globals';
import { parseDuration } from '../../../src/util/time';
import { fileWith, load } from './load';

test.each([
  { seconds: 0.25, texts: ['250ms', '0.25s'] },
  { seconds: 90, texts: ['90s', '90S', '90sec', '90 secs', '90 second', '90 seconds', '1m30s'] },
  { seconds: 360, texts: ['6m', '0.1h', '6min', '6 MINS', '6 minute', '6 minutes'] },
  { seconds: 5400, texts: ['1h30m', '1h 30m', '1.5h', ' 90m ', '1 hour 30 minutes'] },
  { seconds: 7200, texts: ['2 Hours', '2H', '2hr', '2hrs'] },
  { seconds: 172_800, texts: ['2d', '2 day', '2 days'] },
  { seconds: 604_800, texts: ['1w', '1 week', '1 weeks'] },
  { seconds: 1_000_000, texts: ['1000000s'] },
  { seconds: 3_153_600_000, texts: ['36500d'] },
])('$texts are $seconds seconds', ({ seconds, texts }) => {
  expect(texts.map(parseDuration)).toEqual(texts.map(() => seconds));
});

const notOne = (what) => `${what} is not a duration: write one such as 90s, 1h30m or 2d`;

test.each([
  { minAge: 30, problem: '30 has no unit: write 30s, 30m or 30h' },
  { minAge: ' 30 ', problem: '30 has no unit: write 30s, 30m or 30h' },
  { minAge: 1.25, problem: '1.25 has no unit: write 1.25s, 1.25m or 1.25h' },
  { minAge: '1M', problem: '1M could be minutes or months: write 1m or 30d' },
  { minAge: '12 M', problem: '12 M could be minutes or months: write 12m or 360d' },
  { minAge: '0s', problem: '"0s" must be greater than zero: write a duration such as 90s' },
  { minAge: '0.0001s', problem: '"0.0001s" must be greater than zero: write a duration such as 90s' },
  { minAge: '36500d1s', problem: '"36500d1s" is too long: use at most 36500d' },
  ...['-1h', '1h30', 'h', '1e+06s', '1,5h', '1y', '1h1M', '1Mo', 'PT1H', '1h!'].map((minAge) => ({
    minAge,
    problem: notOne(`"${minAge}"`),
  })),
  { minAge: '1s'.repeat(101), problem: notOne(`"${'1s'.repeat(40)}…"`) },
  ...['', null, true, ['1h']].map((minAge) => ({ minAge, problem: notOne('this') })),
])('$minAge is refused, with what to write instead', async ({ minAge, problem }) => {
  const { problems } = await load({ file: fileWith({ prefix: 'ci-', minAge }) });
  expect(problems).toEqual([`rules.yaml:1: rules[0].minAge: ${problem}`]);
});
