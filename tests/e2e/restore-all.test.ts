import { randomBytes } from 'node:crypto';
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { DAY, DELETION, FIXTURE, FIXTURE_IDENTITY, openStore, RUN_ID } from '../harness/backups';
import { sharedCluster, uniqueName } from '../harness/cluster';
import { startFaultProxy } from '../harness/fault-proxy';
import { BACKUP_KEY } from '../harness/helm';
import { configMap, job, secret, times } from '../harness/objects';
import { BIN } from '../harness/paths';
import { mustRun, start } from '../harness/processes';
import { isolatedEnv, startSweeper, sweeper } from '../harness/sweeper';
import { presentSeconds } from '../harness/time';
import { findTool } from '../harness/tools';
import { asAdmin } from './runs';

const cluster = sharedCluster();

async function scene() {
  const namespace = await cluster.namespace();
  const folder = join(cluster.address.folder, uniqueName('backups'));
  const list = `restore --backup ${folder}`;
  const all = `${list} --all --identity ${FIXTURE_IDENTITY}`;
  return {
    namespace,
    folder,
    list,
    all,
    async save(objects, { rule = 'ci', daysAgo = 0, ...options }: any = {}) {
      const store = await openStore(folder, BACKUP_KEY, { server: cluster.address.server, ...options });
      const deletion = { ...DELETION, rule, now: presentSeconds() - daysAgo * DAY };
      for (const each of objects)
        await store.save({ ...each, metadata: { namespace, ...each.metadata } }, deletion);
    },
    names: async (kind = 'Secret') =>
      (await cluster.list(kind, namespace)).map(({ metadata }) => metadata.name),
  };
}

test('one run of three is undone with one command, byte for byte', async () => {
  const { namespace, folder, list, all, names } = await scene();
  const bytes = () => ({ bytes: randomBytes(500).toString('base64') });
  const wrong = [
    ...times(20, (id) => secret(`b-${id}`, { data: bytes(), labels: { team: 'a' } })),
    configMap('b-map', { binaryData: bytes() }),
  ];
  await cluster.store([secret('a-1'), ...wrong, job('b-job', { completed: '2h' }), secret('c-1')], namespace);
  const ids = [];
  for (const prefix of ['a-', 'b-', 'c-']) {
    const flags = `--kinds secrets,cm,jobs --references jobs --backup ${folder} --backup-key ${BACKUP_KEY}`;
    ids.push(
      (await asAdmin(`run --prefix ${prefix} -n ${namespace} ${flags} --cluster-name eu -o json`)).report
        .runId,
    );
  }
  const { stdout } = await sweeper(list);
  expect(stdout.split('\n\n')[0]).toMatch(new RegExp(`^${ids[1]} .* 22 +prefix +eu$`, 'm'));

  const result = await asAdmin(`${all} --run ${ids[1]}`);
  expect(result).toMatchObject({ code: 0, stdout: expect.stringContaining('Created 21 of 21') });
  expect(result.stderr).toContain('these backups were left: 1 Job.');
  expect(await names()).toHaveLength(20);
  for (const { kind, metadata, ...content } of wrong)
    expect(await cluster.get(kind, namespace, metadata.name)).toMatchObject({
      ...content,
      metadata: {
        annotations: { 'sweeper/keep': 'true' },
        ...(metadata.labels && { labels: metadata.labels }),
      },
    });
});

test('after a kill, running it again finishes the work, and names what exists', async () => {
  const { all, save, names } = await scene();
  await save(times(30, (id) => secret(`job-${id}`)));
  const kill = { match: /^POST/, after: 10, first: () => void running.child.kill('SIGKILL') };
  const proxy = await startFaultProxy(cluster, [kill]);
  const kubeconfig = cluster.kubeconfig({ cluster: { server: proxy.url } });
  const running = startSweeper(`${all} --rule ci`, { kubeconfig });
  expect(await running.ended.finally(() => proxy.close())).toMatchObject({ signal: 'SIGKILL' });
  expect((await names()).length).toBeLessThan(30);

  expect(await asAdmin(`${all} --rule ci`)).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/notice: .* exists already: Secret\/job-/),
  });
  expect(await names()).toHaveLength(30);
});

test('a wrong identity creates nothing, and says so once', async () => {
  const { list, save, names } = await scene();
  await save(times(30, (id) => secret(`job-${id}`)));
  const identity = cluster.file(await mustRun(findTool('age-keygen'), []));
  const { code, stderr } = await asAdmin(`${list} --all --rule ci --identity ${identity}`);
  expect([code, stderr.match(/another key/g), await names()]).toEqual([1, ['another key'], []]);
});

test('it takes the newest backup of a name, and goes on after a failure', async () => {
  const { namespace, folder, all, save, names } = await scene();
  await save([configMap('damaged')]);
  const file = join(folder, readdirSync(folder)[0]);
  writeFileSync(file, readFileSync(file).subarray(0, -5));
  await save([configMap('twice', { data: { colour: 'new' } })], { daysAgo: 1 });
  await save([configMap('twice', { incarnation: '2' }), configMap('lost', { namespace: 'no-such' })], {
    daysAgo: 2,
  });

  const restore = async (more) => {
    const env = isolatedEnv({ KUBECONFIG: cluster.kubeconfig() });
    const { code, stdout } = await start(BIN, `${all} --rule ci -o json${more}`.split(' '), { env }).ended;
    return [code, Object.fromEntries(JSON.parse(stdout).backups.map(({ name, result }) => [name, result]))];
  };
  expect(await restore(' --dry-run')).toEqual([1, { lost: 'failed', twice: 'planned', damaged: 'failed' }]);
  expect(await names('ConfigMap')).toEqual([]);
  expect(await restore('')).toEqual([1, { lost: 'failed', twice: 'created', damaged: 'failed' }]);
  expect((await cluster.get('ConfigMap', namespace, 'twice')).data).toEqual({ colour: 'new' });
});

test('the backups of several clusters need --cluster-name, which leaves out the others', async () => {
  const { all, save, names } = await scene();
  await save([secret('of-eu')], { clusterName: 'eu' });
  await save([secret('of-us')], { clusterName: 'us' });
  await save([secret('of-none')]);
  expect(await asAdmin(`${all} --rule ci`)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('one of eu, us'),
  });
  expect(await names()).toEqual([]);
  expect((await asAdmin(`${all} --rule ci --cluster-name eu`)).stderr).toContain(
    'leaves out 1 backup from us',
  );
  expect(await names()).toEqual(['of-eu', 'of-none']);
});

test.each([
  [{ server: 'https://10.96.0.1:443' }, '', ''],
  [{ server: 'https://[fd00:10:96::1]:443' }, '', ''],
  [{ server: 'https://10.1.2.3:6443' }, '', 'is from https://10.1.2.3:6443'],
  [{ server: 'https://10.96.0.1:443', clusterName: 'eu' }, '', 'is from eu'],
  [{ server: 'https://10.1.2.3:6443', clusterName: 'eu' }, ' --cluster-name eu', ''],
  [{ clusterName: 'eu' }, ' --cluster-name us', 'is from the cluster eu, and --cluster-name is us'],
])('restoring one backup of %j with "%s" notes: %s', async (origin, flags, notice) => {
  const { namespace, list, save } = await scene();
  await save([secret('job-1')], origin);
  const { code, stderr } = await asAdmin(
    `${list} secret/job-1 -n ${namespace} --identity ${FIXTURE_IDENTITY}${flags}`,
  );
  expect([code, stderr]).toEqual([0, notice && expect.stringContaining(notice)]);
});

test('the list is narrowed by its flags, fits 120 columns, and has the backups of 0.2.0', async () => {
  const { namespace, folder, list, save } = await scene();
  await save([secret('early')], { daysAgo: 2, runId: 'first' });
  await save([secret(`late-${'x'.repeat(240)}`, { namespace: 'n'.repeat(63) })], {
    rule: 'r'.repeat(300),
    clusterName: 'c'.repeat(253),
  });
  cpSync(FIXTURE, folder, { recursive: true });
  const namesWith = async (flags) => (await sweeper(`${list} ${flags}`)).stdout.match(/(?<=Secret\/)[a-z]+/g);

  const { stdout } = await sweeper(list);
  expect(stdout.split('\n').filter((line) => line.length > 120)).toEqual([]);
  expect(stdout).toMatch(/^no run id .* 1 +ci +https/m);
  expect(await namesWith(`--run ${RUN_ID}`)).toEqual(['late']);
  expect(await namesWith(`--rule ci -n ${namespace}`)).toEqual(['early']);
  expect(await namesWith(`--since 1d -n ${namespace},${'n'.repeat(63)}`)).toEqual(['late']);
  expect(await namesWith('--since 2999-01-01T00:00:00Z')).toBe(null);
});

test.each([
  ['', 2, 'needs --run or --rule'],
  [' --since 1h', 2, 'needs --run or --rule'],
  [' --rule ci secret/job-1', 2, 'cannot be used with KIND/NAME'],
  [' --rule ci -o yaml', 2, 'prints one manifest'],
  [' --rule ci --since 2027-01-31', 2, 'a time such as'],
  [' --run typo', 1, 'fits --run'],
])('`restore --all%s` creates nothing, and exits with %d', async (flags, code, message) => {
  const { all, save, names } = await scene();
  await save([secret('job-1')]);
  expect(await asAdmin(all + flags)).toMatchObject({ code, stderr: expect.stringContaining(message) });
  expect(await names()).toEqual([]);
});

test('an object that is still being deleted is a failure, since it will be gone', async () => {
  const { namespace, all, save } = await scene();
  await save([secret('job-1')]);
  await cluster.store([secret('job-1', { deleting: '1m', finalizers: ['example.com/hold'] })], namespace);
  expect(await asAdmin(`${all} --rule ci`)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('still being deleted'),
  });
});
