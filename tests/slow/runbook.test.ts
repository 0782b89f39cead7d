import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { FIXTURE_IDENTITY } from '../harness/backups';
import { sharedCluster } from '../harness/cluster';
import { BACKUP_KEY, helmOn, installedPod, mountClaim, RESTRICTED, runPod } from '../harness/helm';
import { pathOf } from '../harness/kinds';
import { blocksIn, shellOptions } from '../harness/manual';
import { secret } from '../harness/objects';
import { mustRun } from '../harness/processes';
import { findTool } from '../harness/tools';

const cluster = sharedCluster();
const helm = helmOn(cluster);
const [undo, , stop, resume] = blocksIn('docs/troubleshooting.md');

test("the page's commands undo last night's run in another namespace, then stop and resume the CronJob", async () => {
  const original = secret('job-1');
  const [ops, team] = [await cluster.namespace([], RESTRICTED), await cluster.namespace([original])];
  const backup = { existingClaim: 'sweeper-backups', key: BACKUP_KEY };
  const notes = await helm.install(
    { rules: [{ prefix: 'job-' }], namespaces: team, backup },
    { namespace: ops },
  );
  const { metadata, spec } = await installedPod(cluster, ops);
  await cluster.create({ kind: 'Pod', metadata: { ...metadata, name: 'sweeper-1-x' }, spec }, ops);
  const { report } = await runPod(cluster, ops, { spec }, team);
  await cluster.call('PATCH', `${pathOf('Pod', ops, 'sweeper-1-x')}/status`, {
    status: { phase: 'Succeeded' },
  });
  expect(await cluster.deletedOf([original], team)).toEqual(['Secret/job-1']);

  const { cwd, env } = shellOptions(cluster);
  cpSync(FIXTURE_IDENTITY, join(cwd, 'key.txt'));
  // Only a kubelet can copy from a container, so this copies from the volume that the container has there.
  async function copy(command) {
    const [, container, name, path, target] = /-c (\S+) (\S+):(\S+) (\S+)$/.exec(command);
    const { containers, volumes } = (await cluster.get('Pod', ops, name)).spec;
    const { command: runs, args, volumeMounts } = containers.find((each) => each.name === container);
    expect([runs, args]).toEqual([['sleep', '600'], undefined]);
    const mount = volumeMounts.find(({ mountPath }) => mountPath === path);
    const { claimName } = volumes.find((each) => each.name === mount.name).persistentVolumeClaim;
    cpSync(mountClaim(cluster, ops, claimName), join(cwd, target), { recursive: true });
  }
  async function follow(commands) {
    let RUN_ID = '';
    for (const command of commands.map((each) => each.replaceAll('-n ops', `-n ${ops}`))) {
      if (command.startsWith('kubectl cp')) await copy(command);
      else {
        const output = await mustRun(findTool('bash'), ['-c', command], { cwd, env: { ...env, RUN_ID } });
        RUN_ID = /^\d{8}T\S+/m.exec(output)?.[0] ?? '';
        if (command.includes('--since')) expect(RUN_ID).toBe(report.runId);
      }
    }
  }
  const isSuspended = async () => (await cluster.get('CronJob', ops, 'sweeper')).spec.suspend;

  expect(undo.length).toBeLessThanOrEqual(5);
  await follow(undo);
  expect((await cluster.get('Secret', team, 'job-1')).data).toEqual(original.data);
  expect(await isSuspended()).toBe(true);
  expect(notes).toContain('--copy-to=backups -c sweeper --image=busybox --profile=restricted -- sleep 600');

  await follow(resume);
  expect([await isSuspended(), await cluster.get('Pod', ops, 'backups')]).toEqual([false, undefined]);
  await cluster.create({ kind: 'Pod', metadata: { ...metadata, name: 'sweeper-2-x' }, spec }, ops);
  await follow(stop);
  expect([await isSuspended(), existsSync(join(cwd, 'sweeper.log'))]).toEqual([true, true]);
  expect((await cluster.list('Pod', ops)).map((each) => each.metadata.name)).toEqual(['sweeper-1-x']);
});
