import { readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { FIXTURE_IDENTITY } from '../harness/backups';
import { sharedCluster } from '../harness/cluster';
import { BACKUP_KEY, helmOn } from '../harness/helm';
import { sweeper } from '../harness/sweeper';

const cluster = sharedCluster();
const helm = helmOn(cluster);

const rule = (keys) => ({ rules: [{ prefix: 'job-', ...keys }] });
const preset = (name, keys = {}) => ({ rules: [{ preset: name, ...keys }] });
const selecting = (selector) => ({ rules: [{ selector }] });
const TOO_YOUNG = 'must be greater than';

/** Values that are also a rules file, with a word that both refusals must have. */
const REFUSED: Record<string, [object, string]> = {
  'minAge equal to deadline': [rule({ minAge: '20m', deadline: '20m' }), TOO_YOUNG],
  'minAge equal to maxRuntime': [rule({ minAge: '30m', maxRuntime: '30m' }), TOO_YOUNG],
  'minAge below deadline': [rule({ minAge: '59s', deadline: '1m' }), TOO_YOUNG],
  'minAge above deadline alone': [rule({ minAge: '25m', deadline: '20m', maxRuntime: '30m' }), TOO_YOUNG],
  'minAge above maxRuntime alone': [rule({ minAge: '25m', deadline: '30m', maxRuntime: '20m' }), TOO_YOUNG],
  'equal in other units': [rule({ minAge: '1 Week', deadline: '6d 23h 59min 60s' }), TOO_YOUNG],
  'equal as a fraction': [rule({ minAge: '0.1h', deadline: '6m' }), TOO_YOUNG],
  'equal but for a rounding error': [rule({ minAge: '1.1h', deadline: '66m' }), TOO_YOUNG],
  'equal to the millisecond': [rule({ minAge: '1.0004s', deadline: '1s' }), TOO_YOUNG],
  'equal at a million': [rule({ minAge: '1000000s', maxRuntime: '1000000s' }), TOO_YOUNG],
  'ms taken for minutes': [rule({ minAge: '90ms', deadline: '1m' }), TOO_YOUNG],
  'the default minAge equal to deadline': [rule({ deadline: '60m' }), TOO_YOUNG],
  "minAge equal to a preset's maxRuntime": [preset('sourcegraph', { minAge: '30m' }), TOO_YOUNG],
  "minAge equal to a preset's deadline": [
    preset('sourcegraph', { minAge: '20m', maxRuntime: '1m' }),
    TOO_YOUNG,
  ],
  "deadline equal to a preset's minAge": [preset('arc', { deadline: '10m' }), TOO_YOUNG],
  "deadline above one of a preset's three rules": [preset('sematic', { deadline: '1h' }), TOO_YOUNG],
  'a bad rule after a good one': [{ rules: [{ prefix: 'a' }, { prefix: 'b', deadline: '2h' }] }, 'rules[1]'],
  'a number for a duration': [rule({ minAge: 1000000 }), 'minAge'],
  'a duration without a unit': [rule({ deadline: '30' }), 'deadline'],
  'minutes or months': [rule({ minAge: '1M' }), 'minAge'],
  'a negative duration': [rule({ minAge: '-1h' }), 'minAge'],
  'a duration of zero': [rule({ neverStarted: '0s' }), 'must be greater than zero'],
  'a duration of centuries': [rule({ minAge: '99999999999999999999w' }), 'is too long'],
  'a key without a value': [rule({ deadline: null }), 'deadline'],
  'an unknown key': [rule({ minage: '2h' }), 'minage'],
  'an unknown preset': [preset('sourcegrpah'), 'preset'],
  'no rules': [{ rules: [] }, 'rules'],
  'an empty prefix': [rule({ prefix: '' }), 'prefix'],
  'a rule that selects nothing': [{ rules: [{ minAge: '2h' }] }, 'prefix'],
  'a grace of zero': [rule({ grace: '0h' }), 'must be greater than zero'],
  'a keepLast of zero': [rule({ keepLast: 0 }), 'keepLast'],
  'a later version': [{ ...rule({}), version: 2 }, 'version'],
  'namespaces with a selector': [{ ...rule({}), namespaces: 'a', namespaceSelector: 'a=b' }, 'contradicts'],
  'every namespace excluded by a wildcard': [
    { ...rule({}), namespaces: ['ci-a', 'ci-b'], excludeNamespaces: 'ci-*' },
    'every namespace to sweep is excluded',
  ],
  'namespaces with allNamespaces': [{ ...rule({}), namespaces: ['a'], allNamespaces: true }, 'contradicts'],
  'every namespace excluded': [
    { ...rule({}), namespaces: ['a'], excludeNamespaces: ['a'] },
    'every namespace to sweep is excluded',
  ],
};

const ACCEPTED = {
  'the keys at the top of a rules file': {
    ...rule({}),
    version: 1,
    $schema: 'rules.schema.json',
    namespaces: 'a',
  },
  'a pattern alone': { rules: [{ pattern: 'job-[0-9]+', keepLast: 3, keepLastBy: 'metadata.labels.app' }] },
  'all pods': {
    rules: [
      { all: true, kinds: 'pods', when: 'true', abandoned: 'true', deleteAbandoned: true, reason: 'stuck' },
    ],
  },
  'the keys that name kinds': rule({ allowNamedBy: 'Widget', requires: 'Widget', allowManaged: true }),
  'a second above both': rule({ minAge: '30m1s', deadline: '30m', maxRuntime: '1800s' }),
  'a millisecond above': rule({ minAge: '6m 1ms', deadline: '0.1h' }),
  'above, though before it in the alphabet': rule({ minAge: '10h', deadline: '9h' }),
  'above at a million': rule({ minAge: '1000000s', deadline: '999999s' }),
  'spelled out, with spaces and a leading zero': rule({ minAge: ' 09 Hours ', deadline: '8 hrs 59 MINS' }),
  'just below the default minAge': rule({ deadline: '59m59s' }),
  'the longest duration': rule({ minAge: '36500d' }),
  "just above a preset's maxRuntime": preset('sourcegraph', { minAge: '1801s' }),
  "a preset's limits lowered too": preset('sourcegraph', { minAge: '5m', deadline: '1m', maxRuntime: '2m' }),
  "minAge raised in each of a preset's rules": preset('sematic', { minAge: '3h', deadline: '2h' }),
  'a negation beside a label': selecting('!a,b in (c,notin)'),
  'a negation beside a prefix': rule({ selector: 'a!=b' }),
  'single entries for lists': rule({ kinds: 'CM', allowOwners: 'CronJob', show: 'metadata.name' }),
  'another kind with when': rule({ kinds: ['pods'], when: 'true' }),
  'one of two namespaces excluded': { ...rule({}), namespaces: ['a', 'b'], excludeNamespaces: ['a'] },
};

describe('the chart and `sweeper validate`', () => {
  const both = (values) =>
    Promise.all([
      helm.template(values),
      sweeper(['validate', '--config', cluster.file({ version: 1, ...values })]),
    ]);

  test.each(Object.entries(REFUSED))('both refuse %s', async (_, [values, word]) => {
    expect(await both(values)).toMatchObject([
      { code: 1, stderr: expect.stringContaining(word) },
      { code: 2, stderr: expect.stringContaining(word) },
    ]);
  });

  test.each(Object.entries(ACCEPTED))('both accept %s', async (_, values) => {
    expect(await both(values)).toMatchObject([
      { code: 0, stderr: '' },
      { code: 0, stderr: '' },
    ]);
  });
});

const granting = (keys) => ({
  rbac: { extraRules: [{ apiGroups: ['example.com'], resources: ['widgets'], verbs: ['list'], ...keys }] },
});
const widgets = (keys = {}) => rule({ kinds: 'widgets.example.com', when: 'true', ...keys });

test.each<[object, string]>([
  [{ dryrun: true }, 'dryrun'],
  [{ dryRun: 'false' }, 'dryRun'],
  [{ dryRun: null }, 'dryRun'],
  [{ maxDeletes: -1 }, 'maxDeletes'],
  [{ namespaces: [''] }, 'namespaces'],
  [{ excludeNamespaces: ['ci'] }, 'every namespace to sweep is excluded'],
  [{ activeDeadlineSeconds: 60 }, 'activeDeadlineSeconds'],
  [{ image: { tags: '1' } }, 'tags'],
  [{ image: { digest: 'sha256:abc' } }, 'digest'],
  [{ image: { repository: 'sweeper:1' } }, 'move that to image.tag'],
  [{ serviceAccount: { create: false } }, 'serviceAccount.name: is needed'],
  [{ enabled: false }, 'set suspend'],
  [{ webhook: { url: 'https://example.com' } }, 'webhook'],
  [{ pushgateway: { url: 'pushgateway:9091' } }, 'pushgateway'],
  [{ pushgateway: { url: 'http://pushgateway/metrics/job/mine' } }, 'names a group'],
  [{ prometheusRule: { enabled: true } }, 'set pushgateway.url'],
  [{ prometheusRule: { successWithin: 7200 } }, 'successWithin'],
  [{ prometheusRule: { successWithin: '0h' } }, 'must be greater than zero'],
  [{ extraArgs: ['--min-age', '1s'] }, '--min-age is set by the chart: use the value rules'],
  [{ extraArgs: ['-vA'] }, 'use the value allNamespaces'],
  [{ extraArgs: ['--timeout=1h'] }, 'use the value activeDeadlineSeconds'],
  [{ extraEnv: [{ name: 'SWEEPER_WEBHOOK', value: 'x' }] }, 'use the value webhook.secretName'],
  [{ extraArgs: ['--grace=1d'] }, 'use the value rules'],
  [{ extraArgs: ['--read-only'] }, 'use the value dryRun'],
  [{ extraArgs: ['--namespace-selector', 'a=b'] }, 'use the value namespaceSelector'],
  [{ extraArgs: ['--backup=/tmp'] }, 'use the value backup.existingClaim'],
  [{ extraEnv: [{ name: 'SWEEPER_BACKUP_KEY', value: 'x' }] }, 'use the value backup.key'],
  [{ backup: { existingClaim: 'backups' } }, 'backup.key: is needed'],
  [{ backup: { key: BACKUP_KEY } }, 'backup.existingClaim: is needed'],
  [{ backup: { existingClaim: 'backups', key: 'age1short' } }, 'is not an age public key'],
  [{ backup: { keep: '0d' } }, 'must be greater than zero'],
  [{ rbac: { searchKinds: ['*.example.com'] } }, 'searchKinds'],
  [{ rbac: { searchKinds: ['secrets'] } }, 'searchKinds'],
  [{ ...widgets({ grace: '1d' }), ...granting({ verbs: ['list', 'delete'] }) }, 'grants patch on it'],
  [granting({ verbs: ['watch'] }), 'verbs'],
  [granting({ verbs: ['*'] }), 'verbs'],
  [granting({ resources: ['*'] }), 'resources'],
  [granting({ apiGroups: ['*'] }), 'apiGroups'],
  [widgets(), 'kind widgets.example.com: add a rule that grants delete, list on it'],
  [{ ...widgets(), ...granting({}) }, 'add a rule that grants delete on it'],
  [{ ...widgets({ action: 'report' }), ...granting({ resources: ['widgetsets'] }) }, 'grants list on it'],
  [{ ...widgets({ action: 'report' }), ...granting({ apiGroups: ['example.org'] }) }, 'grants list on it'],
  [rule({ allowOwners: 'WidgetSet' }), 'kind WidgetSet: add a rule that grants get on it'],
])('the chart refuses %j', async (values, word) => {
  expect(await helm.template(values)).toMatchObject({ code: 1, stderr: expect.stringContaining(word) });
});

test('every problem is named at once, and once', async () => {
  const rules = [
    { preset: 'sourcegraph', minAge: '30m' },
    { preset: 'sematic', neverStarted: '0h' },
  ];
  const { stderr } = await helm.template({ rules, extraArgs: ['--webhook=https://example.com/credential'] });
  expect(stderr.match(/^- .*/gm)).toEqual([
    '- rules[0].minAge: 30m must be greater than maxRuntime (30m) of the preset sourcegraph, or running work looks dead: raise it',
    '- rules[1].neverStarted: "0h" must be greater than zero: write a duration such as 90s',
    '- extraArgs: --webhook is set by the chart: use the value webhook.secretName',
  ]);
});

const identityFile = readFileSync(FIXTURE_IDENTITY, 'utf8');
const [privateKey] = /AGE-SECRET-KEY-\w+/.exec(identityFile);

test.each([
  ['alone', privateKey],
  ['in its file', identityFile],
])('a private key %s is refused as backup.key, and not printed', async (_, key) => {
  const { code, stdout, stderr } = await helm.template({ backup: { existingClaim: 'backups', key } });
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining('is a private key') });
  expect(stdout + stderr).not.toContain(privateKey.slice(-20));
});
