import { describe, expect, test } from '@jest/globals';
import { sharedCluster, uniqueName } from '../harness/cluster';
import { pathOf } from '../harness/kinds';
import { ago, configMap, object, pod, secret, times, workload } from '../harness/objects';
import { play } from '../harness/scene';
import { fatesOf, sweeper } from '../harness/sweeper';
import { asAdmin, rulesFile, UNDER_ALL } from './runs';

const cluster = sharedCluster();
const GATEWAYS = 'gateways.gateway.networking.k8s.io';
const pipelines = { kinds: ['pipelineruns'], prefix: 'build-', when: 'true', references: 'jobs' };

describe('an account that may list only some kinds', () => {
  const objects = [
    ...['job-tls', 'job-granted', 'job-old'].map((name) => secret(name)),
    object('Gateway', 'shop', { spec: { certificateRefs: [{ name: 'job-tls' }] } }),
    object('Role', 'reader', {
      rules: [{ apiGroups: [''], resources: ['secrets'], resourceNames: ['job-granted'], verbs: ['get'] }],
    }),
  ];
  const role = {
    list: `${UNDER_ALL},${GATEWAYS},roles.rbac.authorization.k8s.io`,
    delete: 'jobs.batch,secrets,persistentvolumeclaims',
    get: 'namespaces',
  };
  const review = /^POST .*selfsubjectrulesreviews/;
  const incomplete = JSON.stringify({ kind: 'SelfSubjectRulesReview', status: { incomplete: true } });

  test.each<any>([
    { name: 'the server lists its rules', faults: [] },
    { name: 'an authorizer cannot list them', faults: [{ match: review, status: 201, body: incomplete }] },
    { name: 'it may not ask for them', faults: [{ match: review, status: 403, reason: 'Forbidden' }] },
  ])('searches those, and names what it deletes without the rest, when $name', async ({ faults }) => {
    const { code, report, deleted, proxy } = await play({
      objects,
      role,
      faults,
      args: '--prefix job- --strict',
    });
    expect({ code, deleted }).toEqual({ code: 0, deleted: ['Secret/job-old'] });
    expect(report.notices).toEqual([expect.stringMatching(/^not searched: .*widgets.*Secret\/job-old\./)]);
    expect(report.notices[0]).not.toMatch(/gateways|rolebindings/);
    expect(proxy.requests(/^GET .*\/(widgets|rolebindings|persistentvolumes)\?/)).toEqual([]);
  });

  test('a grant for one name is no permission to list', async () => {
    const user = uniqueName('user');
    const namespace = await cluster.namespace([secret('job-old')]);
    await cluster.grant(namespace, { list: UNDER_ALL }, user);
    const named = {
      apiGroups: ['example.com'],
      resources: ['widgets'],
      resourceNames: ['one'],
      verbs: ['list'],
    };
    const rules = [{ apiGroups: [''], resources: ['namespaces'], verbs: ['get'] }, named];
    await cluster.bind({ kind: 'Role', metadata: { name: 'one', namespace }, rules }, user);
    const { code, report } = await asAdmin(
      `run --prefix job- -n ${namespace} --as ${user} --dry-run --read-only -o json`,
    );
    expect({ code, fates: fatesOf(report) }).toEqual({
      code: 0,
      fates: { 'Secret/job-old': 'delete planned' },
    });
  });
});

test('a kind that cannot be watched is not searched', async () => {
  const resources = [{ name: 'widgets', kind: 'Widget', namespaced: true, verbs: ['create', 'list'] }];
  const body = JSON.stringify({ kind: 'APIResourceList', resources });
  const { code, proxy, deleted } = await play({
    objects: [secret('job-1')],
    faults: [{ match: /^GET \/apis\/example.com\/v1(\?|$)/, status: 200, body }],
  });
  expect({ code, deleted, lists: proxy.requests(/widgets/) }).toEqual({
    code: 0,
    deleted: ['Secret/job-1'],
    lists: [],
  });
});

test("an administrator's search finds what bindings and other namespaces name", async () => {
  const name = uniqueName('job');
  const namespace = await cluster.namespace([
    secret(`${name}-tls`),
    object('ServiceAccount', `${name}-bot`),
    secret(`${name}-old`),
  ]);
  const proxy = workload('Deployment', 'proxy');
  proxy.spec.template.spec.containers[0].args = [`--default-ssl-certificate=${namespace}/${name}-tls`];
  const subjects = [{ kind: 'ServiceAccount', namespace, name: `${name}-bot` }];
  await cluster.namespace([
    proxy,
    object('RoleBinding', 'bot', { roleRef: { kind: 'Role', name: 'none' }, subjects }),
  ]);
  const config = rulesFile([{ prefix: name, kinds: ['secrets', 'serviceaccounts'], when: 'true' }]);
  expect(fatesOf((await asAdmin(`run --config ${config} -n ${namespace} -o json`)).report)).toEqual({
    [`Secret/${name}-tls`]: 'keep named-by',
    [`ServiceAccount/${name}-bot`]: 'keep named-by',
    [`Secret/${name}-old`]: 'delete done',
  });
});

describe('links', () => {
  const deployments = times(40, (index) => workload('Deployment', `web-${index}`));
  const replicas = deployments.map((owner, index) => workload('ReplicaSet', `web-${index}-a`, { owner }));
  const objects = [
    ...deployments,
    ...replicas,
    ...replicas.map((owner, index) => pod(`web-${index}-a-x`, { owner })),
  ];
  const APPS = /^GET \/apis\/apps\/v1\//;

  test('many of one kind are read with one list', async () => {
    const { proxy, deleted } = await play({
      objects: [...objects, object('PipelineRun', 'build-1')],
      args: `--config ${rulesFile([pipelines])}`,
    });
    expect(deleted).toEqual(['PipelineRun/build-1']);
    expect(proxy.requests(APPS).map((request) => /(\w+)\?/.exec(request)[1])).toEqual([
      'replicasets',
      'deployments',
    ]);
  });

  test('none is read if no custom resource is deleted', async () => {
    const { proxy, deleted } = await play({
      objects: [...objects, secret('job-1')],
      args: '--prefix job- --references jobs',
    });
    expect({ deleted, reads: proxy.requests(APPS) }).toEqual({ deleted: ['Secret/job-1'], reads: [] });
  });

  test('in a file that lacks one, a label keeps the custom resource, and a notice names the kind', async () => {
    const labels = { 'tekton.dev/pipelineRun': 'build-1' };
    const items = [
      object('PipelineRun', 'build-1'),
      object('PipelineRun', 'build-2'),
      pod('worker', { owner: object('TaskRun', 'compile'), labels }),
    ];
    const file = cluster.file({
      kind: 'List',
      items: items.map((each) => ({ ...each, metadata: { ...each.metadata, namespace: 'ci' } })),
    });
    const { report } = await sweeper(`run --from ${file} --config ${rulesFile([pipelines])} -o json`);
    expect(fatesOf(report)).toEqual({
      'PipelineRun/build-1': 'keep owns-kept',
      'PipelineRun/build-2': 'delete planned',
    });
    expect(report.notices).toContainEqual(
      expect.stringMatching(/not read: taskruns.*add them to the kubectl command/),
    );
  });
});

describe('ownedBy', () => {
  const by = (kind) =>
    rulesFile([
      {
        kinds: ['configmaps'],
        prefix: 'ha-',
        references: 'jobs',
        ownedBy: { kind, name: "metadata.labels['app']" },
      },
    ]);
  const of = (app) => configMap(`ha-${app}`, { labels: { app } });

  test.each([2, 120])('finds the owners of %i objects', async (count) => {
    const objects = times(count, (index) => [
      of(`a${index}`),
      ...(index > 0 ? [object('Widget', `a${index}`)] : []),
    ]);
    expect((await play({ objects, args: `--config ${by('Widget')}` })).deleted).toEqual(['ConfigMap/ha-a0']);
  });

  test('a kind that is not served keeps the objects, with a warning', async () => {
    const { code, report } = await play({
      objects: [of('orders')],
      args: `--config ${by('Gadget.example.com')}`,
    });
    expect({ code, fates: fatesOf(report) }).toEqual({
      code: 0,
      fates: { 'ConfigMap/ha-orders': 'keep owner-unknown' },
    });
    expect(report.warnings).toEqual([expect.stringMatching(/does not serve Gadget/)]);
  });

  test('an owner that the account may not read is an error', async () => {
    const role = {
      list: 'pods,jobs.batch,persistentvolumeclaims',
      'list,delete': 'configmaps',
      get: 'namespaces',
    };
    const { code, deleted, report } = await play({
      objects: [of('orders')],
      role,
      args: `--config ${by('Widget')}`,
    });
    expect({ code, deleted }).toEqual({ code: 1, deleted: [] });
    expect(report.warnings).toEqual([expect.stringMatching(/missing permissions .*get widgets/)]);
  });

  test('an owner that comes back during the run keeps its object', async () => {
    const { report } = await play({
      objects: [configMap('ha-first', { age: '9d', labels: { app: 'first' } }), of('orders')],
      args: `--config ${by('Widget')} --concurrency 1`,
      faults: ({ namespace, skip }) => [
        {
          match: /^DELETE/,
          times: 1,
          first: () =>
            cluster
              .call('POST', pathOf('Widget', namespace), {
                apiVersion: 'example.com/v1',
                kind: 'Widget',
                metadata: { name: 'orders' },
              })
              .then(() => skip(20)),
        },
      ],
    });
    expect(fatesOf(report)).toEqual({
      'ConfigMap/ha-first': 'delete done',
      'ConfigMap/ha-orders': 'keep owner-alive',
    });
  });

  test.each<any>([
    ['others of its kind', [object('Widget', 'other', { namespace: 'ci' })], 'Widget', 'delete planned'],
    ['none of its kind', [], 'Widget', 'keep owner-unknown'],
    ['it', [object('Widget', 'orders', { namespace: 'ci' })], 'Widget', 'keep owner-alive'],
    ['it, cluster-scoped', [object('Cactus', 'orders')], 'Cactus', 'keep owner-alive'],
  ])('in a file that has %s', async (_, owners, kind, fate) => {
    const file = cluster.file({
      kind: 'List',
      items: [configMap('ha-1', { namespace: 'ci', labels: { app: 'orders' } }), ...owners],
    });
    const { report } = await sweeper(`run --from ${file} --config ${by(`${kind}.example.com`)} -o json`);
    expect(fatesOf(report)).toEqual({ 'ConfigMap/ha-1': fate });
  });
});

test("a server's clock that is ahead makes nothing look idle, and dates the marks", async () => {
  const [young, old] = [secret('job-young', { age: '5s' }), secret('job-old')];
  const serverTime = new Date(Date.now() + 7_200_000);
  const { report, namespace } = await play({
    objects: [young, old],
    args: '--prefix job- --references jobs --grace 1d',
    faults: [{ match: /^GET/, headers: { Date: serverTime.toUTCString() } }],
  });
  const { annotations } = (await cluster.get('Secret', namespace, 'job-old')).metadata;
  const after = (seconds) =>
    new Date(Math.floor(serverTime.getTime() / 1000 + seconds) * 1000).toISOString().replace('.000', '');
  expect(fatesOf(report)).toEqual({ 'Secret/job-young': 'keep too-young', 'Secret/job-old': 'mark done' });
  expect(report.notices).toEqual([expect.stringMatching(/clock is over 5 minutes ahead/)]);
  expect(annotations).toEqual({
    'sweeper/marked': after(0),
    'sweeper/marked-by': expect.any(String),
    'sweeper/due-at': after(86_400),
  });
});

test('an unmark removes all three annotations', async () => {
  const annotations = {
    'sweeper/marked': ago('1h'),
    'sweeper/marked-by': 'theirs',
    'sweeper/due-at': ago('-1h'),
    team: 'shop',
  };
  const key = secret('job-key', { annotations });
  const { namespace } = await play({
    objects: [key, pod('user', { uses: key })],
    args: '--prefix job- --references jobs --grace 2h',
  });
  expect((await cluster.get('Secret', namespace, 'job-key')).metadata.annotations).toEqual({ team: 'shop' });
});
