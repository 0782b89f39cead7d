import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { compileRe2, compileWholeMatch } from '../../../src/util/re2';
import { expressionsFor } from '../../../src/scan/patterns';
import { groupByName } from '../../../src/util/families';
import { suffix } from '../../harness/messy';
import { times } from '../../harness/objects';

const LONG = 'a-very-long-name-that-kubernetes-cuts-after-fifty-eight-of';
const groupsOf = (names) => groupByName<string>(names, (name) => name);

function selects(names, name) {
  const { pattern, withDigits = '.*' } = expressionsFor(names);
  return compileWholeMatch(pattern)(name) && compileWholeMatch(withDigits)(name);
}

test.each([
  [
    'migrate-*',
    'migrate-x7k2p migrate-bcdfg migrate-24567',
    'migrate-zz9zz',
    'migrate-users migrate-x7k2p-old',
  ],
  ['web-*', 'web-7d9f8b6c5d-x7k2p web-7d9f8b6c5d-m4q9d', 'web-5c8d7b6f4b-w9z2k', 'web-api-x7k2p'],
  ['backup-*', 'backup-29000000 backup-29001440', 'backup-29002880', 'backup-manual'],
  ['data-old-es-*', 'data-old-es-0 data-old-es-1 data-old-es-12', 'data-old-es-3', 'data-old-es-0-copy'],
  ['report-*', 'report-2026-01-05 report-2026-01-06', 'report-2027-02-01', 'report-2026'],
  ['schema-*', 'schema-v1.2.3 schema-v1.4.0', 'schema-v2.0.0', 'schema-v1x2x3'],
  ['build-*-cache', 'build-3f9a1c0-cache build-0be41d7-cache', 'build-aaa1111-cache', 'build-release-cache'],
  ['task-*', 'task-a8x0e1q2 task-u3o9i1yy task-abcdefg1', 'task-oo1oo1oo', 'task-database task-v2'],
  ['s3-7-sync-*', 's3-7-sync-1 s3-7-sync-2', 's3-7-sync-3', 's3-8-sync-1'],
  [
    'run-*',
    'run-0b5e1c52-7d0a-4f6e-9a43-2c8f1d6e7b10 run-be4db934-38a3-20df-e0cd-f32327a12fea',
    'run-745d2957-1b7f-fe74-ce7b-a64585aa24a7',
    'run-745d2957',
  ],
  [`${LONG}*`, `${LONG}x7k2p ${LONG}m4q9d`, `${LONG}w9z2k`, `${LONG}aaaaa`],
])('generated names make the family %s, whose rule selects no other name', (pattern, given, next, others) => {
  const names = given.split(' ');
  expect(groupsOf(names)).toEqual([{ pattern, members: names }]);
  expect([...names, next].filter((name) => !selects(names, name))).toEqual([]);
  expect(others.split(' ').filter((name) => selects(names, name))).toEqual([]);
});

test.each([
  'db-mysql db-pgsql db-mssql db-redis',
  'db-mysql8 db-redis6 db-mongo4 db-kafka3 db-neo4j',
  'auth-oauth2 auth-saml2 auth-oauth2proxy',
  'tls-prod tls-staging tls-dev',
  'backup-pgsql-29000000 backup-mssql-29000000',
  'migrate-x7k2p migrate-users',
  'app1 app2',
])('names that people chose stay apart: %s', (given) => {
  expect(groupsOf(given.split(' ')).map(({ pattern }) => pattern)).toEqual(given.split(' '));
});

test('the rule of a single object selects only its name', () => {
  expect(expressionsFor(['migrate-v1.2-x7k2p'])).toEqual({ pattern: 'migrate-v1\\.2-x7k2p' });
});

test('a thousand pods of many ReplicaSets are one family, with a short rule', () => {
  const names = times(1000, (index) => `web-${suffix(index % 50, 8 + (index % 3))}-${suffix(`pod${index}`)}`);
  expect(groupsOf(names).map(({ pattern }) => pattern)).toEqual(['web-*']);
  expect(expressionsFor(names).pattern.length).toBeLessThan(150);
});

test('the rule of a family selects all its members, whatever their names are', () => {
  const word = fc.oneof(
    fc.constantFrom(
      'a',
      'job',
      '7',
      '2026',
      'v1',
      'pgsql',
      'x7k2p',
      'bcdfg',
      '3f9a1c0',
      'a8x0e1q2',
      'mysql8',
    ),
    fc.string({ unit: 'grapheme', maxLength: 4 }),
  );
  const name = fc.array(word, { minLength: 1, maxLength: 4 }).map((words) => `n-${words.join('-')}`);
  fc.assert(
    fc.property(fc.uniqueArray(name, { maxLength: 20 }), (names) =>
      groupsOf(names).every(({ members }) => members.every((each) => selects(members, each))),
    ),
    { seed: 1, numRuns: 60 },
  );
});

test('a whole-name pattern answers as RE2 does, with or without the prefilter', () => {
  const pieces = fc.constantFrom(...'a b - . \\. [a-b] [a-c-] + * ? {2} {0,1} ( ) | \\d'.split(' '));
  const source = fc.array(pieces, { maxLength: 6 }).map((each) => each.join(''));
  const text = fc.string({ unit: fc.constantFrom('a', 'b', '-', '.', '\r', '😀'), maxLength: 3 });
  fc.assert(
    fc.property(source, fc.array(text, { minLength: 20 }), (pattern, texts) => {
      let exact;
      try {
        exact = compileRe2(pattern);
      } catch {
        return;
      }
      expect(texts.map(compileWholeMatch(pattern))).toEqual(texts.map((each) => exact.testExact(each)));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test.each(['(a+)+b', `${'a?'.repeat(60)}${'a'.repeat(60)}b`, `${'.*'.repeat(20)}b`])(
  'a pattern on which JavaScript would backtrack for ever still answers: %s',
  (pattern) => expect(compileWholeMatch(pattern)('a'.repeat(100))).toBe(false),
);
