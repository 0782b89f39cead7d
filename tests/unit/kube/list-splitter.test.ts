import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { parseExactJson } from '../../../src/kube/json';
import { ListSplitter } from '../../../src/kube/list-splitter';

const SEEDED = { seed: 699, numRuns: 300 };
const awkwardText = fc.string({ unit: fc.constantFrom('"', '\\', '{', '}', '[', ']', ',', 'é', '🧹', 'a') });
const items = fc.array(fc.dictionary(awkwardText, fc.oneof(awkwardText, fc.jsonValue({ maxDepth: 3 }))), {
  maxLength: 6,
});

function split(bytes, chunkSize) {
  const found = [];
  const splitter = new ListSplitter((json) => found.push(json));
  for (let start = 0; start < bytes.length; start += chunkSize)
    splitter.write(bytes.subarray(start, start + chunkSize));
  return { found, envelope: splitter.end() };
}

test('it finds the same items wherever the chunks end', () => {
  const property = fc.property(
    items,
    awkwardText,
    fc.integer({ min: 1, max: 50 }),
    (listed, token, chunkSize) => {
      const list = { items: listed, metadata: { continue: token } };
      expect(split(Buffer.from(JSON.stringify(list)), chunkSize)).toEqual({
        found: listed.map((item) => JSON.stringify(item)),
        envelope: JSON.stringify({ ...list, items: listed.map(() => 0) }),
      });
    },
  );
  fc.assert(property, SEEDED);
});

test('a list that is cut anywhere has no envelope', () => {
  const property = fc.property(items, fc.nat(), (listed, cut) => {
    const bytes = Buffer.from(JSON.stringify({ items: listed }));
    expect(split(bytes.subarray(0, cut % bytes.length), 7).envelope).toBeFalsy();
  });
  fc.assert(property, SEEDED);
});

test('an integer that a double would round is kept exact', () => {
  expect(parseExactJson('{"id": 9007199254740993, "n": [2, 0.5], "text": "9007199254740993"}')).toEqual({
    id: 9007199254740993n,
    n: [2, 0.5],
    text: '9007199254740993',
  });
});
