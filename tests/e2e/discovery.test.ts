import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { startControlPlane } from '../harness/control-plane';
import { pathOf } from '../harness/kinds';
import { object, pod, secret } from '../harness/objects';
import { eventually } from '../harness/processes';
import { play } from '../harness/scene';
import { fatesOf } from '../harness/sweeper';

let plane;
let cluster;

/** A cluster of its own, with a dead metrics server and without the systems of two presets. */
beforeAll(async () => {
  plane = await startControlPlane();
  ({ cluster } = plane);
  const service = { namespace: 'kube-system', name: 'metrics-server' };
  const spec = {
    group: 'metrics.k8s.io',
    version: 'v1beta1',
    service,
    insecureSkipTLSVerify: true,
    groupPriorityMinimum: 100,
    versionPriority: 100,
  };
  await cluster.create({ kind: 'APIService', metadata: { name: 'v1beta1.metrics.k8s.io' }, spec });
  for (const name of ['ephemeralrunners.actions.github.com', 'githubactionrunners.garo.tietoevry.com']) {
    await cluster.call('DELETE', pathOf('CustomResourceDefinition', undefined, name));
  }
  const answers = async (path) => JSON.stringify(await cluster.request('GET', path));
  await eventually('the dead API', async () =>
    (await answers('/apis/metrics.k8s.io/v1beta1')).includes('"status":503'),
  );
  await eventually(
    'the removals',
    async () =>
      !/garo|"ephemeralrunners"/.test(
        (await answers('/apis')) + (await answers('/apis/actions.github.com/v1alpha1')),
      ),
  );
});
afterAll(() => plane?.stop());

const widgets = [
  object('Widget', 'job-failed', { status: { phase: 'Failed' } }),
  object('Widget', 'job-ready', { status: { phase: 'Ready' } }),
];
const withRule = (rule) =>
  `--config ${cluster.file({ version: 1, rules: [{ prefix: 'job-', when: "object.status.phase == 'Failed'", ...rule }] })}`;

test.each(['widgets', 'Widget', 'widgets.example.com', 'widgets.v1.example.com'])(
  '%s is found, whatever other API is dead',
  async (kinds) => {
    const { code, report } = await play({ cluster, objects: widgets, args: withRule({ kinds }) });
    expect([code, report.warnings, fatesOf(report)]).toEqual([
      0,
      [],
      { 'Widget/job-failed': 'delete done', 'Widget/job-ready': 'keep condition-not-met' },
    ]);
  },
);

test.each([
  {
    name: 'a kind that is not served',
    rule: { kinds: ['secrets', 'gadgets.example.com'] },
    code: 1,
    says: 'does not serve gadgets.example.com',
  },
  {
    name: 'a kind in the dead API',
    rule: { kinds: ['secrets', 'pods.metrics.k8s.io'] },
    code: 1,
    says: 'discovery of /apis/metrics.k8s.io/v1beta1 failed',
  },
  {
    name: 'a kind that is not namespaced',
    rule: { kinds: ['secrets', 'cacti.example.com'] },
    code: 2,
    says: 'only namespaced kinds',
  },
])('$name stops the run', async ({ rule, code, says }) => {
  const result = await play({
    cluster,
    objects: [secret('job-1')],
    args: withRule({ ...rule, when: 'true' }),
  });
  expect([result.code, result.deleted, result.report.errors]).toEqual([
    code,
    [],
    [expect.stringContaining(says)],
  ]);
});

test('an owner in the dead API is unknown, and not gone', async () => {
  const owner = object('PodMetrics', 'x', { apiVersion: 'metrics.k8s.io/v1beta1' });
  const { code, report } = await play({ cluster, objects: [secret('job-1', { owner })] });
  expect([code, fatesOf(report)]).toEqual([1, { 'Secret/job-1': 'keep owner-unknown' }]);
});

test('a preset whose system is not installed says so', async () => {
  const notInstalled = [expect.stringContaining('is for a system that is not installed here')];
  expect((await play({ cluster, args: '--preset arc' })).report).toMatchObject({
    exitCode: 1,
    errors: notInstalled,
  });
  expect((await play({ cluster, args: '--preset garo' })).report).toMatchObject({
    exitCode: 0,
    warnings: notInstalled,
  });
});

test('an expression that fails keeps its object and fails the run, and the others go', async () => {
  const { code, report } = await play({
    cluster,
    objects: [...widgets, object('Widget', 'job-new')],
    args: withRule({ kinds: 'widgets' }),
  });
  expect([code, report.errors]).toEqual([
    1,
    [expect.stringMatching(/failed on Widget\/job-new: no such key in `.*status`/)],
  ]);
  expect(fatesOf(report)).toMatchObject({
    'Widget/job-failed': 'delete done',
    'Widget/job-new': 'keep condition-not-met',
  });
});

test('an expression cannot make a delete cascade into running work', async () => {
  const { deleted } = await play({
    cluster,
    objects: [...widgets, pod('worker', { owner: widgets[0] })],
    args: withRule({ kinds: 'widgets', when: 'true' }),
  });
  expect(deleted).toEqual(['Widget/job-ready']);
});
