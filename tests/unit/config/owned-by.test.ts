import { expect, test } from '@jest/globals';
import { lintRules } from '../../../src/config/lint';
import { resolveRules } from '../../../src/config/resolve-kinds';
import { BUILT_IN_KINDS, clusterScoped, guessKind, isSpelled, POD } from '../../../src/kube/kinds';
import { fileWith, load } from './load';

const name = "metadata.labels['app']";
const ISSUER = clusterScoped('c.io/v1', 'Issuer');
const SERVED = [...BUILT_IN_KINDS, ISSUER, guessKind('a.io/v1', 'Widget'), guessKind('b.io/v1', 'Widget')];
const loadWith = (ownedBy) => load({ file: fileWith({ prefix: 'ci-', ownedBy }) });

async function resolve(kind) {
  const { settings } = await loadWith({ kind, name });
  const find = async (spelling) => SERVED.filter((each) => isSpelled(each, spelling));
  return (await resolveRules(settings.rules, find))[0].ownedBy;
}

test.each<any>([
  ['Pod', /ownedBy: must be a map with only the keys kind and name/],
  [[{ kind: 'Pod', name }], /ownedBy: must be a map/],
  [{ kind: 'Pod', name, namespace: 'a' }, /ownedBy: must be a map with only/],
  [{ name }, /ownedBy.kind: is missing/],
  [{ kind: 'Pod' }, /ownedBy.name: is missing/],
  [{ kind: 'v1/Pod', name }, /ownedBy.kind: .* is not a kind/],
  [{ kind: 'Pod', name: 'labels[app]' }, /ownedBy.name: .* is not a field/],
  [{ kind: 'Pod', name: 'spec.containers[0].env[0].value' }, /ownedBy.name: .* may hold credentials/],
  [{ kind: 'Pod', name: 'data.owner' }, /ownedBy.name: data.owner cannot name the owner of a Secret/],
])('%j is refused', async (ownedBy, problem) => {
  expect((await loadWith(ownedBy)).problems).toEqual([expect.stringMatching(problem)]);
});

test.each<any>([
  ['po', POD],
  ['Issuer.c.io', ISSUER],
  ['Gadget.d.io', { id: 'gadgets.d.io', name: 'Gadget', version: '' }],
  ['gadgets.v1.d.io', { id: 'gadgets.d.io', version: '' }],
])('the kind %s is resolved, or guessed if it is not served', async (spelling, kind) => {
  expect(await resolve(spelling)).toMatchObject({ kind, name: { path: ['metadata', 'labels', 'app'] } });
});

test('an ambiguous kind is refused', () => expect(resolve('Widget')).rejects.toThrow('is ambiguous'));

test('validate names a kind that it cannot check', async () => {
  const { settings } = await loadWith({ kind: 'Gadget', name });
  expect(lintRules(settings.rules)).toEqual([expect.stringContaining('the kind Gadget is not known')]);
});
