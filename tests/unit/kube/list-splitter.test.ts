import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { ListSplitter } from '../../../src/kube/list-splitter';

const SEEDED = { seed: 699, numRuns: 300 };
const awkwardText = fc.string({ unit: fc.constantFrom('"', '\\', '{', '}', '[', ']', ',', 'é', '🧹', 'a') });
const items = fc.array(fc.dictionary(awkwardText, fc.oneof(awkwardText, fc.jsonValue({ maxDepth: 3 }))), {
  maxLength: 6,
});

function split(bytes, chunkSize) {
  const found = [];
  const splitter = new ListSplitter(200, (json) => found.push(json));
  for (let start = 0; start < bytes.length; start += chunkSize)
    splitter.write(bytes.subarray(start, start + chunkSize));
  return { found, envelope: splitter.end() };
}

test('it finds the same items wherever the chunks end', () => {
  const property = fc.property(
    items,
    awkwardText,
    fc.integer({ min: 1, max: 200 }),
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

test('an item is too deep exactly if it passes the limit, without the brackets in its strings', () => {
  const nested = (levels) => (levels > 0 ? [{}, nested(levels - 1), '[[[['].slice(levels > 1 ? 0 : 1) : 0);
  const levels = fc.integer({ min: 1, max: 30 });
  const property = fc.property(levels, fc.array(levels), fc.nat(2000), (limit, depths, cut) => {
    const found = [];
    const splitter = new ListSplitter(limit, (_, isTooDeep) => found.push(isTooDeep));
    const bytes = Buffer.from(JSON.stringify({ metadata: { a: nested(40) }, items: depths.map(nested) }));
    for (const chunk of [bytes.subarray(0, cut), bytes.subarray(cut)]) splitter.write(chunk);
    expect(found).toEqual(depths.map((depth) => depth > limit));
  });
  fc.assert(property, SEEDED);
});

test('a string that does not end counts as held', () => {
  const splitter = new ListSplitter(200, () => undefined);
  for (const text of ['{"items":[{"a":"', 'x'.repeat(1000), 'x'.repeat(1000)])
    splitter.write(Buffer.from(text));
  expect(splitter.heldBytes).toBeGreaterThan(2000);
});
