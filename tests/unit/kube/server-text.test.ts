import { describe, expect, test } from '@jest/globals';
import { refusal } from '../../../src/kube/errors';
import { shorten } from '../../../src/util/text';
import { ServerWarnings } from '../../../src/kube/warnings';

test.each([
  ['abcd', 'abcd'],
  ['abcde', 'abc…'],
  ['ab🧹', 'ab🧹'],
  ['ab🧹c', 'ab…'],
  ['a🧹bc', 'a🧹…'],
  ['a\udc00b', 'a\ufffdb'],
])('%j shortened to 4 is %j', (text, short) => {
  expect(shorten(text, 4)).toBe(short);
});

describe('a refusal', () => {
  const messageOf = (statusCode, body, headers = {}) => refusal({ statusCode, headers } as any, body).message;
  const status = (message) => JSON.stringify({ kind: 'Status', reason: 'Invalid', message });

  test.each([
    `secrets "a" is forbidden: ValidatingAdmissionPolicy 'hold' with binding 'hold' denied request: legal hold`,
    'admission webhook "hold.example.com" denied the request: legal hold',
    'admission webhook "hold.example.com" denied the request without explanation',
  ])('by admission is quoted: %s', (message) => {
    expect(messageOf(422, status(message))).toBe(`${message} (422 Invalid)`);
  });

  test.each([
    'Pod "a" is invalid: spec: Forbidden: pod updates may not change fields: hunter2',
    'Pod "a" is invalid: env: Invalid value: admission webhook "x" denied the request: hunter2',
    'Pod "a" is invalid: env: Invalid value: pods "a" is forbidden: hunter2',
  ])('by field validation is not quoted: %s', (message) => {
    expect(messageOf(422, status(message))).toBe('the server refused it (422 Invalid)');
  });

  test('that is long is cut between characters', () => {
    expect(messageOf(403, status('🧹'.repeat(5000)))).toBe(`${'🧹'.repeat(499)}… (403 Invalid)`);
  });

  test.each([
    {
      from: 'Priority and Fairness',
      body: '',
      headers: { 'x-kubernetes-pf-flowschema-uid': 'a' },
      says: /^the API server/,
    },
    {
      from: 'the limit on requests in flight',
      body: 'Too many requests, please try again later.\n',
      says: /^the API server/,
    },
    { from: 'a gateway', body: '<html>slow down</html>', says: /gateway/ },
  ])('with 429 from $from names its source', ({ body, headers, says }) => {
    expect(messageOf(429, body, headers)).toMatch(says);
  });
});

describe('Warning headers', () => {
  const messagesOf = (headers) => {
    const messages = [];
    const warnings = new ServerWarnings((text) => messages.push(text));
    for (const header of headers) warnings.read(Buffer.from(header).toString('latin1'));
    return messages;
  };

  test("are split, unquoted and said once, and a cache's warning is left out", () => {
    expect(messagesOf(['299 - "a, \\"é\\"", 299 - "b"', '110 cache "stale", 299 - "b"'])).toEqual([
      'the server warns: a, "é"',
      'the server warns: b',
    ]);
  });

  test('are limited in number and length', () => {
    const messages = messagesOf(
      Array.from({ length: 100 }, (_, index) => `299 - "${index}${'x'.repeat(4000)}"`),
    );
    expect(messages).toHaveLength(21);
    expect(messages[0].length).toBeLessThan(600);
    expect(messages[20]).toMatch(/the rest are not shown/);
  });
});
