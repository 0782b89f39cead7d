import { expect, test } from '@jest/globals';
import { FIXTURE_IDENTITY } from '../harness/backups';
import { sharedCluster } from '../harness/cluster';
import { BACKUP_KEY, helmOn, installedPod, mountClaim, RESTRICTED, runPod } from '../harness/helm';
import { secret } from '../harness/objects';
import { fatesOf, sweeper } from '../harness/sweeper';

// One release from its install to a restore. The other installs and the upgrades are in tests/slow.

const cluster = sharedCluster();
const helm = helmOn(cluster);

test('with a backup, `helm test` passes under `restricted`, and a deleted Secret can be restored', async () => {
  const leftover = secret('job-1');
  const namespace = await cluster.namespace([leftover], RESTRICTED);
  const backup = { existingClaim: 'backups', key: BACKUP_KEY };
  await helm.install({ rules: [{ prefix: 'job-', references: 'jobs' }], backup }, { namespace });
  const { passed, pod } = await helm.test(namespace);
  const run = await runPod(cluster, namespace, await installedPod(cluster, namespace));
  const from = ['--backup', mountClaim(cluster, namespace, 'backups'), '--identity', FIXTURE_IDENTITY];
  const restore = await sweeper(['restore', 'secret/job-1', '-n', namespace, ...from], {
    kubeconfig: cluster.kubeconfig(),
  });

  expect(passed).toBe(true);
  expect(pod.spec.volumes).toContainEqual({
    name: 'backups',
    persistentVolumeClaim: { claimName: 'backups' },
  });
  expect(fatesOf(run.report)).toEqual({ 'Secret/job-1': 'delete done' });
  expect(restore).toMatchObject({ code: 0 });
  expect((await cluster.get('Secret', namespace, 'job-1')).data).toEqual(leftover.data);
});
