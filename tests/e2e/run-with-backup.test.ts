import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { DAY, DELETION, openStore } from '../harness/backups';
import { sharedCluster, uniqueName } from '../harness/cluster';
import { startFaultProxy } from '../harness/fault-proxy';
import { pathOf } from '../harness/kinds';
import { job, secret, SECRET_BASE64, SECRET_VALUE, times } from '../harness/objects';
import { mustRun } from '../harness/processes';
import { fatesOf, startSweeper, TEST_TIMEOUTS } from '../harness/sweeper';
import { presentSeconds } from '../harness/time';
import { findTool } from '../harness/tools';
import { asAdmin, countdown, sweeperBehindProxy, userWithRoles } from './runs';

const cluster = sharedCluster();
const identity = join(cluster.address.folder, uniqueName('identity'));
let key;

beforeAll(async () => {
  await mustRun(findTool('age-keygen'), ['-o', identity]);
  key = (await mustRun(findTool('age-keygen'), ['-y', identity])).trim();
});

async function scene(objects) {
  const namespace = await cluster.namespace(objects);
  const folder = join(cluster.address.folder, uniqueName('backups'));
  const flags = `--prefix job- --references jobs -n ${namespace} --backup ${folder} --backup-key ${key}`;
  const files = () => readdirSync(folder).map((name) => join(folder, name));
  const open = async (file) => JSON.parse(await mustRun(findTool('age'), ['-d', '-i', identity, file]));
  return {
    namespace,
    folder,
    flags,
    files,
    run: (faults = [], more = '') => sweeperBehindProxy(`run ${flags} ${more}-o json`, faults),
    deleted: () => cluster.deletedOf(objects, namespace),
    /** The names in the backups, as the stock age tool reads them. */
    saved: async () => (await Promise.all(files().map(open))).map(({ metadata }) => metadata.name).sort(),
    touch: (name) =>
      cluster.call('PATCH', pathOf('Secret', namespace, name), { metadata: { labels: { touched: 'yes' } } }),
  };
}

test('only the Secrets that are deleted are fetched, and their values are on disk only encrypted', async () => {
  const { run, files, saved } = await scene([
    secret('job-1'),
    secret('job-2', { age: '1m' }),
    secret('other'),
  ]);
  const { code, proxy } = await run([], '--events -v ');
  expect([code, await saved()]).toEqual([0, ['job-1']]);
  const withValue = proxy.traffic.filter(({ body, answer }) => (body + answer).includes(SECRET_BASE64));
  expect(withValue.map(({ request }) => request)).toEqual([expect.stringMatching(/^GET .*secrets\?.*job-1/)]);
  const [file] = files();
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(readFileSync(file, 'latin1')).not.toMatch(new RegExp(`${SECRET_VALUE}|${SECRET_BASE64}`));
});

test('the Role that `sweeper rbac` prints is enough, and one without ConfigMaps deletes nothing', async () => {
  const { namespace, flags, run, saved, deleted } = await scene([secret('job-1')]);
  const role = (await asAdmin(`rbac ${flags}`)).stdout;
  const tooSmall = await run(
    [],
    `--as ${await userWithRoles(role.replace(/^ *- configmaps\n/m, ''), namespace)} `,
  );
  expect([tooSmall.report.errors, await deleted()]).toEqual([
    [expect.stringContaining('list configmaps')],
    [],
  ]);
  const { code } = await run([], `--strict --as ${await userWithRoles(role, namespace)} `);
  expect([code, await saved()]).toEqual([0, ['job-1']]);
});

test('a dry run fetches no value and makes no folder, and fails if the folder cannot be written', async () => {
  const { run, folder } = await scene([secret('job-1')]);
  const { code, proxy } = await run([], '--dry-run ');
  expect([code, existsSync(folder), proxy.requests(/fieldSelector/)]).toEqual([0, false, []]);
  writeFileSync(folder, 'a file');
  expect((await run([], '--dry-run ')).report.errors).toEqual([expect.stringContaining(folder)]);
});

test('a real run removes expired backups, and no other file', async () => {
  const { run, folder, files } = await scene([]);
  const store = await openStore(folder, key);
  for (const days of [29, 31])
    await store.save(secret(`job-${days}`, { namespace: 'ci' }), {
      ...DELETION,
      now: presentSeconds() - days * DAY,
    });
  writeFileSync(join(folder, 'notes.age'), 'not a backup');
  await run([], '--dry-run ');
  expect(files()).toHaveLength(3);
  await run();
  expect(readdirSync(folder).sort()).toEqual([
    expect.stringContaining(secret('job-29').metadata.uid),
    'notes.age',
  ]);
});

describe('no backup, no delete', () => {
  test('when the folder is gone in the middle of the run', async () => {
    const { run, folder, deleted } = await scene([secret('job-1'), secret('job-2')]);
    const { code, report } = await run([
      { match: /fieldSelector/, first: () => rmSync(folder, { recursive: true, force: true }) },
    ]);
    expect([code, await deleted(), report.errors]).toEqual([1, [], [expect.stringContaining(folder)]]);
    expect(Object.values(fatesOf(report))).toEqual(['delete failed', 'delete failed']);
  });

  test('when the object, or a Secret that it would take along, has changed or cannot be read', async () => {
    const [first, second] = ['job-1', 'job-2'].map((name) => job(name, { completed: '2h' }));
    const { run, saved, touch, namespace } = await scene([
      ...[first, secret('changing', { owner: first }), second, secret('unreadable', { owner: second })],
      ...[secret('job-3'), secret('job-4')],
    ]);
    const { report, proxy } = await run([
      { match: /fieldSelector.*changing/, first: () => touch('changing') },
      { match: /fieldSelector.*unreadable/, status: 403, reason: 'Forbidden' },
      { match: /fieldSelector.*job-3/, first: () => touch('job-3') },
      {
        match: /fieldSelector.*job-4/,
        first: () => cluster.call('DELETE', pathOf('Secret', namespace, 'job-4')),
      },
    ]);
    expect(fatesOf(report)).toEqual({
      'Job/job-1': 'delete changed',
      'Job/job-2': 'delete failed',
      'Secret/job-3': 'delete changed',
      'Secret/job-4': 'delete gone',
    });
    expect([proxy.requests(/^DELETE/), await saved()]).toEqual([[], []]);
    expect(report.errors).toEqual([expect.stringMatching(/back ?up/)]);
  });
});

test('a backup is removed if the delete certainly did not happen, and stays if it may have', async () => {
  const owner = job('job-refused', { completed: '2h' });
  const { run, saved, touch } = await scene([
    ...[owner, secret('owned', { owner })],
    ...['job-changed', 'job-lost', 'job-doubt'].map((name) => secret(name)),
  ]);
  const { report } = await run([
    { match: /^DELETE .*job-refused/, status: 403, reason: 'Forbidden' },
    { match: /^DELETE .*job-changed/, first: () => touch('job-changed') },
    { match: /^DELETE .*job-lost/, times: 1, cut: 'all' },
    { match: /^DELETE .*job-doubt/, times: 1, status: 504 },
    { match: /^DELETE .*job-doubt/, after: 1, status: 403, reason: 'Forbidden' },
  ]);
  expect(fatesOf(report)).toEqual({
    'Job/job-refused': 'delete failed',
    'Secret/job-changed': 'delete changed',
    'Secret/job-lost': 'delete done',
    'Secret/job-doubt': 'delete failed',
  });
  expect(await saved()).toEqual(['job-doubt', 'job-lost']);
});

test('a backup stays if a delete timed out and its retry is called off, since the server may still carry it out', async () => {
  const { flags, saved } = await scene([secret('job-1')]);
  const clockFile = cluster.file('');
  const proxy = await startFaultProxy(cluster, [
    { match: /^DELETE/, status: 504, first: () => writeFileSync(clockFile, '.'.repeat(20)) },
    { match: /pods\?/, after: 1, status: 403, reason: 'Forbidden' },
  ]);
  const kubeconfig = cluster.kubeconfig({ cluster: { server: proxy.url } });
  await startSweeper(`run ${flags}`, { kubeconfig, clockFile, timeouts: TEST_TIMEOUTS }).ended.finally(() =>
    proxy.close(),
  );
  expect([proxy.unmet(), await saved()]).toEqual([[], ['job-1']]);
});

test('a run that is killed between the backup and the delete loses nothing, and the next leaves one backup', async () => {
  const { flags, run, saved, deleted, touch } = await scene([secret('job-1')]);
  const proxy = await startFaultProxy(cluster, [
    { match: /^DELETE/, first: () => killed.child.kill('SIGKILL'), hang: true },
  ]);
  const killed = startSweeper(`run ${flags}`, {
    kubeconfig: cluster.kubeconfig({ cluster: { server: proxy.url } }),
  });
  await killed.ended.finally(() => proxy.close());
  expect([await deleted(), await saved()]).toEqual([[], ['job-1']]);

  await touch('job-1');
  await run();
  expect([await deleted(), await saved()]).toEqual([['Secret/job-1'], ['job-1']]);
});

test("two runs on one folder leave one backup for each object, also if one run's deletes are refused", async () => {
  const objects = times(8, (index) => secret(`job-${index}`));
  const { run, saved, deleted } = await scene(objects);
  const [firstHasSaved, secondHasEnded] = [countdown(8), countdown()];
  const first = run([
    { match: /^DELETE/, first: () => (firstHasSaved.count(), secondHasEnded.reached) },
    { match: /^DELETE .*job-[0-3]$/, status: 403, reason: 'Forbidden' },
  ]);
  await firstHasSaved.reached;
  await run().finally(secondHasEnded.count);
  expect((await first).report.summary.results).toMatchObject({ failed: 4, gone: 4 });
  expect([(await deleted()).length, await saved()]).toEqual([
    8,
    objects.map(({ metadata }) => metadata.name),
  ]);
});
