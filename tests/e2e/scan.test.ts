import { readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import Ajv from 'ajv';
import { sharedCluster, uniqueName } from '../harness/cluster';
import { startFaultProxy } from '../harness/fault-proxy';
import { kubectlOn } from '../harness/helm';
import { EVERY_INCIDENT, INCIDENTS } from '../harness/incidents';
import { buildMessyCluster } from '../harness/messy';
import { job, labelsOf, object, pod, secret, times } from '../harness/objects';
import { BIN, ROOT } from '../harness/paths';
import { mustRun } from '../harness/processes';
import { isolatedEnv, sweeper, withAction } from '../harness/sweeper';
import { asAdmin, sweeperBehindProxy } from './runs';

const cluster = sharedCluster();
const limited = () => cluster.kubeconfig({ user: { token: cluster.address.tokens.limited } });
const matchesSchema = new Ajv().compile(
  JSON.parse(readFileSync(join(ROOT, 'docs/scan.schema.json'), 'utf8')),
);

/** A scan of a file gets no kubeconfig, so that it also runs where there is no control plane. */
const accessFor = (args) => (args.includes('--from') ? {} : { kubeconfig: cluster.kubeconfig() });

async function scan(args, options = {}) {
  const result = await sweeper(`scan ${args} --output=json`, { ...accessFor(args), ...options });
  const found = JSON.parse(result.stdout);
  matchesSchema(found);
  expect(matchesSchema.errors).toBeNull();
  return { ...result, ...found };
}

/** Writes the suggestion to a file that has passed `validate`. */
async function suggest(args) {
  const { code, stdout } = await sweeper(`scan --suggest ${args}`, accessFor(args));
  const file = cluster.file(stdout);
  expect([code, await sweeper(['validate', '--config', file])]).toMatchObject([0, { code: 0, stderr: '' }]);
  return file;
}

const dumpOf = (objects, name?) =>
  cluster.file(
    {
      kind: 'List',
      items: objects.map((each) => ({ ...each, metadata: { namespace: 'ci', ...each.metadata } })),
    },
    name,
  );
const rowsOf = (families) => families.map(({ pattern, state, count }) => `${pattern} ${state} ${count}`);

describe('a messy cluster', () => {
  const label = uniqueName('messy');
  const where = `--namespace-selector ${label}`;
  let namespaces;
  beforeAll(async () => {
    namespaces = await buildMessyCluster(cluster, { prefix: `${label}-`, labels: { [label]: 'true' } });
  });

  test('scan finds its presets, families and costs, reads each kind once, and writes nothing', async () => {
    const proxy = await startFaultProxy(cluster, []);
    const through = cluster.kubeconfig({ cluster: { server: proxy.url } });
    const named = namespaces.map(({ namespace }) => namespace).join();
    const found = await scan(`-n ${named}`, { kubeconfig: through }).finally(() => proxy.close());
    expect(found).toMatchObject({ code: 0, ok: true, warnings: [] });
    expect(found.presets).toMatchObject([
      { name: 'gitlab', delete: 46, report: 4, cpuMillicores: 8000 },
      { name: 'sourcegraph', delete: 216, report: 0, storageBytes: 12 * 2 ** 30 },
      { name: 'evicted', delete: 17 },
    ]);
    expect(rowsOf(found.families)).toEqual([
      'train-* stuck 2',
      'data-old-es-* holds-data 3',
      'scratch stuck 1',
      'migrate-* dead 38',
      'preview-*-tls unused 24',
      'export-* dead 9',
      'invoices-* dead 3',
    ]);
    expect(found.totals).toMatchObject({
      leftOver: 404,
      storageBytes: (3 * 1024 + 212) * 2 ** 30,
      cpuMillicores: 24_000,
      memoryBytes: 80 * 2 ** 30,
    });
    expect(proxy.requests(/^(?!GET)/).filter((each) => !each.includes('selfsubjectaccessreviews'))).toEqual(
      [],
    );
    expect(proxy.requests(/^GET .*\/pods(\?|$)/)).toHaveLength(3);
  });

  test('the table has totals first and fits 80 columns', async () => {
    const lines = (await asAdmin(`scan ${where}`)).stdout.split('\n');
    expect(lines[0]).toMatch(/^370 dead, 7 stuck, 24 unused, 3 holds-data among \d+ objects$/);
    expect(lines.filter((line) => line.length > 80)).toEqual([]);
    expect(lines.slice(0, -1).length).toBeLessThanOrEqual(24);
  });

  test('the view role is enough, and Secrets get a notice', async () => {
    const { namespace } = namespaces[1];
    const roles = '/apis/rbac.authorization.k8s.io/v1/clusterroles';
    const { rules } = await cluster.call('GET', `${roles}/system:aggregate-to-view`);
    await cluster.bind({ kind: 'Role', metadata: { name: 'view', namespace }, rules });
    const found = await scan(`-n ${namespace}`, { kubeconfig: limited() });
    expect(found).toMatchObject({ code: 0, warnings: [], presets: [{ name: 'evicted', delete: 17 }] });
    expect(rowsOf(found.families)).toEqual(['migrate-* dead 38', 'invoices-* dead 3']);
    expect(found.notices).toEqual([
      expect.stringMatching(/^not read.*secrets/),
      expect.stringMatching(/^not searched/),
    ]);
  });

  test('the suggested rules delete exactly the dead objects', async () => {
    const file = await suggest(where);
    const elsewhere = [job('migrate-x7k2p', { completed: '2h' })];
    const [other, inScope] = [
      await cluster.namespace(elsewhere),
      await cluster.namespace(elsewhere, { labels: { [label]: 'true' } }),
    ];
    const { report } = await asAdmin(['run', '--config', file, '--strict', '-o', 'json']);
    expect(report.ok).toBe(true);
    for (const { namespace, all, dead } of namespaces)
      expect(await cluster.deletedOf(all, namespace)).toEqual(labelsOf(dead));
    for (const namespace of [other, inScope])
      expect(await cluster.deletedOf(elsewhere, namespace)).toEqual([]);
    expect(withAction(report, 'report')).toHaveLength(4 + 24);
  });
});

// presets.test.ts holds each preset's dry run to the same incident.
test("each preset's counts are those of its own incident", async () => {
  const { presets } = await scan(`-n ${await cluster.namespace(EVERY_INCIDENT)}`);
  const expected = Object.entries(INCIDENTS).map(([name, incident]) => ({
    name,
    delete: incident.delete.length,
    report: incident.report.length,
    nudge: incident.nudge.length,
  }));
  const byName = (a, b) => a.name.localeCompare(b.name);
  expect(presets.sort(byName)).toMatchObject(expected.sort(byName));
});

test('only pods and Jobs must be readable', async () => {
  const namespace = await cluster.namespace([job('a', { completed: '2h' })]);
  await cluster.grant(namespace, { list: 'pods' });
  const refused = await scan(`-n ${namespace}`, { kubeconfig: limited() });
  expect(refused).toMatchObject({ code: 1, ok: false, errors: [expect.stringContaining('list jobs.batch')] });
  await cluster.grant(namespace, { list: 'jobs.batch' });
  const found = await scan(`-n ${namespace}`, { kubeconfig: limited() });
  expect([found.code, rowsOf(found.families)]).toEqual([0, ['a dead 1']]);
});

test('after a failed read it exits 1, and never says that nothing is left over', async () => {
  const [good, bad] = await Promise.all(times(2, () => cluster.namespace([pod('web')])));
  const faults = [{ match: new RegExp(`${bad}/pods`), status: 500 }];
  const { code, stdout } = await sweeperBehindProxy(`scan -n ${good},${bad}`, faults);
  expect([code, stdout]).toEqual([1, expect.stringMatching(/^A read failed\./)]);
});

test('it says so where a preset could not be tried, and suggests nothing that reaches a kept Service', async () => {
  const jobs = times(3, (id) => job(`report-${id}`, { age: '9d', completed: '9d' }));
  const service = object('Service', 'web', { owner: jobs[0], labels: { 'sweeper/keep': 'true' } });
  const namespace = await cluster.namespace([...jobs, service]);
  const faults = [{ match: /^GET \/apis\/argoproj.io\/v1alpha1$/, status: 503 }];
  const { stdout } = await sweeperBehindProxy(`scan -n ${namespace} --suggest`, faults);
  expect(stdout).toMatch(/could not read everything[^]*# 2 Jobs named[^]*# - name:/);
});

test("it finds a namespace's Released volume and a Secret without its Certificate, and adds up by a label", async () => {
  const tls = (name) => secret(`${name}-tls`, { annotations: { 'cert-manager.io/certificate-name': name } });
  const own = await cluster.namespace([tls('gone'), tls('here'), object('Certificate', 'here')], {
    labels: { team: 'a' },
  });
  const other = await cluster.namespace([secret('key')]);
  const released = (namespace) =>
    object('PersistentVolume', uniqueName('pv'), {
      spec: { capacity: { storage: '1Ki' }, claimRef: { namespace, name: 'data' } },
      status: { phase: 'Released' },
    });
  const volumes = [released(own), released('not-scanned')];
  await cluster.store(volumes);
  const found = await scan(`-n ${own},${other} --group-by team`);
  for (const { metadata } of volumes)
    await cluster.call('DELETE', `/api/v1/persistentvolumes/${metadata.name}`);
  expect(rowsOf(found.families).sort()).toEqual([
    'gone-tls protected 1',
    'key unused 1',
    `${volumes[0].metadata.name} released 1`,
  ]);
  expect(found.groups).toMatchObject([
    { name: 'a', leftOver: 2, releasedBytes: 1024, storageBytes: 0 },
    { name: '(none)', leftOver: 1 },
  ]);
});

test.each(['json', 'yaml'])(
  'it reads what `kubectl cluster-info dump -o %s` writes, as a folder and on stdout',
  async (format) => {
    const namespace = await cluster.namespace([
      pod('web'),
      ...times(2, (id) => pod(`export-${id}`, { ended: '2h' })),
    ]);
    const folder = join(cluster.address.folder, uniqueName('dump'));
    const dump = (...more) =>
      kubectlOn(cluster)('cluster-info', 'dump', '--namespaces', namespace, '-o', format, ...more);
    const [{ stdout }] = await Promise.all([dump(), dump('--output-directory', folder)]);
    expect(stdout).toContain('==== START logs');
    for (const found of [await scan('--from -', { input: stdout }), await scan(`--from ${folder}`)])
      expect([found.code, rowsOf(found.families)]).toEqual([0, ['export-* dead 2']]);
  },
);

test('a namespace that does not exist is an error, and gets no suggestion', async () => {
  const result = await asAdmin('scan -n no-such-namespace --suggest');
  expect(result).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('does not exist') });
});

test('with nothing left over, the suggestion is valid and only reports', async () => {
  const namespace = await cluster.namespace([pod('web')]);
  expect((await asAdmin(`scan -n ${namespace}`)).stdout).toMatch(/^Nothing is left over[^]*sweeper scan -A/);
  expect(readFileSync(await suggest(`-n ${namespace}`), 'utf8')).toMatch(
    /needs one rule[^]*action: report\n$/,
  );
});

describe('--from', () => {
  const objects = [
    pod('web'),
    ...times(2, (index) => job(`migrate-${index}`, { age: '30h', completed: '30h' })),
  ];

  test('the variables of run that scan has no use for are ignored', async () => {
    const env = {
      SWEEPER_CONFIG: 'missing.yaml',
      SWEEPER_PRESET: 'arc',
      SWEEPER_BACKUP: 'x',
      SWEEPER_MIN_AGE: '5m',
    };
    const found = await scan(`--from ${dumpOf(objects)}`, { env });
    expect([found.code, rowsOf(found.families)]).toEqual([0, ['migrate-* dead 2']]);
  });

  test('--now and --min-age decide what is old enough', async () => {
    expect((await scan(`--from ${dumpOf(objects)} --min-age 2d`)).families).toEqual([]);
    expect(
      (await scan(`--from ${dumpOf(objects)} --min-age 2d --now 2999-01-01T00:00:00Z`)).families,
    ).toHaveLength(1);
  });

  test.each([
    ['--preset arc', 'see `sweeper scan --help`'],
    ['--suggest --output markdown', 'cannot be used with --suggest'],
    ['--suggest --group-by team', 'cannot be used with --suggest'],
    ['--now 2027-01-01T00:00:00Z', 'needs --from'],
  ])('scan %s is refused', async (args, message) => {
    expect(await sweeper(`scan ${args}`)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(message),
    });
  });

  test('the next commands work when pasted into a shell', async () => {
    const file = dumpOf(objects, `${uniqueName("it's a $dump")}.json`);
    const { stdout } = await sweeper([
      'scan',
      '--from',
      file,
      '--exclude-namespace',
      'x-*',
      '--min-age',
      '90m',
    ]);
    const script = `set -e; sweeper() { '${BIN}' "$@"; }\n${stdout.slice(stdout.indexOf('  sweeper scan'))}`;
    const env = isolatedEnv({ PATH: [dirname(process.execPath), process.env.PATH].join(delimiter) });
    expect(await mustRun('sh', ['-c', script], { env, cwd: cluster.address.folder })).toContain(
      'Would delete: 2 Jobs',
    );
  });

  test('hostile names stay text in every output, and each rule selects only its own', async () => {
    const names = [
      '.*',
      'default',
      'a\'b"c\\',
      'x\n  - all: true',
      '\u001b[2J|<b>',
      'a: #b',
      '😀\u2028',
      'true',
    ];
    const old = { age: '2d', completed: '2d' };
    const dead = names.flatMap((name) =>
      ['ci', 'shop'].map((namespace) => job(name, { ...old, namespace, incarnation: namespace })),
    );
    const odd = secret('s', { namespace: '"] || true\n' });
    const file = dumpOf([...dead, odd, pod('web'), job('young', { completed: '5m' })]);
    const [table, markdown] = await Promise.all(
      ['table', 'markdown'].map((format) => sweeper(`scan --from ${file} -v -o ${format}`)),
    );
    expect(table.stdout + markdown.stdout).not.toMatch(/(?!\n)\p{Cc}|\u2028/u);
    expect(markdown.stdout).toContain('\\|\\<b\\>');
    const { report } = await sweeper(
      `run --config ${await suggest(`--from ${file}`)} --from ${file} -o json`,
    );
    expect(report.objects).toHaveLength(dead.length);
    expect(withAction(report, 'delete')).toEqual(labelsOf(dead));
  });
});
