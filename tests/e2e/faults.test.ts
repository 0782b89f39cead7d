import { describe, expect, test } from '@jest/globals';
import { sharedCluster } from '../harness/cluster';
import { lagoonWork } from '../harness/incidents';
import { job, object, pod, SECRET_VALUE, secret, times } from '../harness/objects';
import { play } from '../harness/scene';
import { fatesOf, TEST_TIMEOUTS } from '../harness/sweeper';

const cluster = sharedCluster();
const used = secret('job-used');
const objects = [secret('job-1'), used, pod('app', { uses: used })];
const PODS = /^GET .*\/pods\?/;
const SECRETS = /^GET .*\/secrets\?/;

describe('a read that fails is never taken for "nothing there"', () => {
  const list = (fields) => JSON.stringify({ apiVersion: 'v1', metadata: {}, ...fields });
  test.each([
    {
      name: 'a server error that lasts',
      fault: { status: 500 },
      says: /cannot list pods .*injected fault \(500\)/,
    },
    { name: 'a refusal', fault: { status: 403, reason: 'Forbidden' }, says: /403 Forbidden/ },
    {
      name: "a gateway's page",
      fault: { status: 200, body: '<html>Please sign in</html>' },
      says: /not a list of pods/,
    },
    {
      name: "a gateway's 404",
      fault: { status: 404, body: 'no route' },
      says: /something other than Kubernetes/,
    },
    {
      name: 'a redirect',
      fault: { status: 302, body: '', headers: { Location: '/login' } },
      says: /HTTP 302/,
    },
    { name: 'an empty object', fault: { status: 200, body: '{}' }, says: /not a list of pods/ },
    {
      name: 'a list of another kind',
      fault: { status: 200, body: list({ kind: 'ServiceList', items: [] }) },
      says: /not a list of pods/,
    },
    {
      name: 'a list without its items',
      fault: { status: 200, body: list({ kind: 'PodList' }) },
      says: /not a list of pods/,
    },
    { name: 'answers that are always cut', fault: { cut: 'half' as const }, says: /connection broke/ },
    { name: 'no Date header', fault: { headers: { Date: undefined } }, says: /no Date header/ },
    {
      name: 'a table of Secrets without their type',
      fault: { match: SECRETS, status: 200, body: list({ kind: 'Table', columnDefinitions: [], rows: [] }) },
      says: /not a list of secrets/,
    },
  ])('$name', async ({ fault, says }) => {
    const { code, deleted, report } = await play({ objects, faults: [{ match: PODS, ...fault }] });
    expect({ code, deleted, errors: report.errors }).toEqual({
      code: 1,
      deleted: [],
      errors: [expect.stringMatching(says)],
    });
  });

  test("a gateway's 404 for an owner does not mean that it is gone", async () => {
    const owned = [secret('job-1', { owner: object('Widget', 'w') }), secret('job-2')];
    const { code, deleted } = await play({
      objects: owned,
      faults: [{ match: /widgets\/w$/, status: 404, body: 'no route' }],
    });
    expect({ code, deleted }).toEqual({ code: 1, deleted: ['Secret/job-2'] });
  });

  test('it stops its own namespace and no other', async () => {
    const broken = await cluster.namespace(objects);
    const faults = [{ match: new RegExp(`${broken}/pods`), status: 403, reason: 'Forbidden' }];
    const { code, deleted } = await play({ objects, faults, args: `--prefix job- -n ${broken},$NS` });
    expect([code, deleted, await cluster.deletedOf(objects, broken)]).toEqual([1, ['Secret/job-1'], []]);
  });
});

describe('a passing fault is retried', () => {
  test.each([
    { name: 'server errors', fault: { match: PODS, times: 3, status: 503 } },
    { name: 'half an answer', fault: { match: PODS, times: 1, cut: 'half' as const } },
    { name: 'a dropped connection', fault: { match: SECRETS, times: 2, cut: 'all' as const } },
    { name: 'a throttled access review', fault: { match: /^POST/, times: 2, status: 429 } },
    { name: 'a throttled delete', fault: { match: /^DELETE/, times: 2, status: 429 } },
  ])('$name', async ({ fault }) => {
    const { code, deleted } = await play({ objects, faults: [fault] });
    expect({ code, deleted }).toEqual({ code: 0, deleted: ['Secret/job-1'] });
  });

  test('a request that gets no answer', async () => {
    const { code, deleted } = await play({
      objects,
      faults: [{ match: PODS, times: 1, hang: true }],
      timeouts: { ...TEST_TIMEOUTS, request: 3000 },
    });
    expect({ code, deleted }).toEqual({ code: 0, deleted: ['Secret/job-1'] });
  });

  test('no sooner than Retry-After asks', async () => {
    const { code, proxy } = await play({
      objects,
      faults: [{ match: PODS, times: 1, status: 429, headers: { 'Retry-After': '2' } }],
    });
    const [first, second] = proxy.traffic.filter(({ request }) => PODS.test(request));
    expect(code).toBe(0);
    expect(second.at - first.at).toBeGreaterThanOrEqual(2000);
  });

  test('an expired page token starts the list again', async () => {
    const many = [...objects, ...times(600, (index) => pod(`a-${index}`))];
    const { deleted, proxy, report } = await play({
      objects: many,
      faults: [{ match: /pods.*continue=/, times: 1, status: 410, reason: 'Expired' }],
    });
    expect({ deleted, read: report.summary.read }).toEqual({ deleted: ['Secret/job-1'], read: many.length });
    expect(proxy.requests(PODS).map((request) => request.includes('continue='))).toEqual([
      false,
      true,
      false,
      true,
    ]);
  });
});

describe('a write that fails', () => {
  const twoJobs = [1, 2].flatMap((id) => [job(`job-${id}`, { completed: '2h' }), secret(`job-${id}-token`)]);

  test.each([
    { name: 'a refusal', fault: { status: 403, reason: 'Forbidden' } },
    { name: "a gateway's 404", fault: { status: 404, body: 'no route' } },
    { name: "a gateway's 200", fault: { status: 200, body: '<html>ok</html>' } },
  ])('with $name stops only its own group', async ({ fault }) => {
    const { code, report } = await play({
      objects: twoJobs,
      faults: [{ match: /^DELETE .*jobs\/job-1$/, ...fault }],
    });
    expect({ code, errors: report.errors }).toEqual({
      code: 1,
      errors: [expect.stringContaining('cannot delete Job/job-1')],
    });
    expect(fatesOf(report)).toEqual({
      'Job/job-1': 'delete failed',
      'Secret/job-1-token': 'delete skipped',
      'Job/job-2': 'delete done',
      'Secret/job-2-token': 'delete done',
    });
  });

  test('is only a warning if it is an Event', async () => {
    const { code, deleted, report } = await play({
      objects,
      args: '--prefix job- --events',
      faults: [{ match: /^POST .*events$/, status: 500 }],
    });
    expect({ code, deleted, warnings: report.warnings }).toEqual({
      code: 0,
      deleted: ['Secret/job-1'],
      warnings: [expect.stringContaining('1 Event not written')],
    });
  });
});

describe('a write whose answer is lost is reported as done, with its Event', () => {
  test.each([
    { name: 'a delete', objects: [secret('job-1')], fate: { 'Secret/job-1': 'delete done' } },
    {
      name: 'a delete that a finalizer holds',
      objects: [secret('job-1', { finalizers: ['example.com/hold'] })],
      fate: { 'Secret/job-1': 'delete done' },
    },
    {
      name: 'a nudge',
      objects: lagoonWork('task', 'a', 'Running'),
      args: '--preset lagoon',
      fate: { 'Pod/a': 'nudge done' },
    },
  ])('$name', async ({ objects: given, args = '--prefix job-', fate }) => {
    const { report, namespace } = await play({
      objects: given,
      args: `${args} --events`,
      faults: [{ match: /^(DELETE|PATCH)/, times: 1, cut: 'all' }],
    });
    expect(fatesOf(report)).toEqual(fate);
    expect(await cluster.list('Event', namespace)).toHaveLength(1);
  });

  test('but not if it did not land, and someone else changed the object', async () => {
    const faults = ({ namespace }) => [
      {
        match: /^DELETE/,
        times: 1,
        status: 503,
        first: () => cluster.store([secret('job-1', { written: '1s' })], namespace),
      },
    ];
    expect(fatesOf((await play({ objects: [secret('job-1')], faults })).report)).toEqual({
      'Secret/job-1': 'delete changed',
    });
  });
});

test("a validation error, which may quote a pod's environment, is not repeated", async () => {
  const body = JSON.stringify({ kind: 'Status', reason: 'Invalid', message: `env: ${SECRET_VALUE}` });
  const { report } = await play({
    objects: lagoonWork('task', 'a', 'Running'),
    args: '--preset lagoon',
    faults: [{ match: /^PATCH/, status: 422, body }],
  });
  expect(report.errors).toEqual([expect.stringContaining('the server refused it (422 Invalid)')]);
});
