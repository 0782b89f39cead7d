import { describe, expect, test } from '@jest/globals';
import { guessKind } from '../../../src/kube/kinds';
import { claim, configMap, job, object, pod, secret, workload } from '../../harness/objects';
import { expectDecisions, outcomeOf, sweep } from './sweep';

const [KEPT, GOES] = ['keep: named-by', 'delete: orphaned'];
const NAME = 'ci-key';
const key = secret(NAME);
const done = (name, options = {}) => job(name, { completed: '2h', ...options });
const widget = (options = {}, name = 'w') => object('Widget', name, { spec: { ref: NAME }, ...options });
const annotations = { 'example.com/auth': NAME };
const template = (container) => ({ spec: { containers: [{ name: 'main', ...container }] } });
const messageOf = async (objects) => (await sweep({ objects })).decisions[0].reasons[0].message;

describe('a word in a string', () => {
  test.each([
    ...[
      'ci-key',
      'ci/ci-key',
      '--secret=ci-key',
      'a,ci-key,b',
      'vault://ci-key?x',
      'KEY_ci-key',
      'ci-key:tls',
    ],
    ...['ci-key.ci.svc', 'www.ci-key', 'Use ci-key.', '{"name":"ci-key"}', NAME.padEnd(1024)],
  ])('keeps the Secret: %.30s', async (ref) => {
    expect(await outcomeOf(NAME, [key, widget({ spec: { ref } })])).toBe(KEPT);
  });

  test.each([
    'ci-key-2',
    'my-ci-key',
    'ci-keys',
    'ci-ke',
    'CI-KEY',
    'a\nci-key',
    'a\rci-key',
    NAME.padEnd(1025),
  ])('does not keep the Secret: %j', async (ref) => {
    expect(await outcomeOf(NAME, [key, widget({ spec: { ref } })])).toBe(GOES);
  });

  test.each([
    ['a name with dots is found whole', 'ci-a.example.com', [], 'tls=ci-a.example.com'],
    ['a short name is found when a longer one was read first', 'ci-a', [secret('ci-much-longer')], 'ci-a'],
    ['a long name is found when a shorter one was read first', 'ci-much-longer', [key], 'ci-much-longer'],
  ])('%s', async (_, name, others, ref) => {
    expect(await outcomeOf(name, [...others, secret(name), widget({ spec: { ref } })])).toBe(KEPT);
  });
});

test.each<any>([
  ['spec.a[1].b', widget({ spec: { a: [1, { b: `${NAME} hunter2` }], c: null } })],
  ['data.ref', widget({ spec: {}, data: { ref: NAME } })],
  ["spec.secrets['ci-key']", widget({ spec: { secrets: { [NAME]: {} } } })],
  ['metadata.name', widget({ spec: {} }, NAME)],
  ['spec.ref', object('Gateway', 'shop', { spec: { ref: NAME } })],
  ['spec.ref', object('Cactus', 'global', { spec: { ref: NAME } })],
  ['parameters.user', object('StorageClass', 'fast', { parameters: { user: NAME } })],
  [
    'spec.csi.nodeStageSecretRef.name',
    object('PersistentVolume', 'pv', { spec: { csi: { nodeStageSecretRef: { name: NAME } } } }),
  ],
  ...[
    'Widget',
    'Pod',
    'Job',
    'Deployment',
    'StatefulSet',
    'DaemonSet',
    'CronJob',
    'ServiceAccount',
    'Ingress',
  ].map((kind) => ["metadata.annotations['example.com/auth']", object(kind, 'user', { annotations })]),
  ['spec.containers[0].command[1]', pod('p', template({ command: ['get', NAME] }))],
  ['spec.containers[0].args[0]', pod('p', template({ args: [`--from=${NAME}`] }))],
  [
    'spec.containers[0].env[1].value',
    pod('p', template({ env: [{ name: 'A' }, { name: 'B', value: NAME }] })),
  ],
  ['spec.initContainers[0].args[0]', pod('p', { spec: { initContainers: [{ args: [NAME] }] } })],
  ['spec.ephemeralContainers[0].args[0]', pod('p', { spec: { ephemeralContainers: [{ args: [NAME] }] } })],
  [
    'spec.template.spec.containers[0].args[0]',
    done('stays', { spec: { template: template({ args: [NAME] }) } }),
  ],
  [
    'spec.template.metadata.annotations.a',
    workload('Deployment', 'd', { spec: { template: { metadata: { annotations: { a: NAME } } } } }),
  ],
  [
    'spec.jobTemplate.spec.template.spec.containers[0].args[0]',
    workload('CronJob', 'c', { spec: { jobTemplate: { spec: { template: template({ args: [NAME] }) } } } }),
  ],
  [
    'data.spec.template.spec.containers[0].args[0]',
    object('ControllerRevision', 'r', { data: { spec: { template: template({ args: [NAME] }) } } }),
  ],
])('named-by gives the path %s, and not the value (%#)', async (path, user) => {
  expect(await messageOf([key, user])).toBe(`${user.kind}/${user.metadata.name} names it at ${path}`);
});

const record = (apiVersion, kind) => object(kind, 'r', { apiVersion, spec: { ref: NAME } });

test.each<any>([
  ['a status', widget({ spec: {}, status: { ref: NAME } })],
  ['a label', widget({ spec: {}, labels: { ref: NAME } })],
  ['an owner reference', widget({ spec: {}, owner: object('Widget', NAME) })],
  [
    'the last applied configuration',
    widget({ spec: {}, annotations: { 'kubectl.kubernetes.io/last-applied-configuration': NAME } }),
  ],
  [
    'the claimRef of a PersistentVolume',
    object('PersistentVolume', 'pv', { spec: { claimRef: { name: NAME } } }),
  ],
  ['the name of a PersistentVolume', object('PersistentVolume', NAME)],
  ['the name of a StorageClass', object('StorageClass', NAME)],
  ['the name of a pod', pod(NAME)],
  ['an image', pod('p', template({ image: NAME }))],
  ['the key of an annotation of a pod', pod('p', { annotations: { [NAME]: 'a' } })],
  ['a finished pod', pod('p', { ended: '2h', annotations })],
  ['another Secret', secret('other', { annotations })],
  ['a ConfigMap', configMap('other', { annotations, data: annotations })],
  ['a Role', object('Role', 'r', { rules: [{ resourceNames: [NAME] }] })],
  ['a custom resource in another namespace', widget({ namespace: 'shop' })],
  [
    'a custom resource that names a similar namespace',
    widget({ namespace: 'shop', spec: { ref: `ci-2/${NAME}` } }),
  ],
  ['a custom resource that the Secret owns', widget({ owner: key })],
  ...[
    ['wgpolicyk8s.io/v1alpha2', 'PolicyReport'],
    ['openreports.io/v1alpha1', 'Report'],
    ['reports.kyverno.io/v1', 'EphemeralReport'],
    ['aquasecurity.github.io/v1alpha1', 'ExposedSecretReport'],
    ['cilium.io/v2', 'CiliumEndpoint'],
    ['cilium.io/v2', 'CiliumIdentity'],
    ['velero.io/v2alpha1', 'DataUpload'],
    ['velero.io/v1', 'PodVolumeBackup'],
    ['metrics.k8s.io/v1beta1', 'PodMetrics'],
  ].map(([apiVersion, kind]) => [`a ${kind}`, record(apiVersion, kind)]),
])('a name in %s keeps nothing', async (_, user) => {
  expect(await outcomeOf(NAME, [key, user])).toBe(GOES);
});

const [work, busy] = [done('ci-1'), job('ci-1')];
const orphaning = done('ci-1', { finalizers: ['orphan'] });
const WIDGETS = { kinds: ['secrets', 'widgets'], when: 'true' };
const middle = object('Widget', 'middle', { owner: work });

test.each<any>([
  ['another kind of Velero', KEPT, [record('velero.io/v1', 'BackupStorageLocation')]],
  ['another kind of Cilium', KEPT, [record('cilium.io/v2', 'CiliumNetworkPolicy')]],
  ['a new custom resource, which is no sign of life', KEPT, [widget({ age: '1s' })]],
  ['a pod under references: jobs', KEPT, [pod('p', { annotations })], { references: 'jobs' }],
  ['a pod that also mounts it', 'keep: in-use', [pod('p', { annotations, uses: key })]],
  [
    'one pod, while another mounts it',
    'keep: in-use, named-by',
    [pod('a', { annotations }), pod('b', { uses: key })],
  ],
  ['a Job that this run deletes', GOES, [done('ci-1', { annotations })]],
  ['a Job that this run only reports', KEPT, [done('ci-1', { annotations })], { action: 'report' }],
  ['a custom resource that this run deletes', GOES, [widget({}, 'ci-w')], WIDGETS],
  ['a selected custom resource that stays', KEPT, [widget({ age: '1m' }, 'ci-w')], WIDGETS],
  ['what a deleted Job takes along', GOES, [work, widget({ owner: work })]],
  ['what a deleted Job takes along in two steps', GOES, [work, middle, widget({ owner: middle })]],
  ['what a remaining Job owns', KEPT, [busy, widget({ owner: busy })]],
  ['what a deleted Job orphans', KEPT, [orphaning, widget({ owner: orphaning })]],
  [
    'what has a second owner that stays',
    KEPT,
    [work, done('stays'), widget({ owner: [work, done('stays')] })],
  ],
  ['what has a second owner that was not read', KEPT, [work, widget({ owner: [work, object('Role', 'r')] })]],
  [
    'two custom resources that own each other',
    KEPT,
    [widget({ owner: widget({}, 'b') }), widget({ owner: widget() }, 'b')],
  ],
  ['a kind in allowNamedBy', GOES, [widget()], { allowNamedBy: ['widgets.example.com'] }],
  ['a built-in kind in allowNamedBy', GOES, [pod('p', { annotations })], { allowNamedBy: ['pods'] }],
  [
    'a kind that is not in allowNamedBy',
    KEPT,
    [widget()],
    { allowNamedBy: ['Gateway', 'widgets.example.org'] },
  ],
])('a Secret that is named by %s: %s', async (_, outcome, others, rule = {}) => {
  expect(await outcomeOf(NAME, [key, ...others], rule)).toBe(outcome);
});

test.each([{ name: NAME, namespace: 'ci' }, `ci/${NAME}`, `${NAME}.ci.svc`])(
  'a custom resource counts in a namespace that is one of its words: %j',
  async (ref) => {
    expect(await messageOf([key, widget({ namespace: 'shop', spec: { ref } })])).toMatch(
      /^Widget\/w in shop names it at spec\.ref/,
    );
  },
);

test.each([
  ['ConfigMap', KEPT],
  ['PersistentVolumeClaim', KEPT],
  ['Service', KEPT],
  ['ServiceAccount', KEPT],
  ['Deployment', 'delete: matched'],
])('a %s that a custom resource names: %s', async (kind, outcome) => {
  const objects = [object(kind, NAME), secret('ci-other'), widget()];
  expect(await outcomeOf(NAME, objects, { kinds: [kind, 'secrets'], when: 'true' })).toBe(outcome);
});

test.each(['before', 'after'])('a ServiceAccount keeps another that is listed %s it', async (order) => {
  const objects = [object('ServiceAccount', NAME), object('ServiceAccount', 'user', { annotations })];
  if (order === 'after') objects.reverse();
  expect(await outcomeOf(NAME, objects, { kinds: ['sa'], when: 'true' })).toBe(KEPT);
});

test('a Secret is deleted after the Job whose dependent names it', async () => {
  const { steps } = await sweep({ objects: [secret(NAME, { age: '9d' }), work, widget({ owner: work })] });
  expect(steps.map(({ object, after }) => [object.name, after.length])).toEqual([
    ['ci-1', 0],
    [NAME, 1],
  ]);
});

const owned = secret('tls', { owner: work });
const data = claim('ci-1-data', { bound: true });
const gaps = [{ name: 'widgets.example.com', kind: guessKind('example.com/v1', 'Widget') }];
const [SECRET, JOB, DATA] = ['Secret/ci-key', 'Job/ci-1', 'PersistentVolumeClaim/ci-1-data'];

test.each<any>([
  {
    name: 'a Job stays if it would take along an unselected Secret that is named',
    objects: [work, owned, widget({ spec: { ref: 'tls' } })],
    decisions: { [JOB]: 'keep: owns-kept' },
    messages: { [JOB]: expect.stringMatching(/Secret\/tls.*Widget\/w names it at spec.ref/) },
  },
  {
    name: 'a Job stays if it would take along a named Secret whose other owner is gone',
    objects: [
      work,
      secret('tls', { owner: [work, object('Widget', 'gone')] }),
      widget({ spec: { ref: 'tls' } }),
    ],
    decisions: { [JOB]: 'keep: owns-kept' },
  },
  {
    name: 'a Job stays if it would take along a named Secret through a custom resource',
    objects: [work, middle, secret('tls', { owner: middle }), widget({ spec: { ref: 'tls' } })],
    decisions: { [JOB]: 'keep: owns-kept' },
  },
  {
    name: 'a Job goes if only it and its own dependent name its Secret',
    objects: [
      done('ci-1', { annotations: { a: 'tls' } }),
      owned,
      widget({ owner: work, spec: { ref: 'tls' } }),
    ],
    decisions: { [JOB]: 'delete: finished' },
  },
  {
    name: 'a kind that was not searched keeps a Secret, and no Job',
    objects: [key, work],
    gaps,
    decisions: { [SECRET]: KEPT, [JOB]: 'delete: finished' },
    messages: { [SECRET]: 'not searched, and may name it: widgets.example.com' },
  },
  {
    name: 'a kind that was not searched keeps the owner of a Secret',
    objects: [work, owned],
    gaps,
    decisions: { [JOB]: 'keep: owns-kept' },
  },
  {
    name: 'a kind that was not searched keeps the Job of a bound claim',
    objects: [work, data],
    gaps,
    decisions: { [JOB]: KEPT, [DATA]: 'keep: named-by, job-kept, holds-data' },
  },
  {
    name: 'an owner under references: jobs does not take along a Secret that a failed search keeps',
    rules: [
      { prefix: 'ci-', kinds: ['jobs'], references: 'jobs' },
      { prefix: 'ci-', kinds: ['secrets'] },
    ],
    objects: [work, secret(NAME, { owner: work })],
    gaps,
    decisions: { [JOB]: 'keep: owns-kept', [SECRET]: 'keep: named-by, owner-alive' },
  },
])('$name', expectDecisions);

test.each<any>([
  ['is in allowNamedBy', GOES, { allowNamedBy: ['Widget'] }, gaps],
  ['is required only by references: complete, under all', GOES, {}, [{ name: 'a', onlyIfComplete: true }]],
  [
    'is required by references: complete',
    KEPT,
    { references: 'complete' },
    [{ name: 'a', onlyIfComplete: true }],
  ],
])('what was not searched %s: %s', async (_, outcome, rule, gaps) => {
  expect(await outcomeOf(NAME, [key], rule, { gaps })).toBe(outcome);
});

test('a failed search for one rule keeps nothing under a rule with references: jobs', async () => {
  const rules = [{ prefix: NAME, references: 'jobs' }, { prefix: 'ci-' }];
  expect(await outcomeOf(NAME, [key, secret('ci-other')], {}, { rules, gaps })).toBe(GOES);
});

test.each<any>([
  ['Secrets are to be deleted', 1, [key, secret('ci-other')]],
  ['a Secret is to be marked', 1, [key], { grace: '1d' }],
  ['a Secret is to be reported', 1, [key], { action: 'report' }],
  ['a Secret is deleted with its owner', 1, [work, owned]],
  ['a Job is deleted with only its pod', 0, [work, pod('p', { owner: work, ended: '2h' })]],
  ['every Secret is kept anyway', 0, [key, pod('p', { uses: key }), secret('ci-new', { age: '1m' })]],
  ['the rule has references: jobs', 0, [key], { references: 'jobs' }],
])('when %s, the number of searches is %d', async (_, count, objects, rule = {}) => {
  expect((await sweep({ objects, rule })).searches).toHaveLength(count);
});

test.each<any>([
  ['a custom resource', true, [widget()]],
  ['a ControllerRevision', true, [object('ControllerRevision', 'r', { annotations })]],
  ['a pod', false, [pod('p', { annotations })]],
])('a Secret that only %s names is kept by an optional read: %s', async (_, optional, others) => {
  expect((await sweep({ objects: [key, ...others] })).decisions[0].keptByOptionalRead !== undefined).toBe(
    optional,
  );
});
