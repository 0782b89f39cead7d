import { readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { sharedCluster, uniqueName } from '../harness/cluster';
import { pathOf } from '../harness/kinds';
import { ago, job, object, secret, workload } from '../harness/objects';
import { play } from '../harness/scene';
import { fatesOf } from '../harness/sweeper';
import { after } from '../harness/time';
import { asAdmin, patchableJob, reasonOf, rowOf, rulesFile, startWebhook, userWithRoles } from './runs';

const cluster = sharedCluster();
const args = '--prefix job- --references jobs';
const marked = (age, options = {}) => ({
  age: '200d',
  annotations: { 'sweeper/marked': ago(age) },
  ...options,
});
const SWEPT = 'jobs.batch,secrets,persistentvolumeclaims';
const SWEEPER = { list: `${SWEPT},pods`, delete: SWEPT, get: 'namespaces' };

describe('--grace', () => {
  test('the JSON, log, Events, metrics, webhook, table, Markdown and `explain` show what is marked and when it is due', async () => {
    const [webhook, metricsFile] = [await startWebhook(), cluster.file('')];
    const fresh = secret('job-1', { written: '3h' });
    const { code, report, stderr, namespace } = await play({
      objects: [fresh],
      args: `${args} --grace 24h --events --fail-on-orphans --metrics-file ${metricsFile} --webhook ${webhook.url}`,
    }).finally(webhook.close);
    const { annotations } = (await cluster.get('Secret', namespace, 'job-1')).metadata;
    const dueSeconds = Date.parse(annotations['sweeper/marked']) / 1000 + 86_400;
    const dueAt = new Date(dueSeconds * 1000).toISOString().replace('.000', '');

    expect([code, report.summary, report.objects]).toMatchObject([
      3,
      { inGrace: 1, nextDueAt: dueAt },
      [{ action: 'mark', result: 'done', dueAt }],
    ]);
    expect(stderr).toMatch(
      new RegExp(`marked Secret/job-1 .*rule \\S+, uid ${fresh.metadata.uid}.*${dueAt}`),
    );
    expect(await cluster.list('Event', namespace)).toMatchObject([
      {
        type: 'Warning',
        reason: 'Marked',
        message: expect.stringMatching(`${dueAt}.*sweeper/keep.*flux-client-side-apply`),
      },
    ]);
    const metrics = readFileSync(metricsFile, 'utf8');
    expect(metrics).toContain('\nsweeper_in_grace_objects 1\n');
    expect(metrics).toContain(`\nsweeper_next_due_timestamp_seconds ${dueSeconds}\n`);
    expect(webhook.posts).toMatchObject([
      { text: expect.stringMatching(`marked 1 Secret.*job-1.*${dueAt}`) },
    ]);

    for (const command of ['run', 'run -o markdown', 'explain secret/job-1']) {
      const { stdout } = await asAdmin(`${command} ${args} --grace 24h -n ${namespace}`);
      expect(stdout.replaceAll('&#8203;', '')).toMatch(new RegExp(`in-grace.*${dueAt}`, 's'));
    }
    expect(await cluster.list('Event', namespace)).toHaveLength(1);
  });

  test('each mark is decided by its time, the cap counts deletes only, and a waiting object is not written', async () => {
    const revived = secret('job-revived', marked('2d'));
    const user = job('job-user', marked('3d', { completed: '199d', uses: revived }));
    const { report, proxy } = await play({
      objects: [
        secret('job-due', marked('25h', { age: '100d' })),
        secret('job-waiting', marked('23h')),
        secret('job-overdue', marked('37d')),
        secret('job-future', marked('-1d')),
        secret('job-touched', marked('3d', { written: '2d' })),
        secret('job-typo', { annotations: { 'sweeper/marked': 'yesterday' } }),
        ...[revived, user, workload('Deployment', 'shop', { uses: revived })],
      ],
      args: '--prefix job- --grace 24h --max-deletes 1',
    });
    expect(fatesOf(report)).toEqual({
      'Job/job-user': 'delete done',
      'Secret/job-due': 'keep limit-reached',
      'Secret/job-waiting': 'keep in-grace',
      'Secret/job-overdue': 'mark done',
      'Secret/job-future': 'mark done',
      'Secret/job-touched': 'mark done',
      'Secret/job-typo': 'mark done',
      'Secret/job-revived': 'unmark done',
    });
    expect(proxy.requests(/^PATCH .*job-(due|waiting)/)).toEqual([]);
  });

  test('a slow run still marks a Job with its Secret, with one time, and spares what has come into use', async () => {
    const [token, wanted] = [secret('job-1-token', { age: '8h' }), secret('job-2', { age: '4h' })];
    const { report, namespace } = await play({
      objects: [patchableJob('job-1', { age: '9h', completed: '8h', uses: token }), token, wanted],
      args: '--prefix job- --grace 24h --concurrency 1',
      faults: (scene) => [
        {
          match: /^PATCH/,
          times: 1,
          first: () =>
            cluster
              .store([workload('Deployment', 'shop', { uses: wanted })], scene.namespace)
              .then(() => scene.skip(20)),
        },
      ],
    });
    expect(fatesOf(report)).toEqual({
      'Job/job-1': 'mark done',
      'Secret/job-1-token': 'mark done',
      'Secret/job-2': 'keep in-use',
    });
    const stored = [
      await cluster.get('Job', namespace, 'job-1'),
      await cluster.get('Secret', namespace, 'job-1-token'),
    ];
    expect(stored[0].metadata.annotations).toEqual(stored[1].metadata.annotations);
  });

  test('needs patch, which `sweeper rbac` grants, and its mark is no sign of life for a rule without it', async () => {
    const objects = [secret('job-1', { written: '3h' })];
    const { report, namespace } = await play({ objects, args: `${args} --grace 24h`, role: SWEEPER });
    expect(report.errors).toEqual([expect.stringContaining('(patch jobs.batch, secrets')]);
    const flags = `${args} -n ${namespace}`;
    const user = await userWithRoles((await asAdmin(`rbac ${flags} --grace 24h`)).stdout, namespace);
    const fate = async (more) => fatesOf((await asAdmin(`run ${flags} --as ${user} ${more} -o json`)).report);
    expect([await fate('--strict --grace 24h'), await fate('--strict')]).toEqual([
      { 'Secret/job-1': 'mark done' },
      { 'Secret/job-1': 'delete done' },
    ]);
  });

  test('a reviewed plan that marks an object does not allow its delete', async () => {
    const namespace = await cluster.namespace([secret('job-1')]);
    const run = (flags) => asAdmin(`run ${args} -n ${namespace} ${flags} -o json`);
    // As a formatter or an editor may save it.
    const plan = cluster.file(
      `\ufeff${JSON.stringify((await run('--grace 24h --dry-run')).report, null, 2)}\r\n`,
    );
    expect(fatesOf((await run(`--only ${plan}`)).report)).toEqual({ 'Secret/job-1': 'keep not-in-plan' });
    expect(fatesOf((await run(`--only ${plan} --grace 24h`)).report)).toEqual({
      'Secret/job-1': 'mark done',
    });
  });
});

describe('a mark on a Namespace', () => {
  test.each(['-n', '-A'])('counts for its objects under %s, and a typo fails no run', async (where) => {
    const leftover = secret(uniqueName('team'));
    const marks = [
      { labels: { 'sweeper/keep': 'true' } },
      { annotations: { 'sweeper/keep-until': '2999-01-31' } },
      { annotations: { 'sweeper/keep-until': '2001-01-31' } },
      { labels: { 'sweeper/ttl': '7d' } },
      { annotations: { 'sweeper/ttl': 'a week' } },
    ];
    const namespaces = await Promise.all(marks.map(() => cluster.namespace([leftover])));
    for (const [index, metadata] of marks.entries())
      await cluster.call('PATCH', pathOf('Namespace', undefined, namespaces[index]), { metadata });
    const { code, report } = await asAdmin(
      `run --prefix ${leftover.metadata.name} --references jobs --strict ${where === '-A' ? where : `-n ${namespaces}`} -o json`,
    );
    const rows = namespaces.map((name) => report.objects.find(({ namespace }) => namespace === name));
    expect([code, rows]).toMatchObject([
      0,
      [
        { reasons: [{ code: 'protected', message: expect.stringContaining('its namespace') }] },
        {
          reasons: [{ code: 'protected' }],
          dueAt: expect.stringMatching(/^2999-0(1-31T23:59:59|2-01T00:00:00)Z/),
        },
        { result: 'done' },
        { reasons: [{ code: 'too-young' }] },
        { reasons: [{ code: 'protected' }] },
      ],
    ]);
    expect(report.notices).toEqual([expect.stringMatching(`${namespaces[4]}.*"a week"`)]);
  });

  test('that is set during a slow run keeps the rest', async () => {
    const keep = { metadata: { labels: { 'sweeper/keep': 'true' } } };
    const { report } = await play({
      objects: [secret('job-1', { age: '9h' }), secret('job-2')],
      args: `${args} --concurrency 1`,
      faults: ({ namespace, skip }) => [
        {
          match: /^DELETE/,
          first: () =>
            cluster.call('PATCH', pathOf('Namespace', undefined, namespace), keep).then(() => skip(20)),
        },
      ],
    });
    expect(fatesOf(report)).toEqual({ 'Secret/job-1': 'delete done', 'Secret/job-2': 'keep protected' });
  });

  test('that cannot be read because the request fails is an error, and nothing is deleted', async () => {
    const { code, deleted } = await play({
      objects: [secret('job-1')],
      args,
      faults: [{ match: /^GET \/api\/v1\/namespaces\/[^/]+$/, after: 1, status: 400 }],
    });
    expect([code, deleted]).toEqual([1, []]);
  });
});

describe('a mark on an owner in allowOwners', () => {
  const owners = [
    object('Widget', 'kept', { labels: { 'sweeper/keep': 'true' } }),
    object('Widget', 'slow', { annotations: { 'sweeper/ttl': '7d' } }),
    object('Widget', 'plain'),
  ];
  const objects = [...owners, ...owners.map((owner) => secret(`job-${owner.metadata.name}`, { owner }))];
  const withOwners = () =>
    `--config ${rulesFile([{ prefix: 'job-', references: 'jobs', allowOwners: ['Widget'] }])}`;

  test('counts for what it owns', async () => {
    const { report, namespace } = await play({ objects, args: withOwners() });
    expect(fatesOf(report)).toEqual({
      'Secret/job-kept': 'keep protected',
      'Secret/job-slow': 'keep too-young',
      'Secret/job-plain': 'delete done',
    });
    expect(reasonOf(report, 'job-kept')).toContain('Widget/kept');
    const { metadata } = await cluster.get('Secret', namespace, 'job-slow');
    expect(rowOf(report, 'job-slow').dueAt).toBe(after(metadata.creationTimestamp, '7d'));
  });

  test('is not requested by an account that may not read it, and the run passes --strict with a notice', async () => {
    const { code, deleted, proxy, report } = await play({
      objects,
      args: `${withOwners()} --strict`,
      role: SWEEPER,
    });
    expect([code, deleted.length, proxy.requests(/widgets/)]).toEqual([0, 3, []]);
    expect(report.notices).toEqual([expect.stringContaining('widgets.example.com')]);
  });

  test('keeps what it owns if the request for it fails', async () => {
    const { code, deleted } = await play({
      objects,
      args: withOwners(),
      faults: [{ match: /widgets\/(kept|slow)/, status: 400 }],
    });
    expect([code, deleted]).toEqual([1, ['Secret/job-plain']]);
  });
});
