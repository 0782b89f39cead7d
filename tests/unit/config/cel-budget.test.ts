import { afterEach, describe, expect, jest, test } from '@jest/globals';
import { MAX_STEPS, OutOfSteps, spend, spendCpuTime, withBudget } from '../../../src/cel/budget';
import { compileCondition } from '../../../src/config/condition';
import { loadRe2js } from '../../../src/util/load-re2js.cjs';
import { times } from '../../harness/objects';

const OBJECT = {
  list: times(3000, BigInt),
  short: times(100, BigInt),
  map: Object.fromEntries(times(3000, (index) => [[`key-${index}`, '']])),
  text: 'a'.repeat(1_000_000),
  page: 'a'.repeat(3000),
  name: `${'a'.repeat(60)}-`,
};
const ask = (condition, object = OBJECT) =>
  condition.evaluate({ object, owners: [], pods: [], now: new Date(0) });
const answerOf = (source) => ask(compileCondition(source));

const OUT_OF_STEPS = {
  failure: expect.stringMatching(/^it takes more than 5,000,000 steps: use fewer macros/),
};
const OUT_OF_REDUCED_STEPS = {
  failure: expect.stringMatching(/^it takes more than 2,000 steps, .*5,000,000 once: use fewer macros/),
};
const NESTED = 'object.list.all(a, object.list.all(b, object.list.all(c, true)))';
const doubled = (start, step) =>
  `cel.bind(x, ${start}, ${`cel.bind(x, ${step}, `.repeat(40)}x == x${')'.repeat(41)}`;

afterEach(() => void jest.restoreAllMocks());

test.each([
  ['nested macros', NESTED],
  ['a string that doubles', doubled("'a'", 'x + x')],
  ['bytes that double', doubled("b'a'", 'x + x')],
  ['a list that doubles', doubled('[1]', 'x + x')],
  ['a replacement of each character by the whole text', "object.text.replace('', object.text) != ''"],
  ['a long separator between many parts', "object.page.split('').join(object.text) != ''"],
  ['a search for a long text', "object.text.lastIndexOf(object.text + 'b') < 0"],
])('a condition with %s fails, and names the cause and the fix', (_, source) => {
  expect(answerOf(source)).toEqual(OUT_OF_STEPS);
});

test.each([
  'object.text.contains(object.text) || true',
  '!(object.text.contains(object.text) && false)',
  '[1, 2].exists(n, n == 2 || object.text.contains(object.text))',
  '![1, 2].all(n, n == 1 && object.text.contains(object.text))',
])('%s does not ignore that it ran out of steps', (source) => {
  expect(answerOf(source)).toEqual(OUT_OF_STEPS);
});

test.each([
  'object.short.all(a, object.short.exists(b, a == b))',
  "size(object.text) == 1000000 && object.text.contains('aaa') && !object.text.matches('password=.+')",
  "object.name.matches('^(?=a)(aa)+-')",
])('%s has enough steps', (source) => {
  expect(answerOf(source)).toBe(true);
});

describe('after a condition has run out of steps', () => {
  /** It runs out at once on `OBJECT`, and answers with `source` on the object that `next` gives it. */
  function exhausted(source) {
    const condition = compileCondition(`has(object.next) ? ${source} : object.text.contains(object.text)`);
    expect(ask(condition)).toEqual(OUT_OF_STEPS);
    return (more = {}) => ask(condition, { ...OBJECT, ...more, next: true } as any);
  }

  test('it still answers where that takes few steps, and other conditions keep their limit', () => {
    const next = exhausted('object.list.all(n, true)');
    expect([next(), next({ list: [1n] }), answerOf('object.list.all(n, true)')]).toEqual([
      OUT_OF_REDUCED_STEPS,
      true,
      true,
    ]);
  });

  const often = (source) => `object.short.all(n, ${source})`;
  test.each([
    ['a turn of a macro', 'object.list.exists_one(n, false)'],
    ['an operand of &&', often(Array(20).fill('true').join(' && '))],
    ['a field', often(`has(object${'.?a'.repeat(30)}.a) || true`)],
    ['a failure', often('object.missing || true')],
    ['a list literal', often('[[true]][0][0]')],
    ['a map literal', often('{1: {1: true}}[1][1]')],
    ['a comparison of lists', 'object.list == object.list'],
    ['a comparison of strings in a list', '[object.text] == [object.text]'],
    ['the keys of a map', 'size(object.map) > 0'],
    ['a string that is read', "object.text.startsWith('a')"],
    ['a string that is converted', 'size(bytes(object.page)) > 0'],
    ['a string that is written', "object.short.all(n, n > 9 || object.page.upperAscii().startsWith('A'))"],
    ['a string that is taken apart', "object.page.trim() != ''"],
    ['a string that is split', "size(object.page.split('a')) > 0"],
    ['a search for a separator', 'size(object.page.split(object.page)) > 0'],
    ['the use of a time zone', often('now.getHours() == 0')],
    [
      'the loading of time zones',
      "['Tokyo', 'Seoul', 'Dubai', 'Baku'].all(n, now.getHours('Asia/' + n) > 0)",
    ],
    ['the compiling of a pattern', "!''.matches(object.page)"],
  ])('%s counts against a limit of 2,000 steps', (_, source) => {
    expect(exhausted(source)()).toEqual(OUT_OF_REDUCED_STEPS);
  });

  test.each([
    ['a repeated group', "object.name.matches('^((?=a)a+)+$')"],
    ['many repeats', `object.name.find('(?=a)${'a*'.repeat(20)}$x') == ''`],
    ['many choices', `object.name.matches('(?=a)${'(a|a)'.repeat(50)}$x')`],
    ['RE2 on a long text', "object.text.find('(a|b){500}[xy]') == ''"],
  ])('a pattern with %s is stopped', (_, source) => {
    expect(exhausted(source)()).toEqual(OUT_OF_REDUCED_STEPS);
  });
});

test('an RE2 pattern whose match did not finish is compiled again', () => {
  const condition = compileCondition("object.name.matches('^a')");
  const { RE2JS } = loadRe2js();
  const compile = jest.spyOn(RE2JS, 'compile');
  jest.spyOn(RE2JS.prototype, 'test').mockImplementationOnce(() => {
    throw new Error('stopped');
  });
  expect([ask(condition), ask(condition), ask(condition)]).toEqual([
    { failure: expect.any(String) },
    true,
    true,
  ]);
  expect(compile).toHaveBeenCalledTimes(1);
});

test('a match that reached its time limit without using the CPU is made again', () => {
  jest.spyOn(process, 'cpuUsage').mockReturnValue({ user: 0, system: 0 });
  let calls = 0;
  const match = () => ++calls > 1 || Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
  expect(withBudget(100_000, () => spendCpuTime(true, match))).toBe(true);
});

test('outside an evaluation there is no limit', () => {
  expect(() => withBudget(1, () => spend(2))).toThrow(OutOfSteps);
  expect(() => spend(MAX_STEPS * 2)).not.toThrow();
});
