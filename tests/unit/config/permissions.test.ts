import { expect, test } from '@jest/globals';
import { readPermissions, writePermissions } from '../../../src/model/permissions';
import { rulesOf } from '../decide/sweep';

const spell = (needs) => needs.map(({ verb, kind }) => `${verb} ${kind.plural}`).sort();
const each = (verb, plurals) => plurals.split(' ').map((plural) => `${verb} ${plural}`);
const narrow = (kinds, keys = {}) => ({ prefix: 'ci-', kinds, when: 'true', references: 'jobs', ...keys });

test.each([
  {
    name: 'the default rule',
    rules: [{ prefix: 'ci-' }],
    lists:
      'configmaps controllerrevisions cronjobs daemonsets deployments ingresses jobs persistentvolumeclaims pods replicasets replicationcontrollers secrets serviceaccounts statefulsets',
    writes: each('delete', 'jobs persistentvolumeclaims secrets'),
  },
  {
    name: 'the sourcegraph preset',
    rules: [{ preset: 'sourcegraph' }],
    lists: 'jobs persistentvolumeclaims pods secrets',
    writes: each('delete', 'jobs persistentvolumeclaims secrets'),
  },
  {
    name: 'a rule that deletes',
    rules: [narrow('widgets')],
    lists: 'jobs persistentvolumeclaims pods widgets',
    writes: ['delete widgets'],
  },
  {
    name: 'a rule that nudges',
    rules: [narrow('widgets', { action: 'nudge' })],
    lists: 'jobs pods widgets',
    writes: ['patch widgets'],
  },
  {
    name: 'a rule that reports Deployments',
    rules: [narrow('deploy', { action: 'report' })],
    lists: 'deployments jobs pods replicasets',
    writes: [],
  },
  {
    name: 'several rules',
    rules: [
      narrow('jobs'),
      narrow(['jobs', 'cm']),
      narrow('pods', { action: 'nudge' }),
      narrow('secrets', { action: 'report' }),
    ],
    lists: 'configmaps jobs persistentvolumeclaims pods secrets',
    writes: [...each('delete', 'configmaps jobs'), 'patch pods'],
  },
])('what $name may need', async ({ rules: entries, lists, writes }) => {
  const rules = await rulesOf(entries);
  expect(spell(readPermissions(rules))).toEqual(each('list', lists));
  expect(spell(writePermissions(rules))).toEqual(writes);
});
