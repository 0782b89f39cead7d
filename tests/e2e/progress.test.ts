import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from '@jest/globals';
import { sharedCluster, uniqueName } from '../harness/cluster';
import { pathOf } from '../harness/kinds';
import { job, object, pod, secret, times } from '../harness/objects';
import { play } from '../harness/scene';
import { fatesOf, TEST_TIMEOUTS } from '../harness/sweeper';
import { countdown, rulesFile, sweeperBehindProxy } from './runs';

const cluster = sharedCluster();
const args = '--prefix job- --references jobs';
const secrets = (count, options = {}) => times(count, (index) => secret(`job-${index}`, options));
const eventsIn = async (namespace) => (await cluster.list('Event', namespace)).length;

describe('an expression that does not end', () => {
  const slow = job(`job-${'a'.repeat(50)}-x`, { completed: '2h' });
  const numbers = `[${times(60, (index) => index)}]`;
  const endless = [...'abcdef'].reduce((inner, name) => `${numbers}.all(${name}, ${inner})`, 'a >= 0');
  const backtracking = { prefix: 'job-', references: 'jobs', group: '^job-((?=a)a+)+$' };

  test.each([
    { key: 'group', rule: backtracking },
    {
      key: 'when',
      rule: { prefix: 'job-', references: 'jobs', when: `object.kind == 'Secret' || ${endless}` },
    },
  ])('in `$key` is an error that names the object, and other namespaces are swept', async ({ rule }) => {
    const other = await cluster.namespace([slow]);
    const { code, report, deleted } = await play({
      objects: secrets(1),
      args: `--config ${rulesFile([rule])} -n ${other},$NS`,
    });
    expect([code, deleted, report.errors]).toEqual([
      1,
      ['Secret/job-0'],
      [expect.stringContaining('Job/job-aaa')],
    ]);
    expect(await cluster.deletedOf([slow], other)).toEqual([]);
  });

  test('does not keep SIGTERM from ending the run with a report', async () => {
    const others = await Promise.all(times(3, () => cluster.namespace([slow])));
    const { code, report, deleted } = await play({
      objects: [slow],
      args: `--config ${rulesFile([backtracking])} -n ${others},$NS`,
      faults: ({ process }) => [
        { match: /pods\?/, after: 3, first: () => void sleep(500).then(() => process().kill('SIGTERM')) },
      ],
    });
    expect([code, deleted]).toEqual([1, []]);
    expect(report.errors).toContainEqual(expect.stringContaining('SIGTERM'));
  });
});

describe('no namespace holds up another', () => {
  test('when its deletes get 500', async () => {
    const broken = await cluster.namespace(secrets(200, { age: '9h' }), { name: uniqueName('a') });
    const { code, deleted, proxy } = await play({
      objects: secrets(20),
      args: `${args} -n ${broken},$NS`,
      faults: ({ namespace, process }) => [
        { match: new RegExp(`^DELETE .*/${broken}/`), status: 500 },
        { match: new RegExp(`^DELETE .*/${namespace}/`), after: 19, first: () => process().kill('SIGTERM') },
      ],
      // The failing deletes must still be waiting for their retries while the other namespace is swept.
      timeouts: { ...TEST_TIMEOUTS, firstRetry: 250 },
    });
    expect([code, deleted.length]).toEqual([1, 20]);
    expect(new Set(proxy.requests(new RegExp(`^DELETE .*/${broken}/`))).size).toBeLessThan(100);
  });

  test.each([1, 5])('when the owner look-ups of %i of them hang', async (count) => {
    const owned = times(20, (index) => secret(`job-${index}`, { owner: object('Widget', `w-${index}`) }));
    const stuck = await Promise.all(times(count, () => cluster.namespace(owned, { name: uniqueName('a') })));
    const healthy = countdown(100);
    const { code, report } = await play({
      objects: secrets(100),
      // The owners answer only when the healthy namespace is swept, so a run that waits for them runs out of time.
      args: `${args} -n ${stuck},$NS --timeout 2m`,
      faults: ({ namespace }) => [
        { match: /widgets\/w-/, first: () => healthy.reached },
        { match: new RegExp(`^DELETE .*/${namespace}/`), first: healthy.count, delayMs: 50 },
      ],
    });
    expect([code, report.errors, report.summary.results.done]).toEqual([0, [], 100 + 20 * count]);
  });

  test('when it has only reports, which wait for the deletes', async () => {
    const noisy = await cluster.namespace(
      times(100, (index) => job(`old-${index}`, { completed: '9h', age: '10h' })),
      { name: uniqueName('a') },
    );
    const config = rulesFile([{ prefix: 'old-', kinds: ['jobs'], action: 'report' }, { prefix: 'job-' }]);
    const deletes = countdown(3);
    // The Secrets need the search, so their plan is ready later than that of the Jobs. Until then, Events are slow.
    const { proxy, report } = await play({
      objects: secrets(3),
      args: `--config ${config} -n ${noisy},$NS --events --concurrency 2`,
      faults: [
        { match: /^DELETE/, first: deletes.count },
        { match: /^POST .*\/events/, first: () => Promise.race([deletes.reached, sleep(1000)]) },
      ],
    });
    const writes = proxy.requests(new RegExp(`^DELETE|^POST .*/${noisy}/events`));
    expect(report.summary.results.done).toBe(103);
    expect(writes.findLastIndex((request) => request.startsWith('DELETE'))).toBeLessThan(60);
  });

  test('when it holds an object nested 9,000 deep, which does no harm at all if it is excluded', async () => {
    const prefix = uniqueName('deep');
    const [odd, healthy] = await Promise.all(times(2, () => cluster.namespace([secret(prefix)])));
    const nested = `${'{"a":'.repeat(9000)}1${'}'.repeat(9000)}`;
    const item = JSON.stringify(object('ControllerRevision', 'deep', { namespace: odd, data: 'NESTED' }));
    // Injected, since a real one would fail the other tests that read all namespaces.
    const body = `{"kind":"ControllerRevisionList","apiVersion":"apps/v1","metadata":{},"items":[${item.replace('"NESTED"', nested)}]}`;
    const run = (flags) =>
      sweeperBehindProxy(`run --prefix ${prefix} -A --dry-run ${flags}-o json`, [
        { match: /controllerrevisions\?/, status: 200, body },
      ]);
    const [included, excluded] = [await run(''), await run(`--exclude-namespace ${odd} `)];
    expect([included.code, included.report.errors]).toEqual([
      1,
      [expect.stringContaining(`ControllerRevision/deep in the namespace ${odd}`)],
    ]);
    expect(excluded.code).toBe(0);
    for (const { report } of [included, excluded])
      expect(report.objects).toMatchObject([{ namespace: healthy, result: 'planned' }]);
  });
});

describe('Events', () => {
  test('are all written after a burst of 429s', async () => {
    const { report, namespace } = await play({
      objects: secrets(60),
      args: `${args} --events`,
      faults: [{ match: /^POST .*\/events/, status: 429, times: 40 }],
    });
    expect([report.warnings, await eventsIn(namespace)]).toEqual([[], 60]);
  });

  test("are written in one namespace although another's get 403", async () => {
    const refusing = await cluster.namespace(secrets(40), { name: uniqueName('a') });
    const { code, report, namespace } = await play({
      objects: secrets(40),
      args: `${args} --events -n ${refusing},$NS`,
      faults: [{ match: new RegExp(`^POST .*/${refusing}/events`), status: 403, reason: 'Forbidden' }],
    });
    expect([code, report.summary.results.done, await eventsIn(namespace)]).toEqual([0, 80, 40]);
    expect(report.warnings).toEqual([expect.stringMatching(`^40 Events not written: .*${refusing}`)]);
  });
});

describe('never-started Jobs', () => {
  const waiting = (count) =>
    times(count, (index) => {
      const owner = job(`job-${index}`, { status: { active: 1 } });
      return [owner, pod(`job-${index}-x`, { owner, phase: 'Pending' })];
    });

  test('share a fresh list of pods', async () => {
    const { deleted, proxy } = await play({ objects: waiting(60), args: `${args} --never-started 1h` });
    expect(deleted).toHaveLength(60);
    expect(proxy.requests(/pods\?/).length).toBeGreaterThan(1);
    expect(proxy.requests(/pods\?/).length).toBeLessThan(15);
  });

  test('are deleted although every list of pods takes 15 s', async () => {
    const { code, deleted, proxy } = await play({
      objects: waiting(2),
      args: `${args} --never-started 1h --timeout 2m`,
      faults: ({ skip }) => [{ match: /pods\?/, first: () => skip(15) }],
    });
    expect([code, deleted]).toEqual([0, ['Job/job-0', 'Job/job-1']]);
    expect(proxy.requests(/pods\?/).length).toBeLessThan(8);
  });
});

describe('150 owners of one kind', () => {
  const owners = times(150, (index) => object('Widget', `w-${index}`));
  const objects = [
    ...owners.map((owner, index) => secret(`job-${index}`, { owner })),
    owners[0],
    object('Widget', 'w-1', { incarnation: 'new' }),
  ];
  const SWEPT = 'jobs.batch,secrets,persistentvolumeclaims';
  const role = { list: `${SWEPT},pods`, delete: SWEPT, get: 'namespaces,widgets.example.com' };

  test.each([
    { how: 'with one list', role: undefined, requests: 1 },
    { how: 'one by one if the account may not list them', role, requests: 150 },
  ])('are read $how', async ({ role: granted, requests }) => {
    const { report, proxy, namespace } = await play({ objects, args: `${args} --dry-run`, role: granted });
    expect(proxy.requests(new RegExp(pathOf('Widget', namespace)))).toHaveLength(requests);
    expect(Object.entries(fatesOf(report)).filter(([, fate]) => fate !== 'delete planned')).toEqual([
      ['Secret/job-0', 'keep owner-alive'],
    ]);
  });
});
