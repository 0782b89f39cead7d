import { beforeEach, expect, test } from '@jest/globals';
import { sharedCluster } from '../harness/cluster';
import { startFaultProxy } from '../harness/fault-proxy';
import { job, object, pod, secret } from '../harness/objects';
import { sweeper } from '../harness/sweeper';
import { after } from '../harness/time';

const cluster = sharedCluster();
const [used, widget] = [secret('job-used'), object('Widget', 'pipeline')];
const objects = [
  job('job-1', { completed: '2h' }),
  secret('job-1-token'),
  secret('job-over-cap', { age: '90m' }),
  secret('job-young', { age: '20m' }),
  secret('job-owned', { owner: widget }),
  secret('job-release', { type: 'helm.sh/release.v1' }),
  secret('database'),
  used,
  widget,
  pod('app', { uses: used }),
];
let namespace;
let kubeconfig;
beforeEach(async () => {
  namespace = await cluster.namespace(objects);
  kubeconfig = cluster.kubeconfig({ namespace });
});
const explain = (args) => sweeper(`explain ${args} --prefix job-`, { kubeconfig });

test('it agrees with run on every object, the cap included', async () => {
  const timeless = (each) => ({
    ...each,
    idleSeconds: undefined,
    reasons: each.reasons.map(({ code }) => code),
  });
  const { report } = await sweeper('run --prefix job- --max-deletes 2 --dry-run -o json', { kubeconfig });
  expect(report.objects).toHaveLength(6);
  for (const each of report.objects) {
    const explained = await explain(`${each.kind}/${each.name} --max-deletes 2 -o json`);
    expect(explained.report.objects.map(timeless)).toEqual([timeless(each)]);
  }
});

test.each([
  {
    subject: 'secret/job-1-token',
    says: /would delete\n[^]*rule +prefix[^]*orphaned[^]*after +Job\/job-1\n/,
  },
  { subject: 'secrets/job-used', says: /kept\n[^]*in-use +used by Pod\/app/ },
  { subject: 'secret/job-owned', says: /owner-alive +owned by Widget\/pipeline/ },
  { subject: 'secret/database', says: /not selected\n[^]*selects only names that start with job-/ },
  { subject: 'secret/job-release', says: /not selected\n[^]*a Helm release's record/ },
  { subject: 'po/app', says: /not selected\n[^]*is for Job, Secret/ },
])('it says what becomes of $subject', async ({ subject, says }) => {
  expect(await explain(subject)).toMatchObject({ code: 0, stderr: '', stdout: expect.stringMatching(says) });
});

test('it says when an object that is too young will be old enough', async () => {
  const { metadata } = await cluster.get('Secret', namespace, 'job-young');
  const oldEnough = after(metadata.creationTimestamp, '1h');
  const says = `too-young +created \\d+ minutes ago[^]*old enough +in \\d+ minutes \\(${oldEnough}\\)`;
  expect(await explain('secret/job-young')).toMatchObject({
    code: 0,
    stderr: '',
    stdout: expect.stringMatching(says),
  });
});

test('of an object that is gone, it says where to find out why', async () => {
  expect(await explain('secret/job-9')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/there is no Secret\/job-9 .*kubectl get events/),
  });
});

test('it asks for KIND/NAME', async () => {
  expect(await explain('job-1')).toMatchObject({ code: 2, stderr: expect.stringContaining('KIND/NAME') });
});

test('it writes nothing, whatever the flags', async () => {
  const proxy = await startFaultProxy(cluster);
  const { report } = await sweeper('explain job/job-1 --prefix job- --events -o json', {
    kubeconfig: cluster.kubeconfig({ namespace, cluster: { server: proxy.url } }),
  });
  proxy.close();
  expect(report.objects).toMatchObject([{ action: 'delete', result: 'planned' }]);
  expect(proxy.requests(/^(?!GET|POST \S+selfsubjectaccessreviews$)/)).toEqual([]);
});
