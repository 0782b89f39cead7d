import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { encrypt, recipientOf } from '../../src/backup/encrypt';
import { readHeader, stanzaArguments } from '../../src/backup/header';
import { DELETION, FIXTURE, FIXTURE_IDENTITY, openStore } from '../harness/backups';
import { sharedCluster, uniqueName } from '../harness/cluster';
import { startFaultProxy } from '../harness/fault-proxy';
import { pathOf } from '../harness/kinds';
import { claim, configMap, job, object, secret, SECRET_BASE64, SECRET_VALUE } from '../harness/objects';
import { BIN } from '../harness/paths';
import { mustRun } from '../harness/processes';
import { isolatedEnv, sweeper } from '../harness/sweeper';
import { findTool } from '../harness/tools';

const cluster = sharedCluster();
const identity = join(cluster.address.folder, uniqueName('identity'));
let key;

beforeAll(async () => {
  await mustRun(findTool('age-keygen'), ['-o', identity]);
  key = (await mustRun(findTool('age-keygen'), ['-y', identity])).trim();
});

/** A new namespace, and a folder with backups of these objects from it. */
async function backedUp(objects, server = cluster.address.server) {
  const namespace = await cluster.namespace();
  const folder = join(cluster.address.folder, uniqueName('backups'));
  const store = await openStore(folder, key, { server });
  const save = (each) => store.save({ ...each, metadata: { ...each.metadata, namespace } }, DELETION);
  for (const each of objects) await save(each);
  const kubeconfig = cluster.kubeconfig({ namespace });
  const env = { SWEEPER_BACKUP: folder, SWEEPER_IDENTITY: identity };
  return {
    namespace,
    folder,
    kubeconfig,
    save,
    firstFile: () => join(folder, readdirSync(folder)[0]),
    restore: (args, options = {}) => sweeper(`restore ${args}`.trim(), { kubeconfig, env, ...options }),
    secrets: () => cluster.list('Secret', namespace),
  };
}

const saying = (code, text) => ({ code, stderr: expect.stringContaining(text) });

test('a Secret comes back byte for byte and marked to stay, and is never overwritten', async () => {
  const data = { token: SECRET_BASE64, bytes: randomBytes(100_000).toString('base64') };
  const name = 'a'.repeat(253);
  const original = secret(name, {
    data,
    immutable: true,
    owner: job('job-1'),
    finalizers: ['example.com/hold'],
    labels: { team: 'a', 'sweeper/keep': 'false' },
    annotations: { note: 'b', 'sweeper/marked': '2026-01-01T00:00:00Z' },
  });
  const { namespace, restore, secrets } = await backedUp([original]);

  expect(await restore(`secret/${name} --dry-run`)).toMatchObject({ code: 0, stderr: '' });
  expect(await secrets()).toEqual([]);

  const { stdout, ...result } = await restore(`secret/${name} -n ${namespace}`);
  expect(result).toMatchObject({ code: 0, stderr: '' });
  expect(stdout.replaceAll('\n', ' ')).toContain(
    `from the namespace ${namespace} on ${cluster.address.server}`,
  );
  const [restored] = await secrets();
  expect(restored).toMatchObject({ data, immutable: true, type: 'Opaque' });
  const { labels, annotations, ownerReferences, finalizers } = restored.metadata;
  expect({ labels, annotations, ownerReferences, finalizers }).toEqual({
    labels: { team: 'a' },
    annotations: { note: 'b', 'sweeper/keep': 'true' },
  });

  expect(await restore(`secret/${name}`)).toMatchObject(saying(1, 'never overwrites'));
  expect(await secrets()).toEqual([restored]);
});

test('the stock age opens a backup', async () => {
  const { firstFile } = await backedUp([secret('job-1')]);
  const opened = await mustRun(findTool('age'), ['--decrypt', '-i', identity, firstFile()]);
  expect(JSON.parse(opened)).toMatchObject(secret('job-1'));
});

test('a backup of format version 1 is restored with a CRLF identity, and its other server is named', async () => {
  const name = await cluster.namespace([], { name: 'backup-v1' });
  const file = cluster.file(`\ufeff${readFileSync(FIXTURE_IDENTITY, 'utf8').replaceAll('\n', '\r\n')}`);
  const args = ['restore', 'secret/job-1', '-n', name, '--backup', FIXTURE, '--identity', file];
  const result = await sweeper(args, { kubeconfig: cluster.kubeconfig() });
  expect(result).toMatchObject(saying(0, 'notice: the backup is from https://cluster.example'));
  expect((await cluster.get('Secret', name, 'job-1')).data).toEqual({ token: 'Zml4dHVyZQ==' });
});

test('the list needs no key or cluster, takes -n, and accepts the variables of run', async () => {
  const { namespace, folder } = await backedUp([secret('job-1'), job('job-\u001b[2J')]);
  const env = {
    SWEEPER_BACKUP: folder,
    SWEEPER_PREFIX: 'job-',
    SWEEPER_DRY_RUN: 'true',
    SWEEPER_OUTPUT: 'markdown',
  };
  expect((await sweeper('restore', { env })).stdout).toMatch(
    /Job\/job-\\u001b.*\n.*Secret\/job-1 .* ci +2027/,
  );
  expect((await sweeper('restore -n other', { env })).stdout).toContain('No backup');
  const json = await mustRun(process.execPath, [BIN, 'restore', '-n', namespace, '-o', 'json'], {
    env: isolatedEnv(env),
  });
  expect(JSON.parse(json)).toMatchObject({
    ok: true,
    backups: [{ kind: 'Job' }, { name: 'job-1', namespace }],
  });
});

test('a name with several backups needs --uid', async () => {
  const second = configMap('job-1', { incarnation: '2', data: { colour: 'red' } });
  const { namespace, restore } = await backedUp([configMap('job-1'), second]);
  expect(await restore('cm/job-1')).toMatchObject(saying(2, second.metadata.uid));
  expect(await restore('cm/job-1 -n other')).toMatchObject(saying(1, `give -n one of ${namespace}`));
  expect((await restore(`cm/job-1 --uid ${second.metadata.uid}`)).code).toBe(0);
  expect((await cluster.get('ConfigMap', namespace, 'job-1')).data).toEqual({ colour: 'red' });
});

test('a Job and a PVC are not created, and kubectl apply accepts their manifests', async () => {
  const { namespace, kubeconfig, restore, save } = await backedUp([]);
  const annotations = { on: 'yes', odd: 'a\u009b\u202e\n b', 'pv.kubernetes.io/bind-completed': 'yes' };
  const deleted = await cluster.create(job('job-1'), namespace);
  await cluster.call('DELETE', pathOf('Job', namespace, 'job-1'), { propagationPolicy: 'Background' });
  await save(deleted);
  await save(claim('job-1', { bound: true, annotations }));
  expect(await restore('job/job-1')).toMatchObject(saying(2, 'add -o yaml'));

  const manifests = await Promise.all(['job', 'pvc'].map((kind) => restore(`${kind}/job-1 -o yaml`)));
  const input = manifests.map(({ stdout }) => stdout).join('---\n');
  expect(input).not.toMatch(/[\u009b\u202e]/);
  expect(await cluster.list('Job', namespace)).toEqual([]);
  const flags = ['--kubeconfig', kubeconfig, '--cache-dir', join(cluster.address.folder, 'cache')];
  await mustRun(findTool('kubectl'), [...flags, 'apply', '-f', '-'], { input, env: isolatedEnv() });
  expect(await cluster.list('Job', namespace)).toHaveLength(1);
  const { spec, metadata } = await cluster.get('PersistentVolumeClaim', namespace, 'job-1');
  expect(spec.volumeName).toBeUndefined();
  expect(metadata.annotations).toMatchObject({ on: 'yes', odd: annotations.odd });
  expect(Object.keys(metadata.annotations)).not.toContain('pv.kubernetes.io/bind-completed');
});

test("a Secret's values are not printed by -o yaml, nor from the server's refusal", async () => {
  const { namespace, restore } = await backedUp([secret('job-1')]);
  expect(await restore('secret/job-1 -o yaml')).toMatchObject({ ...saying(2, 'never printed'), stdout: '' });
  const body = JSON.stringify({ kind: 'Status', reason: 'BadRequest', message: `denied: ${SECRET_VALUE}` });
  const proxy = await startFaultProxy(cluster, [{ match: /^POST/, status: 400, body }]);
  const kubeconfig = cluster.kubeconfig({ namespace, cluster: { server: proxy.url } });
  const result = await restore('secret/job-1', { kubeconfig }).finally(() => proxy.close());
  expect(result).toMatchObject(saying(1, 'the server refused it (400)'));
});

test('a wrong identity creates nothing, and a private key is never quoted', async () => {
  const { folder, kubeconfig, secrets } = await backedUp([secret('job-1')]);
  const [privateKey] = /AGE-SECRET-KEY-\w+/.exec(readFileSync(identity, 'utf8'));
  for (const [given, code, message] of [
    [FIXTURE_IDENTITY, 1, 'encrypted to another key'],
    [cluster.file(key), 2, 'only the public key'],
    [cluster.file(`${privateKey}Q`), 2, 'not a valid private key'],
    [privateKey, 2, 'give the path'],
  ]) {
    const result = await sweeper(['restore', 'secret/job-1', '--backup', folder, '--identity', given], {
      kubeconfig,
    });
    expect(result).toMatchObject(saying(code, message));
    expect(result.stderr).not.toContain(privateKey);
  }
  expect(await secrets()).toEqual([]);
});

test.each([
  ['is truncated', (text) => text.slice(0, -5), 'damaged'],
  ['is empty', () => '', 'damaged'],
  ['has an edited header', (text) => text.replace('"rule":"ci"', '"rule":"cd"'), 'damaged'],
  ['has a later format', (text) => text.replace('sweeper-backup 1', 'sweeper-backup 2'), 'newer sweeper'],
])('a backup that %s creates nothing', async (_, change, message) => {
  const { firstFile, restore, secrets } = await backedUp([secret('job-1')]);
  writeFileSync(firstFile(), change(readFileSync(firstFile(), 'latin1')), 'latin1');
  expect(await restore('secret/job-1')).toMatchObject(saying(1, message));
  expect(await secrets()).toEqual([]);
});

test.each([
  ['another kind', { kind: 'ConfigMap' }, {}],
  ['another API group', { apiVersion: 'example.com/v1' }, {}],
  ['another name', {}, { name: 'other' }],
  ['another namespace', {}, { namespace: 'default' }],
  ['a list of objects', { items: [] }, {}],
  ['a type that no rule selects', { type: 'kubernetes.io/service-account-token' }, {}],
])('a backup that holds %s is refused', async (_, fields, metadata) => {
  const original = secret('job-1');
  const { namespace, firstFile, restore, secrets } = await backedUp([original]);
  const content = { ...original, ...fields, metadata: { ...original.metadata, namespace, ...metadata } };
  const header: any = readHeader(firstFile());
  writeFileSync(
    firstFile(),
    await encrypt(JSON.stringify(content), recipientOf(key), stanzaArguments(header)),
  );
  expect(await restore('secret/job-1')).toMatchObject(saying(1, 'is refused'));
  expect(await secrets()).toEqual([]);
});

test('the manifest of a cluster-scoped object is not printed', async () => {
  const { restore } = await backedUp([object('ClusterRole', 'job-1')]);
  expect(await restore('clusterrole/job-1 -o yaml')).toMatchObject({
    ...saying(1, 'cluster-scoped'),
    stdout: '',
  });
});
