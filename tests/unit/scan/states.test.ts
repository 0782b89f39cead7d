import { expect, test } from '@jest/globals';
import { headlineOf } from '../../../src/scan/summary';
import { Problems } from '../../../src/util/problems';
import { volume } from '../../harness/messy';
import { ago, claim, configMap, job, object, pod, secret, times, workload } from '../../harness/objects';
import { scanOf } from './scan';

const [done, busy, cron] = [
  job('a', { completed: '2h' }),
  job('a', { status: { active: 1 } }),
  workload('CronJob', 'c'),
];
const token = secret('token');
const waiting = (reason, rest = {}) => ({ containerStatuses: [{ state: { waiting: { reason } } }], ...rest });
const unreadyFor = (age) => ({
  conditions: [{ type: 'Ready', status: 'False', lastTransitionTime: ago(age) }],
});
const hook = { completed: '2h', annotations: { 'helm.sh/hook': 'pre-upgrade' } };
const record = (version, status, age = '3h') =>
  secret(`sh.helm.release.v1.a.v${version}`, {
    age,
    type: 'helm.sh/release.v1',
    labels: { owner: 'helm', status },
  });
const ofCertificate = (name) =>
  secret(`${name}-tls`, { annotations: { 'cert-manager.io/certificate-name': name } });
const held = claim('c', { deleting: '2h', finalizers: ['kubernetes.io/pvc-protection'] });
const persistentVolume = (name, phase, namespace = 'ci') =>
  object('PersistentVolume', name, {
    spec: { capacity: { storage: '2Gi' }, claimRef: { namespace } },
    status: { phase },
  });
const home = (name, labels = {}) => volume(name, '1Gi', { labels: { app: 'hub', user: name, ...labels } });
const pending = (options = {}) => pod('p', { phase: 'Pending', ...options });

test.each([
  [
    'a finished Job is dead, and its pod counts with it',
    [done, pod('p', { owner: done, ended: '2h' })],
    ['a dead'],
  ],
  ['a Job that has just finished is live', [job('a', { completed: '5m' })], []],
  ['the failed pod of a running Job is live', [busy, pod('p', { owner: busy, phase: 'Failed' })], []],
  [
    "a CronJob's finished Job is dead and owned",
    [cron, job('a', { completed: '2h', owner: cron })],
    ['a dead true'],
  ],
  ['a finished pod is dead', [pod('p', { ended: '2h' })], ['p dead']],
  ['a protected pod is live', [pod('p', { ended: '2h', labels: { 'sweeper/keep': 'true' } })], []],
  ['a Secret that nothing uses is unused', [token], ['token unused']],
  ['a Secret that a pod mounts is live', [token, pod('p', { uses: token })], []],
  ['a ConfigMap that a pod names is live', [configMap('mine'), pod('p', { annotations: { a: 'mine' } })], []],
  [
    'a bound claim holds data, and an unbound one is unused',
    [volume('v', '1Gi'), claim('w')],
    ['v holds-data', 'w unused'],
  ],
  [
    'a long deletion is stuck',
    [secret('s', { deleting: '2h', finalizers: ['a/b'] })],
    ['s stuck terminating, held by a/b'],
  ],
  ['a short deletion is not stuck', [secret('s', { deleting: '5m', finalizers: ['a/b'] })], []],
  ['an old Pending pod is stuck', [pending()], ['p stuck Pending']],
  ['a new Pending pod is live', [pending({ age: '5m' })], []],
  ['a gated pod is live', [pending({ spec: { schedulingGates: [{}] } })], []],
  [
    'a pod whose init container runs is live',
    [pending({ status: { initContainerStatuses: [{ state: { running: {} } }] } })],
    [],
  ],
  [
    'a pod without its image is stuck',
    [pending({ status: waiting('ErrImagePull') })],
    ['p stuck ErrImagePull'],
  ],
  [
    'a long crash loop is stuck',
    [pod('p', { status: waiting('CrashLoopBackOff', unreadyFor('2h')) })],
    ['p stuck CrashLoopBackOff'],
  ],
  ['a short crash loop is live', [pod('p', { status: waiting('CrashLoopBackOff', unreadyFor('5m')) })], []],
  [
    'a finished pod whose Job is not in the file is dead and owned',
    [pod('p', { owner: done, ended: '2h' })],
    ['p dead true'],
  ],
  ['a finished hook is protected', [job('a', hook)], [expect.stringMatching(/^a protected .*allowManaged/)]],
  ['a hook that a team keeps is live', [job('a', { ...hook, labels: { 'sweeper/keep': 'true' } })], []],
  ['a hook that has just finished is live', [job('a', { ...hook, completed: '1m' })], []],
  [
    'another finished Job of a tool is protected, with other advice',
    [job('a', { completed: '2h', labels: { 'kustomize.toolkit.fluxcd.io/name': 'a' } })],
    [expect.stringMatching(/^a protected .*remove it in that tool/)],
  ],
  [
    'an unused ConfigMap of a tool is live',
    [configMap('a', { annotations: { 'meta.helm.sh/release-name': 'a' } })],
    [],
  ],
  [
    "Helm's old records are protected",
    [record(1, 'superseded'), record(2, 'deployed'), record(3, 'superseded', '1m')],
    [expect.stringMatching(/^sh.helm.release.v1.a.v1 protected .*--history-max/)],
  ],
  [
    'a Secret is protected if its Certificate is gone and nothing uses it',
    [
      ...['gone', 'here', 'used'].map(ofCertificate),
      object('Certificate', 'here'),
      pod('p', { uses: ofCertificate('used') }),
    ],
    [expect.stringMatching(/^gone-tls protected .*cert-manager/)],
  ],
  [
    'a Job that is suspended for long is stuck',
    [job('a', { age: '31d', spec: { suspend: true } })],
    ['a stuck suspended for over 30 days'],
  ],
  [
    'so is one at parallelism 0',
    [job('a', { age: '31d', spec: { parallelism: 0 } })],
    ['a stuck at parallelism 0 for over 30 days'],
  ],
  [
    'one that was suspended lately is live',
    [job('a', { age: '90d', written: '29d', spec: { suspend: true } })],
    [],
  ],
  [
    'one that another controller runs is live',
    [job('a', { age: '90d', spec: { managedBy: 'example.com/queue' } })],
    [],
  ],
  [
    'a terminating claim names the pod that holds it',
    [held, pod('p', { uses: held })],
    ['c stuck terminating, held by kubernetes.io/pvc-protection for Pod/p'],
  ],
  [
    'a Released volume is shown, also if its namespace is gone, unless that is excluded',
    [
      persistentVolume('a', 'Bound'),
      persistentVolume('b', 'Released', 'gone'),
      persistentVolume('c', 'Released', 'excluded'),
    ],
    [expect.stringMatching(/^b released Released/)],
  ],
  [
    'claims with the same label keys and first word are one family',
    [
      home('claim-ann'),
      home('claim-bo'),
      home('claim-cy', { other: 'key' }),
      home('data-ann'),
      volume('claim-di', '1Gi'),
    ],
    ['claim-* holds-data', 'claim-cy holds-data', 'claim-di holds-data', 'data-ann holds-data'],
  ],
  ['what a preset deletes is in no family', [secret('sg-executor-job-batches-1-secrets')], []],
  [
    'a pod that a preset still keeps is live',
    [pod('p', { ended: '2h', labels: { 'spark-role': 'driver' } })],
    [],
  ],
])('%s', async (_, objects, expected) => {
  const { families } = await scanOf(objects);
  expect(
    families.map((each) => [each.pattern, each.state, each.owned, each.reason].filter(Boolean).join(' ')),
  ).toEqual(expected);
});

test('--min-age raises the age of a preset, and never lowers it', async () => {
  const objects = ['30m', '3h', '3d'].map((age, index) => secret(`sg-executor-job-a-${index}`, { age }));
  expect((await scanOf(objects, { minAge: 60 })).presets).toMatchObject([{ delete: 2 }]);
  expect((await scanOf(objects, { minAge: 86_400 })).presets).toMatchObject([{ delete: 1 }]);
});

test('the totals count each state apart, and a Released volume apart from the bound claims', async () => {
  const gpu = { containers: [{ name: 'main', resources: { limits: { 'nvidia.com/gpu': 2 } } }] };
  const found = await scanOf([
    ...[done, pod('of-a', { owner: done, ended: '2h' }), secret('sg-executor-job-a-1')],
    ...times(2, (index) => pod(`train-${index}`, { phase: 'Pending', spec: gpu })),
    pod('trains', { spec: gpu }),
    ...[token, volume('v', '1Gi'), persistentVolume('pv', 'Released'), job('hook', hook)],
  ]);
  expect(found.totals).toMatchObject({ leftOver: 9, storageBytes: 2 ** 30, releasedBytes: 2 ** 31, gpus: 4 });
  expect(headlineOf(found)).toBe(
    '3 dead, 2 stuck, 1 unused, 1 holds-data, 1 released, 1 protected among 10 objects',
  );
});

test('the headline says that nothing is left over only if all was read, and nothing is marked', async () => {
  const found = await scanOf([pod('p')]);
  const marked = await scanOf([pod('p', { annotations: { 'sweeper/marked': ago('1h') } })]);
  const partial = { ...found, isPartial: true };
  expect([found, { ...found, hasFailed: true }, partial, marked].map(headlineOf)).toEqual([
    'Nothing is left over among 1 object (minimum age 1h)',
    'A read failed. 0 dead among 1 object that could be read',
    '0 dead among 1 object that could be read',
    '0 dead among 1 object',
  ]);
});

test('--group-by adds up by a label of the namespaces', async () => {
  const teams = { a: 'red', b: 'red', c: 'blue', d: undefined };
  const objects = [
    ...Object.entries(teams).map(([name, team]) => object('Namespace', name, { labels: { team } })),
    ...[...'abcde'].map((namespace) => volume(namespace, '1Gi', { namespace })),
  ];
  const problems = new Problems();
  const { groups } = await scanOf(objects, { groupBy: 'team', problems });
  expect(
    groups.totals.map(({ name, leftOver, storageBytes }) => [name, leftOver, storageBytes / 2 ** 30]),
  ).toEqual([
    ['red', 2, 2],
    ['(none)', 1, 1],
    ['(unknown)', 1, 1],
    ['blue', 1, 1],
  ]);
  expect([...problems.notices].at(-1)).toContain('the labels of e are not known');
});
