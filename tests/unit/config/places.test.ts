import { expect, test } from '@jest/globals';
import { lintRules } from '../../../src/config/lint';
import { placesOf } from '../../../src/config/scope';
import { rulesOf } from '../decide/sweep';
import { fileWith, load } from './load';

const ANY = { name: 'any', prefix: 'a' };
const WILD = { name: 'wild', prefix: 'a', namespaces: ['team-*'] };
const NAMED = { name: 'named', prefix: 'a', namespaces: ['team-a', 'shop', 'excluded'] };

test.each<any>([
  [['ci', 'team-a'], [ANY, WILD, NAMED], { ci: 'any', 'team-a': 'any,wild,named' }],
  [['ci', 'shop'], [WILD, NAMED], { shop: 'named' }],
  ['all', [ANY, WILD], { all: 'any,wild' }],
  ['all', [WILD, NAMED], { all: 'wild', 'team-a': 'wild,named', shop: 'named' }],
  ['all', [NAMED], { 'team-a': 'named', shop: 'named' }],
])('the places of a run in %j (%#)', async (namespaces, entries, expected) => {
  const places = placesOf({ namespaces, excluded: ['excluded'] }, await rulesOf(entries));
  const byName = places.map(({ namespace = 'all', rules }) => [
    namespace,
    rules.map(({ name }) => name).join(),
  ]);
  expect(Object.fromEntries(byName)).toEqual(expected);
});

test.each<any>([
  [WILD, ANY, false],
  [WILD, NAMED, false],
  [WILD, { ...NAMED, namespaces: 'team-a' }, true],
  [ANY, WILD, true],
])('after %j, the rule %j never decides: %s', async (first, second, isHidden) => {
  const { settings } = await load({ file: fileWith(first, second) });
  expect(lintRules(settings.rules).join().includes('never decides')).toBe(isHidden);
});
