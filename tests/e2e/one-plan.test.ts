import { describe, expect, test } from '@jest/globals';
import { sharedCluster, uniqueName } from '../harness/cluster';
import { ago, job, object, pod, secret, times, workload } from '../harness/objects';
import { play } from '../harness/scene';
import { fatesOf, sweeper } from '../harness/sweeper';
import { asAdmin, rowOf } from './runs';

const cluster = sharedCluster();
const done = (name, options = {}) => job(name, { age: '9d', completed: '9d', ...options });
const marked = { age: '9d', annotations: { 'sweeper/marked': ago('25h') } };

test('a Job stays if a Secret that it owns is written to during the run, which restarts its grace period', async () => {
  const work = done('job-1', marked);
  const { report, deleted } = await play({
    objects: [
      done('job-0', { ...marked, age: '20d', completed: '20d' }),
      work,
      secret('job-1-token', { ...marked, owner: work }),
    ],
    args: '--prefix job- --grace 24h --concurrency 1',
    faults: ({ namespace, skip }) => {
      const written = secret('job-1-token', { ...marked, owner: work, written: '1s' });
      return [
        { match: /^DELETE/, times: 1, first: () => cluster.store([written], namespace).then(() => skip(15)) },
      ];
    },
  });
  expect([deleted, fatesOf(report)['Job/job-1']]).toEqual([['Job/job-0'], 'keep in-grace']);
});

describe('explain', () => {
  const [work, live] = [done('job-1'), job('job-2')];
  const link = object('Widget', 'link', { owner: work });
  const WITH_JOB = 'it is deleted with its owner Job/job-1';

  test.each([
    { name: 'that no rule selects', objects: [secret('db', { owner: work })], note: WITH_JOB },
    {
      name: 'that its rule keeps',
      objects: [secret('db', { owner: work, age: '1m' })],
      args: '--prefix db',
      note: WITH_JOB,
    },
    {
      name: 'of a kind that the run does not read',
      objects: [secret('db', { owner: work })],
      args: '--kinds jobs --references jobs',
      note: WITH_JOB,
    },
    {
      name: 'below an owner that the run does not read',
      objects: [link, secret('db', { owner: link })],
      args: '--references jobs',
      note: 'it is deleted with its owner Widget/link, because the run deletes Job/job-1',
    },
    { name: 'that has another owner which stays', objects: [live, secret('db', { owner: [work, live] })] },
  ])('says whether the run deletes with its owner an object $name', async ({ objects, args, note }) => {
    const command = `explain secret/db -n ${await cluster.namespace([work, ...objects])} --prefix job-${args ? ` ${args}` : ''}`;
    const [{ stdout }, { report }] = [await asAdmin(command), await asAdmin(`${command} -o json`)];
    expect(report.objects.map((each) => each.note)).toEqual([note]);
    expect(stdout.split('\n')[0].endsWith('would delete with its owner')).toBe(note !== undefined);
    expect(stdout.includes('Job/job-1')).toBe(note !== undefined);
  });
});

test.each([
  {
    references: 'jobs',
    user: workload('CronJob', 'nightly', { uses: secret('job-key') }),
    says: /Secret\/job-key.*reads no cronjobs\.batch/,
  },
  { references: 'all', user: workload('CronJob', 'nightly', { uses: secret('job-key') }) },
  {
    references: 'all',
    user: object('Widget', 'w', { spec: { key: 'job-key' } }),
    says: /keeps .*Secret\/job-key.*optional read.*widgets/,
  },
  { references: 'complete', user: object('Widget', 'w', { spec: { key: 'job-key' } }) },
])(
  '--from says whether a run under $references may miss the $user.kind that keeps a Secret',
  async ({ references, user, says }) => {
    const items = [secret('job-key'), user, pod('p')].map((each) => ({
      ...each,
      metadata: { ...each.metadata, namespace: 'ci' },
    }));
    const { report } = await sweeper(
      `run --prefix job- --references ${references} --from ${cluster.file({ kind: 'List', items })} -o json`,
    );
    expect(rowOf(report, 'job-key').action).toBe('keep');
    expect(report.notices.filter((notice) => notice.includes('job-key'))).toEqual(
      says ? [expect.stringMatching(says)] : [],
    );
  },
);

describe('--only', () => {
  const planOf = (...objects) => cluster.file({ version: 1, dryRun: true, objects });

  test('lets an object that is in use again lose its mark, and does not count it as a leftover', async () => {
    const key = secret('job-db', marked);
    const { code, report, namespace } = await play({
      objects: [key, pod('p', { uses: key })],
      args: `--prefix job- --grace 24h --only ${planOf()} --fail-on-orphans`,
    });
    expect([code, rowOf(report, 'job-db')]).toMatchObject([
      0,
      { action: 'unmark', result: 'done', reasons: [{ code: 'in-use' }] },
    ]);
    expect((await cluster.get('Secret', namespace, 'job-db')).metadata.annotations).toBeUndefined();
  });

  test.each([
    { rule: 'tenants', args: '', code: 2, says: /"tenants".*pass the same rules/ },
    { rule: 'tenants', args: ' --prefix other-', code: 0, says: /1 of 1 reviewed step/ },
    { rule: 'sourcegraph', args: '', code: 0, says: /1 of 1 reviewed step/ },
  ])(
    'with a step of the rule $rule and the flags "$args" exits $code',
    async ({ rule, args, code, says }) => {
      const key = secret('job-1');
      const step = { uid: key.metadata.uid, rule, action: 'delete', result: 'planned' };
      const result = await play({ objects: [key], args: `--only ${planOf(step)}${args}` });
      expect([result.code, result.deleted, result.stderr]).toEqual([code, [], expect.stringMatching(says)]);
    },
  );
});

test.each([
  {
    name: 'a run spends it where the account may delete',
    flags: '',
    mayDelete: true,
    taken: { closed: 0, open: 2 },
  },
  { name: 'its dry run does too', flags: ' --dry-run', mayDelete: true, taken: { closed: 3, open: 2 } },
  {
    name: '--read-only spends it everywhere',
    flags: ' --read-only',
    mayDelete: true,
    taken: { closed: 2, open: 0 },
  },
  {
    name: 'so does the dry run of an account that only reads',
    flags: ' --dry-run',
    mayDelete: false,
    taken: { closed: 2, open: 0 },
  },
])('--max-deletes: $name', async ({ flags, mayDelete, taken }) => {
  const [prefix, user] = [uniqueName('cap'), uniqueName('user')];
  const secrets = (age) => times(3, (index) => secret(`${prefix}-${index}`, { age }));
  const names = {
    closed: await cluster.namespace(secrets('9d')),
    open: await cluster.namespace(secrets('2d')),
  };
  await cluster.grant(undefined, { list: 'secrets,jobs.batch,pods,persistentvolumeclaims,namespaces' }, user);
  if (mayDelete) await cluster.grant(names.open, { delete: 'secrets' }, user);
  const { report } = await asAdmin(
    `run --prefix ${prefix} --kinds secrets --references jobs -A --as ${user} --max-deletes 2${flags} -o json`,
  );
  const countIn = (namespace) =>
    report.objects.filter((each) => each.namespace === namespace && ['planned', 'done'].includes(each.result))
      .length;
  expect({ closed: countIn(names.closed), open: countIn(names.open) }).toEqual(taken);
});

test.each([
  {
    name: 'is not listed if one delete fails',
    faults: [{ match: /^DELETE .*job-2/, status: 403 }],
    listed: [],
    logged: 0,
  },
  {
    name: 'is listed under both, and logged with the last',
    faults: [],
    listed: ['job-1', 'job-2'],
    logged: 1,
  },
])('what two Jobs own $name', async ({ faults, listed, logged }) => {
  const owners = [done('job-1'), done('job-2')];
  const { report, stderr } = await play({
    objects: [...owners, secret('shared', { owner: owners })],
    faults,
  });
  expect(report.objects.filter(({ takesAlong }) => takesAlong).map(({ name }) => name)).toEqual(listed);
  expect(stderr.split('Secret/shared')).toHaveLength(logged + 1);
});
