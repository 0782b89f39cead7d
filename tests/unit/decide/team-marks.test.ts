import { describe, expect, test } from '@jest/globals';
import { marksOf } from '../../../src/read/marks';
import { ago, configMap, job, NOW, object, secret } from '../../harness/objects';
import { outcomeOf, sweep } from './sweep';

const [PROTECTED, YOUNG, GOES] = ['keep: protected', 'keep: too-young', 'delete: orphaned'];
const [KEEP, UNTIL, TTL] = ['sweeper/keep', 'sweeper/keep-until', 'sweeper/ttl'];
const SYNC = 'argocd.argoproj.io/sync-options';
const [HOUR, DAY] = [3600, 86_400];
const read = (key, value) => marksOf({ name: 'a', uid: 'a', annotations: { [key]: value } });
const gone = object('Widget', 'gone');

describe.each(['labels', 'annotations'])("a tool's mark in %s", (field) => {
  test.each<any>([
    ...['Delete=false', 'Prune=false, Delete=false'].map((value) => [
      SYNC,
      value,
      PROTECTED,
      PROTECTED,
      PROTECTED,
    ]),
    ['helm.sh/resource-policy', 'keep', PROTECTED, PROTECTED, PROTECTED],
    ...[
      'cert-manager.io/certificate-name',
      'argocd.argoproj.io/secret-type',
      'grafana_dashboard',
      'grafana_datasource',
      'velero.io/plugin-config',
      'workflows.argoproj.io/configmap-type',
    ].map((key) => [key, '', PROTECTED, PROTECTED, GOES]),
    ...[
      'meta.helm.sh/release-name',
      'helm.sh/hook',
      'argocd.argoproj.io/tracking-id',
      'argocd.argoproj.io/instance',
      'argocd.argoproj.io/hook',
      'kustomize.toolkit.fluxcd.io/name',
    ].map((key) => [key, 'a', PROTECTED, GOES, GOES]),
    [SYNC, 'Replace=true,Prune=false', PROTECTED, GOES, GOES],
    [SYNC, 'Replace=true', GOES, GOES, GOES],
  ])('%s: %j gives "%s", with allowManaged "%s", with an owner "%s"', async (key, value, ...outcomes) => {
    const marked = (owner?) => [secret('ci-1', { [field]: { [key]: value }, owner })];
    expect([
      await outcomeOf('ci-1', marked()),
      await outcomeOf('ci-1', marked(), { allowManaged: true }),
      await outcomeOf('ci-1', marked(gone)),
    ]).toEqual(outcomes);
  });
});

test('the reason for a managed object names the mark and allowManaged', async () => {
  const { decisions } = await sweep({ objects: [secret('ci-1', { annotations: { 'helm.sh/hook': 'a' } })] });
  expect(decisions[0].reasons[0].message).toMatch(/helm\.sh\/hook.*allowManaged/);
});

test('allowManaged in a rule that does not decide changes nothing', async () => {
  const rules = [{ prefix: 'ci-', when: 'false', allowManaged: true }, { prefix: 'ci-' }];
  const objects = [secret('ci-1', { annotations: { 'helm.sh/hook': 'a' } })];
  expect(await outcomeOf('ci-1', objects, {}, { rules })).toBe(PROTECTED);
});

test.each([
  secret('bootstrap-token-abcdef', { type: 'bootstrap.kubernetes.io/token' }),
  ...['sh.helm.release.v1.shop.v3', 'kube-root-ca.crt', 'openshift-service-ca.crt', 'istio-ca-root-cert'].map(
    (name) => configMap(name),
  ),
])('no rule selects $metadata.name', async (reserved) => {
  const rule = { prefix: reserved.metadata.name, kinds: ['secrets', 'cm'], allowManaged: true };
  expect((await sweep({ objects: [reserved], rule })).decisions).toEqual([]);
});

const PLACES = {
  'the object': (marks) => [secret('ci-1', marks)],
  'its Namespace': (marks) => [secret('ci-1'), object('Namespace', 'ci', marks)],
  'an allowed custom owner': (marks) => [
    secret('ci-1', { owner: object('Widget', 'w') }),
    object('Widget', 'w', marks),
  ],
  'an allowed owner that is listed': (marks) => [
    secret('ci-1', { owner: object('CronJob', 'c') }),
    object('CronJob', 'c', marks),
  ],
};

describe.each(Object.keys(PLACES))("a team's mark on %s", (place) => {
  const rule = { allowOwners: ['Widget', 'CronJob'], allowManaged: true };

  test.each<any>([
    [KEEP, 'true', PROTECTED],
    [KEEP, 'false', GOES],
    [UNTIL, ago('-1h'), PROTECTED, HOUR],
    [UNTIL, ago('0s'), PROTECTED, 0],
    [UNTIL, ago('1s'), GOES],
    [UNTIL, 'next week', PROTECTED],
    [TTL, '4h', YOUNG, HOUR],
    [TTL, '2h', GOES],
    [TTL, '7', PROTECTED],
  ])('%s: %s gives "%s" (%#)', async (key, value, outcome, dueIn = undefined) => {
    for (const field of ['labels', 'annotations']) {
      const objects = PLACES[place]({ [field]: { [key]: value } });
      expect(await outcomeOf('ci-1', objects, rule)).toBe(outcome);
      expect((await sweep({ objects, rule })).decisions[0].due?.in).toBe(dueIn);
    }
  });

  test('that cannot be read is a notice that names it, and no error', async () => {
    const { decisions } = await sweep({ objects: PLACES[place]({ labels: { [TTL]: 'soon' } }), rule });
    expect(decisions[0].problems).toEqual([
      { level: 'notice', message: expect.stringContaining('sweeper/ttl: "soon"') },
    ]);
  });
});

const ttl = (value) => ({ labels: { [TTL]: value } });
const until = (age) => ({ annotations: { [UNTIL]: ago(age) } });
const namespace = (marks) => object('Namespace', 'ci', marks);

test.each<any>([
  ['a ttl never shortens minAge', YOUNG, [secret('ci-1', { age: '30m', ...ttl('1m') })]],
  ['the longer ttl of the Namespace counts', YOUNG, [secret('ci-1', ttl('2h')), namespace(ttl('1d'))]],
  ['the longer ttl of the object counts', YOUNG, [secret('ci-1', ttl('1d')), namespace(ttl('2h'))]],
  [
    'the longer ttl of a label and an annotation counts',
    YOUNG,
    [secret('ci-1', { ...ttl('1d'), annotations: { [TTL]: '2h' } })],
  ],
  ['the later keep-until counts', PROTECTED, [secret('ci-1', until('1d')), namespace(until('-1d'))]],
  [
    'keep: false does not undo the keep of the Namespace',
    PROTECTED,
    [secret('ci-1', { labels: { [KEEP]: 'false' } }), namespace({ labels: { [KEEP]: '' } })],
  ],
  [
    "tools' marks on a Namespace keep nothing",
    GOES,
    [secret('ci-1'), namespace({ annotations: { [SYNC]: 'Delete=false', 'helm.sh/hook': 'a' } })],
  ],
])('%s', async (_, outcome, objects) => {
  expect(await outcomeOf('ci-1', objects)).toBe(outcome);
});

test.each([
  ['forbidden', GOES],
  ['unreadable', 'keep: owner-unknown'],
])('an allowed owner that is %s gives "%s"', async (how, outcome) => {
  const objects = [secret('ci-1', { owner: gone })];
  expect(await outcomeOf('ci-1', objects, { allowOwners: ['Widget'] }, { [how]: [gone] })).toBe(outcome);
});

const work = (options = {}) => job('ci-1', { age: '9d', completed: '9d', ...options });
const owned = (options = {}, name = 'owned') => secret(name, { owner: work(), ...options });

test.each<any>([
  ['has a future keep-until', 'keep: owns-kept', [work(), owned(until('-1d'))]],
  ['has a past keep-until', 'delete: finished', [work(), owned(until('1d'))]],
  ['is within its ttl', 'keep: owns-kept', [work(), owned(ttl('1d'))]],
  ['is past its ttl', 'delete: finished', [work(), owned(ttl('2h'))]],
  ['has a ttl that cannot be read', 'keep: owns-kept', [work(), owned(ttl('soon'))]],
  ['is within the ttl of the Namespace', 'keep: owns-kept', [work(), owned(), namespace(ttl('1d'))]],
  [
    'is within the ttl of that Job, an allowed owner',
    'keep: owns-kept',
    [work(ttl('1d')), owned({}, 'ci-owned')],
    { allowOwners: ['Job'] },
  ],
  ['has Delete=false', 'keep: owns-kept', [work(), owned({ annotations: { [SYNC]: 'Delete=false' } })]],
])('a Job whose Secret %s: %s', async (_, outcome, objects, rule = {}) => {
  expect(await outcomeOf('ci-1', objects, rule)).toBe(outcome);
});

describe('values as people type them', () => {
  test.each([
    ['2027-01-31', '2027-01-31T23:59:59Z'],
    [' 2028-02-29\n', '2028-02-29T23:59:59Z'],
    ['2027-01-31T12:00:00Z', '2027-01-31T12:00:00Z'],
    ['2027-01-31t12:00:00z', '2027-01-31T12:00:00Z'],
    ['2027-01-31 12:00:00+05:30', '2027-01-31T06:30:00Z'],
    ['2027-01-31T12:00:00-08:00', '2027-01-31T20:00:00Z'],
    ['2027-01-31T12:00:00.25Z', '2027-01-31T12:00:01Z'],
  ])('keep-until %j ends at %s', (value, time) => {
    expect(read(UNTIL, value)).toEqual({ keepUntil: Date.parse(time) / 1000 });
  });

  test.each([
    ...[
      '',
      '2027',
      '2027-01',
      '20270131',
      '2027-1-31',
      '27-01-31',
      '0027-01-31',
      '2027-31-01',
      '2027-02-29',
      '2027-04-31',
    ],
    ...[
      '01/02/2027',
      '31.01.2027',
      'Jan 31 2027',
      'release 12',
      String(NOW),
      '7d',
      'true',
      '"2027-01-31"',
      '２０２７-01-31',
    ],
    ...[
      '2027-01-31T12:00:00',
      '2027-01-31T12:00Z',
      '2027-01-31T25:00:00Z',
      '2027-01-31T12:61:00Z',
      '2027-01-31T12:00:00+01:99',
    ],
    ...['2027-01-31 12:00:00 PST', '2020-01-31 or later', '2020-01-31,2027-01-31'],
  ])('keep-until %j cannot be read', (value) => {
    expect(read(UNTIL, value)).toEqual({ unreadable: expect.stringContaining(UNTIL) });
  });

  test.each<any>([
    ...['7d', '7D', '7 days', ' 7d\n', '1w', '1 Week', '168h', '6d24h', '6d 23h 60m'].map((value) => [
      value,
      7 * DAY,
    ]),
    ['1.5d', 36 * HOUR],
    ['90m', 1.5 * HOUR],
  ])('ttl %j is %d seconds', (value, seconds) => {
    expect(read(TTL, value)).toEqual({ ttl: seconds });
  });

  test.each([
    '',
    '7',
    '0',
    '0s',
    '-7d',
    '6M',
    '6mo',
    '6 months',
    '1y',
    '1,5d',
    '1 000h',
    '1e3d',
    '7-14d',
    '1d12',
    'P7D',
    '12:00',
    'never',
    '99999d',
    '2027-01-31',
  ])('ttl %j cannot be read', (value) => {
    expect(read(TTL, value)).toEqual({ unreadable: expect.stringContaining(TTL) });
  });
});
