import { expect, test } from '@jest/globals';
import { reachesPastMetadata } from '../../../src/read/body';
import { job, object, pod, SECRET_BASE64, SECRET_VALUE, secret } from '../../harness/objects';
import { rulesOf, snapshotOf } from './sweep';

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
const itemOf = async (subject, rule = {}) =>
  snapshotOf([subject], await rulesOf([{ prefix: 'ci-', ...rule }])).objects[0];

test('an item has what the preconditions of a delete need', async () => {
  const subject = secret('ci-1', { namespace: 'ci' });
  subject.metadata.resourceVersion = '42';
  expect(await itemOf(subject)).toMatchObject({
    namespace: 'ci',
    name: 'ci-1',
    uid: subject.metadata.uid,
    resourceVersion: '42',
  });
});

test.each([
  { name: "a Secret's values", subject: secret('ci-1', { annotations: { [LAST_APPLIED]: SECRET_BASE64 } }) },
  {
    name: "a pod's environment",
    subject: pod('ci-1', { spec: { containers: [{ env: [{ value: SECRET_VALUE }] }] } }),
  },
])('an item never holds $name', async ({ subject }) => {
  const when =
    "object.kind == '' || has(object.data) || size(object.metadata) == 0 || has(object.spec.nodeName)";
  const facts = await itemOf(subject, { kinds: ['secrets', 'pods'], when });
  expect(JSON.stringify(facts)).not.toMatch(new RegExp(`${SECRET_BASE64}|${SECRET_VALUE}`));
});

test.each([
  { name: 'nothing without `when` or `show`', rule: { kinds: 'jobs' }, body: undefined },
  {
    name: "nothing for a `when` about others' pods",
    rule: { prefix: 'x-', when: 'pods.all(each, has(each.spec))' },
    body: undefined,
  },
  {
    name: 'only the fields that are read, with integers as CEL takes them',
    rule: {
      kinds: 'jobs',
      when: 'has(object.status.sizes) && has(object.spec.failed)',
      show: 'metadata.name',
    },
    body: { metadata: { name: 'ci-1' }, spec: {}, status: { sizes: [1n, 0.5] } },
  },
])('of its body it keeps $name', async ({ rule, body }) => {
  expect((await itemOf(job('ci-1', { status: { failed: 1, sizes: [1, 0.5] } }), rule)).body).toEqual(body);
});

test("a custom resource's fields are not taken for those of built-in kinds", async () => {
  const widget = object('Widget', 'ci-1', {
    type: 'helm.sh/release.v1',
    secrets: 1,
    spec: {
      volumes: 1,
      tls: 1,
      volumeClaimTemplates: 1,
      volumeName: 'pv',
      jobTemplate: job('any', { uses: secret('a') }),
    },
    status: {
      startTime: '2999-01-01T00:00:00Z',
      containerStatuses: [{ state: { running: { startedAt: '2999-01-01T00:00:00Z' } } }],
    },
  });
  const rule = { kinds: 'widgets', when: 'true' };
  const [odd, plain] = [await itemOf(widget, rule), await itemOf(object('Widget', 'ci-1'), rule)];
  expect(odd).toEqual({ ...plain, selectedBy: odd.selectedBy });
});

test.each(['Job', 'PersistentVolumeClaim', 'CronJob', 'StatefulSet', 'Ingress', 'ServiceAccount'])(
  'a %s that is only metadata references nothing',
  async (kind) => {
    expect(await itemOf(object(kind, 'ci-1'))).not.toHaveProperty('uses');
  },
);

test.each([
  { paths: undefined, whole: false },
  { paths: [['metadata', 'labels'], ['kind'], ['apiVersion']], whole: false },
  { paths: [['metadata'], ['status', 'phase']], whole: true },
  { paths: [[]], whole: true },
])('to read $paths the whole object is needed: $whole', ({ paths, whole }) => {
  expect(reachesPastMetadata(paths)).toBe(whole);
});
