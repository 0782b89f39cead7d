import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, jest, test } from '@jest/globals';
import { cached } from '../../../src/cel/cache';
import { allOverloads } from '../../../src/cel/functions';
import { compileCondition } from '../../../src/config/condition';
import { InvalidValue } from '../../../src/util/problems';
import { compileWholeMatch } from '../../../src/util/re2';
import { POD } from '../../../src/kube/kinds';
import { bodyOf } from '../../../src/read/body';
import { FAILING, REFUSED, SAMPLE, TRUE } from '../../harness/cel-cases';
import { ROOT } from '../../harness/paths';

/** Evaluates on only the fields that the condition says it reads. */
function answerOf(source) {
  const condition = compileCondition(source);
  const object = bodyOf(POD, SAMPLE as any, condition.reads.object ?? []);
  return condition.evaluate({ object, owners: [], pods: [], now: new Date('2024-04-01T00:30:15.250Z') });
}

describe.each(Object.entries(TRUE))('%s in a condition', (_, sources) => {
  test.each<string>(sources)('%s is true', (source) => {
    expect([answerOf(source), answerOf(`!(${source})`)]).toEqual([true, false]);
  });
});

test.each<string>(FAILING)('%s fails, and names a part of the expression as it was written', (source) => {
  const { failure } = answerOf(source) as any;
  expect(source).toContain(/(?: in|has no field) `(.+?)`/.exec(failure)[1]);
});

test.each<string>(REFUSED)('%s is refused at validation', (source) => {
  expect(() => compileCondition(source)).toThrow(InvalidValue);
});

test.each([
  "now - timestamp(object.spec.at) == duration('1d')",
  "duration('1w1.5d') == duration('204h')",
  "cel.bind(n, object.spec.count, n * n) == 49 && object.spec.count in ['a', 7]",
])('%s is true, although Kubernetes would refuse it', (source) => {
  expect(answerOf(source)).toBe(true);
});

test.each([
  ['isIP(object.a)', 'unknown function isIP'],
  ['sets.contains(object.a, [1])', 'unknown function sets.contains'],
  ["url(object.a).getHost() == ''", 'unknown function url'],
  ['object.a.optMap(x, x).hasValue()', 'unknown function optMap'],
  ['optional.ofNonZeroValue(1).hasValue()', 'unknown function optional.ofNonZeroValue'],
  ['owners.all(i, owner, true)', 'all cannot be called as in `owners.all(i, owner, true)`'],
  ["object.?a != 'x'", 'get the value of an optional with orValue()'],
  ["(1 + 2) * 'a' == 1", "`(1 + 2) * 'a'` does not work with int and string"],
  ["now > timestamp('soon')", "RFC 3339 time such as 2027-01-31T12:00:00Z in `timestamp('soon')`"],
  ["size(b'é') == 2", 'is not ASCII'],
  ["'a'.matches('(?=a)[')", 'is not an RE2 pattern'],
  ["'a'.matches('(?=a)a{1001}')", 'is not an RE2 pattern'],
  ["'a'.matches('(?i)(?=a)')", 'is not an RE2 pattern'],
  ...['\\A', '\\z', '\\pL', '\\PL', '\\Qa\\E', '[[:digit:]]', '\\x{41}'].map((part) => [
    `'a'.matches(r'(?!b)${part}')`,
    'which JavaScript lacks',
  ]),
])('%s is refused with "%s"', (source, message) => {
  expect(() => compileCondition(source)).toThrow(message);
});

test.each(['int', 'double', 'bool', 'timestamp', 'duration', 'quantity', 'now.getHours'])(
  'a failure of %s does not quote the value',
  (name) => {
    const call = `${name}(object.spec.word)`;
    const { failure } = answerOf(`dyn(${call}) == 1`) as any;
    expect(failure).toContain(`in \`${call}\``);
    expect(failure).not.toContain(SAMPLE.spec.word);
  },
);

test.each([
  { source: "'job-a'.matches('^job-(?!prod)') && !matches('job-prod', '^job-(?!prod)')", notices: 1 },
  { source: "'a-1'.find('(?<=-)' + '[0-9]') == '1'", notices: 1 },
  { source: String.raw`'aa'.matches(r'(a)\1') && 'bb'.matches(r'(?<x>b)\k<x>')`, notices: 2 },
  { source: String.raw`r'\A'.matches(r'(?!b)\\A')`, notices: 1 },
  { source: String.raw`'(='.matches(r'\(?=') && '!'.matches('[(?!]')`, notices: 0 },
])('$source is true, with $notices notices of a JavaScript pattern', ({ source, notices }) => {
  expect(answerOf(source)).toBe(true);
  expect(compileCondition(source).notices).toEqual(
    Array(notices).fill(expect.stringContaining('runs as JavaScript')),
  );
});

test('the cache of patterns computes a key once, and forgets it after many others', () => {
  const compute = jest.fn((key) => key);
  const get = cached(compute);
  for (const key of ['a', 'a', ...Array.from({ length: 100 }, (_, index) => `${index}`), 'a']) get(key);
  expect(compute.mock.calls.filter(([key]) => key === 'a')).toHaveLength(2);
});

test('docs/conditions.md lists every function', () => {
  const page = readFileSync(join(ROOT, 'docs/conditions.md'), 'utf8');
  const names = allOverloads().map(({ name }) => name.replace(/^\./, ''));
  expect(names.filter((name) => /^\w/.test(name) && !new RegExp(`[\`.]${name}[\`(]`).test(page))).toEqual([]);
});

test.each([
  { source: 'a|ab', text: 'ab', matches: true },
  { source: 'a|b', text: 'ab', matches: false },
  { source: 'job-[[:digit:]]+', text: 'job-12', matches: true },
  { source: 'job', text: 'job\n', matches: false },
])('a whole match of $source on $text is $matches', ({ source, text, matches }) => {
  expect(compileWholeMatch(source)(text)).toBe(matches);
});

test.each([
  { name: 'a lookahead', source: 'a(?!b)', message: 'write it without lookarounds' },
  { name: 'an open group', source: '(a', message: '"(a" is not an RE2 pattern (missing closing ))' },
  { name: 'too many characters', source: 'a'.repeat(10_001), message: 'use at most 10000 characters' },
])('a whole-match pattern with $name is refused', ({ source, message }) => {
  expect(() => compileWholeMatch(source)).toThrow(InvalidValue);
  expect(() => compileWholeMatch(source)).toThrow(message);
});
