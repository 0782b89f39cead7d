import { describe, expect, test } from '@jest/globals';
import { sharedCluster, uniqueName } from '../harness/cluster';
import { lagoonWork } from '../harness/incidents';
import { pathOf } from '../harness/kinds';
import { claim, job, labelsOf, object, pod, secret, times } from '../harness/objects';
import { play } from '../harness/scene';
import { fatesOf, sweeper } from '../harness/sweeper';

const cluster = sharedCluster();

/** Stores objects while the first request that fits is on its way, and lets `seconds` pass on the run's clock. */
const meanwhile =
  (match, objects, { seconds = 0, ...more } = {}) =>
  ({ namespace, skip }) => [
    { match, times: 1, first: () => cluster.store(objects, namespace).then(() => skip(seconds)), ...more },
  ];

describe('between the decision and the delete', () => {
  const [work, token] = [job('job-1', { completed: '2h' }), secret('job-1-token')];

  test('an object that is made anew survives', async () => {
    const { code, report, deleted } = await play({
      objects: [token],
      faults: meanwhile(/^DELETE/, [secret('job-1-token', { incarnation: 'new' })]),
    });
    expect([code, fatesOf(report), deleted]).toEqual([0, { 'Secret/job-1-token': 'delete changed' }, []]);
  });

  test('a Job that changes survives, with its Secret', async () => {
    const changed = job('job-1', { completed: '2h', labels: { 'sweeper/keep': 'true' } });
    const { code, report, deleted } = await play({
      objects: [work, token],
      faults: meanwhile(/^DELETE/, [changed]),
    });
    expect([code, fatesOf(report), deleted]).toEqual([
      0,
      { 'Job/job-1': 'delete changed', 'Secret/job-1-token': 'delete skipped' },
      [],
    ]);
  });

  test('a Job that is replaced while its delete is retried counts as changed, and keeps its Secret', async () => {
    const live = job('job-1', { incarnation: 'new', age: '1s', uses: token });
    const { report, deleted } = await play({
      objects: [work, token, pod('done', { owner: work, ended: '2h' })],
      faults: meanwhile(/^DELETE/, [live], { status: 503 }),
    });
    expect([fatesOf(report), deleted]).toEqual([
      { 'Job/job-1': 'delete changed', 'Secret/job-1-token': 'delete skipped' },
      [],
    ]);
    expect(report.objects[0]).not.toHaveProperty('takesAlong');
  });

  test('a Job that a finalizer holds keeps its Secret', async () => {
    const { report } = await play({
      objects: [job('job-1', { completed: '2h', finalizers: ['example.com/hold'] }), token],
    });
    expect(fatesOf(report)).toEqual({ 'Job/job-1': 'delete done', 'Secret/job-1-token': 'delete skipped' });
  });

  test('a Job that someone else deletes is no failure, and its Secret follows', async () => {
    const faults = ({ namespace }) => [
      {
        match: /^DELETE .*jobs/,
        first: () =>
          cluster.call('DELETE', pathOf('Job', namespace, 'job-1'), { propagationPolicy: 'Background' }),
      },
    ];
    const { code, report } = await play({ objects: [work, token], faults });
    expect([code, fatesOf(report)]).toEqual([
      0,
      { 'Job/job-1': 'delete gone', 'Secret/job-1-token': 'delete done' },
    ]);
  });

  test('a pod that changes is not nudged', async () => {
    const objects = lagoonWork('task', 'task', 'Running');
    const { report } = await play({
      objects,
      args: '--preset lagoon',
      faults: meanwhile(/^PATCH/, lagoonWork('task', 'task', 'Running', { written: '1s' })),
    });
    expect(fatesOf(report)).toEqual({ 'Pod/task': 'nudge changed' });
  });
});

describe('a never-started Job', () => {
  const [waiting, token] = [
    job('job-1', { age: '30h', status: { active: 1 } }),
    secret('job-1-token', { age: '30h' }),
  ];
  const podOf = (name, options) => pod(name, { age: '30h', owner: waiting, phase: 'Pending', ...options });
  const objects = [job('job-0', { age: '9d', completed: '9d' }), waiting, podOf('first', {}), token];
  const args = '--prefix job- --never-started 24h --concurrency 1';

  test('is deleted with its Secret while its pod still waits', async () => {
    expect((await play({ objects, args })).deleted).toEqual(['Job/job-0', 'Job/job-1', 'Secret/job-1-token']);
  });

  test.each([
    { name: 'its pod starts', late: podOf('first', { phase: 'Running', started: '1s' }) },
    {
      name: 'an init container starts',
      late: podOf('first', { status: { initContainerStatuses: [{ name: 'init', state: { running: {} } }] } }),
    },
    {
      name: 'its pod starts and has lost its label',
      late: podOf('first', { phase: 'Running', labels: { 'job-name': undefined } }),
    },
    { name: 'it gets a new pod', late: podOf('second', { age: '1s' }) },
  ])('stays with its Secret if $name just before the delete', async ({ late }) => {
    const { code, report, deleted } = await play({
      objects,
      args,
      faults: meanwhile(/^DELETE .*job-0$/, [late]),
    });
    expect([code, deleted, fatesOf(report)['Job/job-1']]).toEqual([
      0,
      ['Job/job-0'],
      expect.stringMatching(/^keep active-pod/),
    ]);
  });

  test('that comes to life keeps the rest of its group', async () => {
    const sibling = job('job-1-b', { age: '28h' });
    const config = cluster.file({
      version: 1,
      rules: [{ prefix: 'job-', neverStarted: '24h', group: '^job-\\d' }],
    });
    const faults = meanwhile(/^DELETE .*job-0$/, [podOf('first', { phase: 'Running', started: '1s' })]);
    const { report } = await play({
      objects: [...objects, sibling],
      args: `--config ${config} --concurrency 1`,
      faults,
    });
    expect(fatesOf(report)['Job/job-1-b']).toBe('keep group-active');
  });

  test('stays if its pods cannot be read again', async () => {
    const { code, deleted } = await play({
      objects,
      args,
      faults: [{ match: /pods\?/, after: 1, status: 403 }],
    });
    expect({ code, deleted }).toEqual({ code: 1, deleted: ['Job/job-0'] });
  });
});

describe('a run that lasts longer than its snapshot stays fresh', () => {
  const SLOW = { seconds: 15 };
  const first = job('job-1', { age: '9d', completed: '9d' });
  const args = '--prefix job- --concurrency 1';

  test('spares what has come into use, and still counts the Job that it has deleted', async () => {
    const [wanted, volume] = [secret('job-2-token'), claim('job-1-cache', { bound: true })];
    const objects = [first, volume, wanted, secret('job-3-token'), secret('job-4-token')];
    const { code, report } = await play({
      objects,
      args,
      faults: meanwhile(
        /^DELETE/,
        [pod('late', { age: '1s', uses: wanted }), job('job-3', { age: '1s' })],
        SLOW,
      ),
    });
    expect(code).toBe(0);
    expect(fatesOf(report)).toEqual({
      'Job/job-1': 'delete done',
      'PersistentVolumeClaim/job-1-cache': 'delete done',
      'Secret/job-2-token': 'keep in-use too-young',
      'Secret/job-3-token': 'keep job-kept',
      'Secret/job-4-token': 'delete done',
    });
  });

  test('spares an unchanged Secret that a new pod names in a string', async () => {
    const containers = [{ name: 'main', image: 'busybox', args: ['--from=job-2-token'] }];
    const { report } = await play({
      objects: [first, secret('job-2-token')],
      args,
      faults: meanwhile(/^DELETE/, [pod('late', { spec: { containers } })], SLOW),
    });
    expect(fatesOf(report)['Secret/job-2-token']).toBe('keep named-by');
  });

  test('sees a new mark on a Secret that a delete would take along', async () => {
    const owner = job('job-2', { completed: '2h' });
    const marked = secret('token', { owner, labels: { 'sweeper/keep': 'true' } });
    const { report } = await play({
      objects: [first, owner, secret('token', { owner })],
      args,
      faults: meanwhile(/^DELETE/, [marked], SLOW),
    });
    expect(fatesOf(report)).toEqual({ 'Job/job-1': 'delete done', 'Job/job-2': 'keep owns-kept' });
  });

  test('keeps a Job that has come to own a Secret that a live pod uses', async () => {
    const owner = job('job-2', { completed: '2h' });
    const result = secret('result', { owner });
    const faults = meanwhile(/^DELETE/, [result, pod('reader', { uses: result })], SLOW);
    const { report } = await play({ objects: [first, owner], args, faults });
    expect(fatesOf(report)['Job/job-2']).toBe('keep owns-kept');
  });

  const configOf = (...rules) =>
    `--concurrency 1 --config ${cluster.file({ version: 1, rules: rules.map((rule) => ({ prefix: 'job-', kinds: 'jobs', ...rule })) })}`;
  const boss = (phase) => object('Widget', 'boss', { status: { phase } });
  const owned = job('job-2', { completed: '2h', owner: boss('Running') });

  test('looks up the owner for a rule that takes a Job over', async () => {
    const { report, deleted } = await play({
      objects: [first, owned, boss('Running')],
      args: configOf(
        { when: 'size(pods) == 0', allowOwners: 'Widget' },
        { when: "owners.exists(owner, owner.status.phase == 'Done')" },
      ),
      faults: meanwhile(/^DELETE/, [pod('late', { owner: owned, ended: '2h' })], SLOW),
    });
    expect([deleted, fatesOf(report)['Job/job-2']]).toEqual([['Job/job-1'], 'keep condition-not-met']);
  });

  test('fails if a condition fails before a write', async () => {
    const { code, report } = await play({
      objects: [first, owned, boss('Done')],
      args: configOf({ when: "owners.all(owner, owner.status.phase == 'Done')", allowOwners: 'Widget' }),
      faults: meanwhile(/^DELETE/, [boss(undefined)], SLOW),
    });
    expect([code, report.errors]).toEqual([1, [expect.stringContaining('failed on Job/job-2')]]);
  });

  test('reads again before a retry too', async () => {
    const wanted = secret('job-2-token');
    const throttled = { status: 429, ...SLOW };
    const { code, deleted } = await play({
      objects: [wanted],
      faults: meanwhile(/^DELETE/, [pod('late', { uses: wanted })], throttled),
    });
    expect({ code, deleted }).toEqual({ code: 0, deleted: [] });
  });

  test('writes nothing more if it cannot read again', async () => {
    const faults = (scene) => [
      ...meanwhile(/^DELETE/, [], SLOW)(scene),
      { match: /pods\?/, after: 1, status: 403 },
    ];
    const { code, report } = await play({ objects: [first, secret('job-2')], args, faults });
    expect([code, fatesOf(report)]).toEqual([
      1,
      { 'Job/job-1': 'delete done', 'Secret/job-2': 'delete skipped' },
    ]);
  });

  test('does not nudge for an owner that has ended meanwhile', async () => {
    const objects = [
      ...lagoonWork('task', 'a', 'Running', { ended: '50m' }),
      ...lagoonWork('task', 'b', 'Running'),
    ];
    const [ended] = lagoonWork('task', 'b', 'Complete');
    const { report } = await play({
      objects,
      args: '--preset lagoon --concurrency 1',
      faults: meanwhile(/^PATCH/, [ended], SLOW),
    });
    expect(fatesOf(report)).toEqual({ 'Pod/a': 'nudge done', 'Pod/b': 'keep condition-not-met' });
  });

  test('under -A reads many namespaces again in one go', async () => {
    const leftover = secret(uniqueName('spread'));
    const namespaces = await Promise.all(times(12, () => cluster.namespace([leftover])));
    const spared = namespaces.toSorted().at(-1);
    const faults = ({ skip }) =>
      meanwhile(/^DELETE/, [pod('late', { uses: leftover })], SLOW)({ namespace: spared, skip });
    const { report, proxy } = await play({
      // Under a cap, every namespace is planned before the first delete, however busy the machine is.
      args: `--prefix ${leftover.metadata.name} -A --concurrency 1 --max-deletes 100`,
      faults,
    });
    expect(
      report.objects.filter(({ result }) => result !== 'done').map(({ namespace }) => namespace),
    ).toEqual([spared]);
    expect(proxy.requests(/^GET .*namespaces\//)).toEqual([]);
  });
});

test('two runs at once both succeed', async () => {
  const objects = times(100, (id) => [job(`job-${id}`, { completed: '2h' }), secret(`job-${id}-token`)]);
  const namespace = await cluster.namespace(objects);
  const runs = await Promise.all(
    times(2, () => sweeper('run --prefix job- -o json', { kubeconfig: cluster.kubeconfig({ namespace }) })),
  );
  expect(runs.map(({ code }) => code)).toEqual([0, 0]);
  expect(await cluster.deletedOf(objects, namespace)).toEqual(labelsOf(objects));
});
