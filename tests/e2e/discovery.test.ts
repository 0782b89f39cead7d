import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { startControlPlane } from '../harness/control-plane';
import { pathOf } from '../harness/kinds';
import { object, pod, secret } from '../harness/objects';
import { eventually } from '../harness/processes';
import { play } from '../harness/scene';
import { fatesOf, sweeper, TEST_TIMEOUTS } from '../harness/sweeper';

let plane;
let cluster;

/** A cluster of its own, whose kinds may change. It has a dead metrics server, and lacks the systems of two presets. */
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
    [expect.stringMatching(/failed on Widget\/job-new: The object has no field `status`\./)],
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

test('rules that name two versions of one kind decide once for each object, each on its own version', async () => {
  const group = 'versions.example.org';
  const schema = { openAPIV3Schema: { type: 'object' } };
  const versions = ['v1', 'v1beta1'].map((name) => ({ name, served: true, storage: name === 'v1', schema }));
  await cluster.create({
    kind: 'CustomResourceDefinition',
    metadata: { name: `gadgets.${group}` },
    spec: { group, names: { kind: 'Gadget', plural: 'gadgets' }, scope: 'Namespaced', versions },
  });
  const namespace = await cluster.namespace();
  const path = `/apis/${group}/v1/namespaces/${namespace}/gadgets`;
  await eventually('the kind', async () => (await cluster.request('GET', path)).status === 200);
  for (const name of ['job-1', 'job-2'])
    await cluster.call('POST', path, { apiVersion: `${group}/v1`, kind: 'Gadget', metadata: { name } });
  const rule = (version, keys) => ({
    kinds: `gadgets.${version}.${group}`,
    when: `object.apiVersion == '${group}/${version}'`,
    minAge: '1ms',
    references: 'jobs',
    ...keys,
  });
  const config = cluster.file({
    version: 1,
    rules: [rule('v1beta1', { prefix: 'job-1', action: 'report' }), rule('v1', { prefix: 'job-' })],
  });
  const actions = await eventually('the objects to be old enough', async () => {
    const { report } = await sweeper(`run --config ${config} --dry-run -o json`, {
      kubeconfig: cluster.kubeconfig({ namespace }),
      timeouts: TEST_TIMEOUTS,
    });
    return (
      report.errors.length + report.summary.kept === 0 &&
      report.objects.map(({ name, action }) => `${action} ${name}`)
    );
  });
  expect(actions.sort()).toEqual(['delete job-2', 'report job-1']);
});
