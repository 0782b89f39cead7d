import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { sharedCluster, uniqueName } from '../harness/cluster';
import { KINDS, pathOf } from '../harness/kinds';
import { claim, configMap, job, object, pod, podSpec, secret } from '../harness/objects';
import { ROOT } from '../harness/paths';
import { play } from '../harness/scene';
import { fatesOf, sweeper } from '../harness/sweeper';
import { asAdmin, patchableJob, reasonOf, sweeperBehindProxy, userWithRoles } from './runs';

const cluster = sharedCluster();
const gatewayFor = (name, more = {}) =>
  object('Gateway', 'shop', { spec: { listeners: [{ tls: { certificateRefs: [{ name, ...more }] } }] } });
const GATEWAY_PATH = 'spec.listeners[0].tls.certificateRefs[0].name';
const shop = [secret('job-tls'), gatewayFor('job-tls'), secret('job-dead')];
const SHOP_FATES = { 'Secret/job-tls': 'keep named-by', 'Secret/job-dead': 'delete done' };
const SEARCH = /^GET .*\/(gateways|widgets|cacti|persistentvolumes|storageclasses)\?/;
const releasedRole = (file) => readFileSync(join(ROOT, 'tests/fixtures/roles-0.1.0', file), 'utf8');
const reviewsOf = (proxy) =>
  proxy.traffic
    .filter(({ request }) => request.includes('selfsubjectaccessreviews'))
    .map(({ body }) => JSON.parse(body).spec.resourceAttributes.resource);

async function withPrintedRoles(flags, namespace, edit = (roles) => roles) {
  const user = await userWithRoles(edit((await asAdmin(`rbac ${flags}`)).stdout), namespace);
  return sweeperBehindProxy(`run ${flags} --strict --as ${user} -o json`);
}

describe('references: all, as an administrator', () => {
  test('keeps what custom resources, volumes and storage classes name, with one list for each kind', async () => {
    const prefix = uniqueName('named');
    const names = ['tls', 'remote', 'elsewhere', 'cactus', 'volume', 'class', 'dead'];
    const [tls, remote, elsewhere, cactus, volume, storage] = names.map((name) => `${prefix}-${name}`);
    const [finished, cache] = [
      job(`${prefix}-1`, { completed: '2h' }),
      claim(`${prefix}-1-cache`, { bound: true }),
    ];
    const namespace = await cluster.namespace([
      ...names.map((name) => secret(`${prefix}-${name}`)),
      gatewayFor(tls),
      ...[finished, cache],
      object('Widget', 'queued', { owner: finished, spec: { secret: `${prefix}-dead` } }),
    ]);
    const other = await cluster.namespace([
      gatewayFor(remote, { namespace }),
      object('Widget', 'unrelated', { spec: { secret: elsewhere } }),
    ]);
    const clusterWide = [
      object('Cactus', prefix, { spec: { url: `secret://${cactus}/key?hidden-value` } }),
      object('StorageClass', prefix, { provisioner: 'example.com/a', parameters: { secret: storage } }),
      object('PersistentVolume', prefix, {
        spec: {
          claimRef: { namespace, name: cache.metadata.name },
          csi: { driver: 'a', volumeHandle: 'b', nodeStageSecretRef: { namespace, name: volume } },
        },
      }),
    ];
    await cluster.store(clusterWide);
    const { code, report, proxy, stdout } = await sweeperBehindProxy(`run --prefix ${prefix} -A -o json`);
    for (const { kind } of clusterWide) await cluster.call('DELETE', pathOf(kind, undefined, prefix));

    expect([code, fatesOf(report)]).toEqual([
      0,
      {
        ...Object.fromEntries(
          [tls, remote, cactus, volume, storage].map((name) => [`Secret/${name}`, 'keep named-by']),
        ),
        [`Secret/${elsewhere}`]: 'delete done',
        [`Secret/${prefix}-dead`]: 'delete done',
        [`Job/${prefix}-1`]: 'delete done',
        [`PersistentVolumeClaim/${prefix}-1-cache`]: 'delete done',
      },
    ]);
    expect([tls, remote, cactus].map((name) => reasonOf(report, name))).toEqual([
      `Gateway/shop names it at ${GATEWAY_PATH}`,
      `Gateway/shop in ${other} names it at ${GATEWAY_PATH}`,
      `Cactus/${prefix} names it at spec.url`,
    ]);
    expect(stdout).not.toContain('hidden-value');
    const searched = Object.keys(KINDS)
      .filter((kind) => KINDS[kind].custom)
      .concat('PersistentVolume', 'StorageClass');
    const firstPagesOf = (kind) => proxy.requests(new RegExp(`/${KINDS[kind].plural}\\?(?!.*continue=)`));
    expect(searched.map((kind) => [kind, firstPagesOf(kind).length])).toEqual(
      searched.map((kind) => [kind, 1]),
    );
    expect(
      reviewsOf(proxy).filter((resource) => /^(\*|gateways|widgets|storageclasses)$/.test(resource)),
    ).toEqual(['*']);
  });

  test.each([
    { name: 'every object is kept', objects: [secret('job-1', { age: '1m' })], args: '' },
    { name: 'only a Job is deleted', objects: [job('job-1', { completed: '2h' })], args: '' },
    { name: 'the level is jobs', objects: [secret('job-1')], args: ' --references jobs' },
  ])('makes no search when $name', async ({ objects, args }) => {
    const { report, proxy } = await play({ objects, args: `--prefix job-${args}` });
    expect([report.objects.length, proxy.requests(SEARCH), report.notices]).toEqual([1, [], []]);
    expect(reviewsOf(proxy)).not.toContain('*');
  });

  test("searches for a Secret that no rule selects, if a Job's delete would take it along", async () => {
    const owner = job('job-1', { completed: '2h' });
    const { report } = await play({ objects: [owner, secret('cert', { owner }), gatewayFor('cert')] });
    expect(fatesOf(report)).toEqual({ 'Job/job-1': 'keep owns-kept' });
  });

  test('keeps a Job that owns a custom resource that owns a Secret in use', async () => {
    const owner = job('job-1', { completed: '2h' });
    const between = object('Widget', 'w', { owner });
    const used = secret('used', { owner: between });
    const { report } = await play({ objects: [owner, between, used, pod('live', { uses: used })] });
    expect(fatesOf(report)).toEqual({ 'Job/job-1': 'keep owns-kept' });
  });

  test('`explain` names the resource and the path, and a dry run says that the sweeping account must search too', async () => {
    const namespace = await cluster.namespace(shop);
    const { stdout, stderr } = await asAdmin(`explain secret/job-tls --prefix job- -n ${namespace}`);
    expect(stdout.replace(/\s+/g, ' ')).toContain(`named-by Gateway/shop names it at ${GATEWAY_PATH}`);
    expect(stderr).toMatch(/Secret\/job-tls.*the account that sweeps needs.*rbac --search/s);
  });
});

describe('a search that fails', () => {
  const faults = [{ match: /widgets\?/, status: 403, reason: 'Forbidden' }];

  test('is an error, keeps what it could have kept, and leaves marks in place', async () => {
    const marked = secret('job-3', { annotations: { 'sweeper/marked': new Date().toISOString() } });
    const { code, report, proxy } = await play({
      objects: [
        ...[job('job-1', { completed: '2h' }), claim('job-1-cache', { bound: true })],
        ...[patchableJob('job-2', { completed: '2h' }), marked],
      ],
      args: '--prefix job- --grace 1d',
      faults,
    });
    expect([code, report.errors]).toEqual([1, [expect.stringMatching(/widgets.example.com.*allowNamedBy/)]]);
    expect(fatesOf(report)).toEqual({
      'Job/job-1': 'keep named-by',
      'PersistentVolumeClaim/job-1-cache': expect.stringMatching(/^keep .*named-by/),
      'Job/job-2': 'mark done',
      'Secret/job-3': 'keep named-by',
    });
    expect(reasonOf(report, 'job-3')).toContain('widgets.example.com');
    expect(proxy.requests(/^(PATCH|DELETE)/)).toHaveLength(1);
  });

  test.each([
    { level: 'all', code: 0, problem: 'notices', dead: 'delete done' },
    { level: 'complete', code: 1, problem: 'errors', dead: 'keep named-by' },
  ])(
    "at a group's discovery is among the $problem under references: $level",
    async ({ level, code, problem, dead }) => {
      const { report } = await play({
        objects: shop,
        args: `--prefix job- --references ${level} --strict`,
        faults: [{ match: /^GET \/apis\/example.com\/v1$/, status: 503 }],
      });
      expect([report.exitCode, report[problem], fatesOf(report)]).toEqual([
        code,
        [expect.stringContaining('the group example.com')],
        { ...SHOP_FATES, 'Secret/job-dead': dead },
      ]);
    },
  );

  test('is avoided with --allow-named-by, which leaves the kind unread', async () => {
    const { code, report, proxy } = await play({
      objects: [...shop, object('Widget', 'w', { spec: { secret: 'job-dead' } })],
      args: '--prefix job- --allow-named-by widgets.example.com',
    });
    expect([code, fatesOf(report), proxy.requests(/widgets/)]).toEqual([0, SHOP_FATES, []]);
  });
});

describe('the roles that release 0.1.0 printed', () => {
  test.each([
    { file: 'role.yaml', where: '-n $NS', notices: [] },
    { file: 'cluster-role.yaml', where: '-A', notices: [expect.stringContaining('list on namespaces')] },
  ])(
    '$file still sweeps under --strict, and a notice says what was not searched',
    async ({ file, where, notices }) => {
      const prefix = uniqueName('released');
      const owner = job(`${prefix}-1`, { completed: '2h' });
      const objects = [owner, secret(`${prefix}-1-token`), claim(`${prefix}-1-cache`, { bound: true })];
      const namespace = await cluster.namespace(objects);
      const user = await userWithRoles(releasedRole(file).replaceAll(/\bci$/gm, namespace), namespace);
      const { code, report, stderr, proxy } = await sweeperBehindProxy(
        `run --prefix ${prefix} --events --strict ${where.replace('$NS', namespace)} --as ${user} -o json`,
      );
      expect([code, await cluster.deletedOf(objects, namespace)]).toEqual([
        0,
        Object.keys(fatesOf(report)).sort(),
      ]);
      expect(report.summary.results.done).toBe(3);
      expect(report.notices).toEqual([
        ...notices,
        expect.stringMatching(
          /^not searched: configmaps, controllerrevisions.apps, replicationcontrollers, custom resources, persistentvolumes, storageclasses.*it deleted .*Secret.*rbac --search/,
        ),
      ]);
      expect(stderr.match(/not searched/g)).toHaveLength(1);
      expect(proxy.traffic.filter(({ answer }) => answer.includes('"Forbidden"'))).toEqual([]);
    },
  );

  test('give no notice when there is nothing to delete, and are not enough for references: complete', async () => {
    const namespace = await cluster.namespace([secret('job-1')]);
    const user = await userWithRoles(releasedRole('role.yaml').replaceAll(/\bci$/gm, namespace), namespace);
    const run = (flags) => asAdmin(`run --prefix job- -n ${namespace} --as ${user} ${flags} -o json`);
    expect((await run('--min-age 1d')).report).toMatchObject({ ok: true, notices: [], warnings: [] });
    const { code, report } = await run('--references complete');
    expect([code, report.summary.results.done]).toEqual([1, 0]);
    expect(report.errors.join('\n')).toMatch(/list configmaps.*gateways.gateway.networking.k8s.io/s);
  });
});

describe('the roles that `sweeper rbac` prints', () => {
  test.each([
    { level: 'all', tls: 'delete done', notices: [expect.stringMatching(/^not searched: custom resources/)] },
    { level: 'complete', tls: 'keep named-by', notices: [] },
  ])('are enough for references: $level', async ({ level, tls, notices }) => {
    const template = { spec: podSpec({ uses: configMap('job-rollback') }) };
    const revision = object('ControllerRevision', 'agent-1', { revision: 1, data: { spec: { template } } });
    const namespace = await cluster.namespace([...shop, configMap('job-rollback'), revision]);
    const flags = `--prefix job- --kinds secrets,configmaps --references ${level} -n ${namespace}`;
    const { code, report } = await withPrintedRoles(flags, namespace);
    expect([code, report.notices, fatesOf(report)]).toEqual([
      0,
      notices,
      { ...SHOP_FATES, 'Secret/job-tls': tls, 'ConfigMap/job-rollback': 'keep in-use' },
    ]);
  });

  test('keep every Secret under references: complete if one custom kind is left out', async () => {
    const namespace = await cluster.namespace(shop);
    const flags = `--prefix job- --references complete -n ${namespace}`;
    const { code, report } = await withPrintedRoles(flags, namespace, (roles) =>
      roles.replace(/^ *- widgets\n/m, ''),
    );
    expect([code, report.errors]).toEqual([1, [expect.stringContaining('(list widgets.example.com)')]]);
    expect(fatesOf(report)).toEqual({ ...SHOP_FATES, 'Secret/job-dead': 'keep named-by' });
  });

  test('need a cluster under references: complete', async () => {
    expect(await sweeper('rbac --prefix job- --references complete')).toMatchObject({
      code: 2,
      stdout: '',
      stderr: expect.stringContaining('a cluster is needed'),
    });
  });
});

test('an account that may list everything in its own namespace searches there, and is told about the rest', async () => {
  const { report } = await play({ objects: shop, role: { 'get,list,delete': '*.*' } });
  expect([fatesOf(report), report.notices]).toEqual([
    SHOP_FATES,
    [expect.stringMatching(/^not searched: .*cacti.*persistentvolumes.*other namespaces/)],
  ]);
});

test('--from searches what the file holds, and says which kinds it lacks', async () => {
  const runOn = async (objects) => {
    const items = objects.map((each) => ({ ...each, metadata: { ...each.metadata, namespace: 'ci' } }));
    const file = cluster.file({ apiVersion: 'v1', kind: 'List', items });
    return (await sweeper(`run --prefix job- --from ${file} -o json`)).report;
  };
  const withGateway = await runOn(shop);
  expect(fatesOf(withGateway)).toEqual({ ...SHOP_FATES, 'Secret/job-dead': 'delete planned' });
  expect(withGateway.notices).toEqual([
    expect.stringMatching(/^not searched(?!.*custom).*cronjobs/),
    expect.stringMatching(/Secret\/job-tls.* only because of an optional read/),
  ]);
  expect((await runOn([secret('job-tls')])).notices).toEqual([expect.stringContaining('custom resources')]);
});
