import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { FIXTURE_IDENTITY } from '../harness/backups';
import { startControlPlane } from '../harness/control-plane';
import { BACKUP_KEY, helmOn, kubectlOn, RESTRICTED } from '../harness/helm';
import { pathOf } from '../harness/kinds';
import { blocksIn, shellOptions } from '../harness/manual';
import { configMap, markupMaps, secret, times } from '../harness/objects';
import { eventually, mustRun, start } from '../harness/processes';
import { findTool } from '../harness/tools';
import { buildImages } from './images';
import { BUSYBOX_PROGRAM, startNode } from './machine';
import { claimWithVolume, incident } from './workloads';

/** `npm run test:node`: the chart's CronJob on a real kubelet. docs/contributing/testing.md says what it needs. */

const passed = (what) => console.log(`ok after ${Math.round(process.uptime())} s: ${what}`);

const images = await buildImages(BUSYBOX_PROGRAM);
passed('the image is built from the Dockerfile');
const { cluster } = await startControlPlane({ forNode: true });
await startNode(cluster, images);
passed('the node is ready');

const helm = helmOn(cluster);
const kubectl = kubectlOn(cluster);
const waitFor = (what, check) => eventually(what, async () => (await check()) || sleep(1000), 900);
const namesOf = async (kind, namespace) =>
  (await cluster.list(kind, namespace)).map(({ metadata }) => metadata.name);
const podOf = async (namespace, start) =>
  (await cluster.list('Pod', namespace)).find(({ metadata }) => metadata.name.startsWith(start));
const logOf = async ({ metadata }) => (await kubectl('logs', metadata.name, '-n', 'ops')).stdout;

const backup = { existingClaim: 'backups', key: BACKUP_KEY };
const install = (values) =>
  helm.upgrade({ suspend: true, backup, ...values }, { namespace: 'ops', flags: ['--install'] });

/** Waits until the pod of a run has ended. */
async function ended(name) {
  const pod = await waitFor(`the end of ${name}`, async () => {
    const found = await podOf('ops', name);
    return (
      found?.status.containerStatuses?.[0].state.terminated &&
      /Succeeded|Failed/.test(found.status.phase) &&
      found
    );
  });
  return { pod, log: await logOf(pod), ...pod.status.containerStatuses[0].state.terminated };
}

/** Starts a run by hand, over a new namespace with these objects. */
async function startRun(name, objects, rule) {
  await cluster.namespace(objects, { name });
  await install({ namespaces: name, rules: [{ prefix: 'job-', references: 'jobs', ...rule }] });
  assert.equal((await kubectl('create', 'job', name, '-n', 'ops', '--from=cronjob/sweeper')).code, 0);
}

for (const name of ['ops', 'ci']) await cluster.namespace([], { name, ...RESTRICTED });
for (const object of [...claimWithVolume('ops', 'backups', 'backups'), ...incident('ci')])
  await cluster.create(object);
await waitFor('the Jobs to fail, wait and run', async () => {
  const [crashed, evicted, waiting, running] = await Promise.all(
    ['crashed', 'evicted', 'never-started', 'running'].map(
      async (name) => (await podOf('ci', `job-${name}`))?.status,
    ),
  );
  const failed = (await cluster.list('Job', 'ci')).filter(({ status }) =>
    status.conditions?.some(({ type }) => type === 'Failed'),
  );
  return (
    failed.length === 2 &&
    crashed.containerStatuses[0].state.terminated.exitCode === 3 &&
    evicted.reason === 'Evicted' &&
    /ErrImage|ImagePull/.test(waiting.containerStatuses?.[0].state.waiting?.reason) &&
    running.phase === 'Running'
  );
});
passed('one Job has crashed, one was evicted, one cannot start, and one runs');

// The metrics file cannot be written, which shows what the root is like.
const rules = [{ prefix: 'job-', minAge: '5s', neverStarted: '10s' }];
const scheduled = { namespaces: 'ci', rules, extraArgs: ['--metrics-file=/tmp/metrics'] };
await sleep(5000);
await install({ ...scheduled, schedule: '* * * * *', suspend: false });
await waitFor('the CronJob to start a run', () => podOf('ops', 'sweeper-'));
await install(scheduled);
const first = await ended('sweeper-');
assert.equal(first.exitCode, 0, first.log);
await waitFor(
  'the pods and claims to go',
  async () => (await namesOf('PersistentVolumeClaim', 'ci')).length === 1,
);
assert.deepEqual(
  await Promise.all(['Job', 'Secret', 'PersistentVolumeClaim'].map((kind) => namesOf(kind, 'ci'))),
  [['job-running'], ['job-running-token'], ['job-running-data']],
);
assert.equal((await podOf('ci', 'job-running')).status.phase, 'Running');
passed('the CronJob swept three Jobs with their Secrets and claims, and left the running one');
assert.equal(first.pod.spec.serviceAccountName, 'sweeper');
assert.match(first.log, /context +in-cluster[^]*\/tmp\/metrics \(EROFS\)/);
passed('its pod ran under the restricted standard, with its own account and a read-only root');

const { cwd, env } = shellOptions(cluster);
cpSync(FIXTURE_IDENTITY, join(cwd, 'key.txt'));
const RUN_ID = /^run (\S+) started/.exec(first.log)[1];
for (const command of blocksIn('docs/troubleshooting.md')[0]) {
  const args = [findTool('bash'), ['-c', command], { cwd, env: { ...env, RUN_ID } }] as const;
  // As the page says, the copy is repeated until the pod has started.
  if (command.startsWith('kubectl cp'))
    await waitFor('the copy', async () => (await start(...args).ended).code === 0);
  else await mustRun(...args);
}
assert.equal(atob((await cluster.get('Secret', 'ci', 'job-crashed-token')).data.TOKEN), 'crashed');
assert.equal((await namesOf('Secret', 'ci')).length, 4);
await cluster.call('DELETE', `${pathOf('Pod', 'ops', 'backups')}?gracePeriodSeconds=1`);
passed("the manual's commands copied the backups from the claim, and restored three Secrets");

await startRun('large-backups', markupMaps(17), { kinds: 'configmaps' });
const large = await ended('large-backups');
assert.equal(large.exitCode, 0, `${large.reason}: ${large.log}`);
assert.deepEqual(await namesOf('ConfigMap', 'large-backups'), ['kube-root-ca.crt']);
passed('17 ConfigMaps of 950 kB were backed up and deleted within 128Mi');

const tooMany = times(150, (index) =>
  configMap(`job-${index}`, { data: { text: `${index}`.padEnd(950_000, 'x') } }),
);
await startRun('too-large', tooMany, { kinds: 'configmaps', when: 'size(object.data) > 0' });
const stopped = await ended('too-large');
assert.deepEqual([stopped.exitCode, stopped.reason], [1, 'Error'], stopped.log);
assert.match(stopped.message, /error: the run is too large for 128 MiB of memory/);
passed('a run that does not fit 128Mi stopped with its message, and was not killed');

await startRun(
  'late',
  times(5000, (index) => secret(`job-${index}`)),
  { kinds: 'secrets' },
);
await waitFor('the first delete', async () => (await cluster.get('Secret', 'late', 'job-0')) === undefined);
const { metadata, spec } = await podOf('ops', 'late');
assert((await cluster.get('Job', 'ops', 'late')).spec.activeDeadlineSeconds > spec.activeDeadlineSeconds);
// A run ends by itself a minute before its deadline, so the deadline is moved.
await cluster.call('PATCH', pathOf('Pod', 'ops', metadata.name), { spec: { activeDeadlineSeconds: 1 } });
await ended('late');
await waitFor('the Job to fail', async () => (await cluster.get('Job', 'ops', 'late')).status.failed);
const late = await ended('late');
assert.equal(late.pod.status.reason, 'DeadlineExceeded');
assert.match(late.message, /error: stopped by SIGTERM/);
assert.match(late.log, /^run \S+ started\n[^]*^deleted Secret\/job-/m);
passed('a run that passed its deadline left its log and its termination message');
process.exit(0);
