import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { sharedCluster, uniqueName } from '../harness/cluster';
import { BACKUP_KEY, CHART, helmOn, ofKind, parseManifests, podOf } from '../harness/helm';
import { ROOT } from '../harness/paths';

const cluster = sharedCluster();
const helm = helmOn(cluster);
const read = (...path) => readFileSync(join(...path), 'utf8');
const containerOf = (objects) => podOf(objects).spec.containers[0];
const { version } = JSON.parse(read(ROOT, 'package.json'));
const BASE_ARGS = ['run', '--config=/etc/sweeper/rules.yaml', '--timeout=540s'];

test.each(['chart/values.yaml', 'examples/values.yaml'])(
  'the chart lints and renders with %s',
  async (file) => {
    expect(await helm.run('lint', '--strict', CHART, '--values', join(ROOT, file))).toMatchObject({
      code: 0,
    });
    // To lint, a failed check is only a remark.
    expect(await helm.template(read(ROOT, file))).toMatchObject({ code: 0, stderr: '' });
  },
);

test('a rules file is a values file', async () => {
  const file = read(ROOT, 'examples/rules.yaml');
  const [{ data }] = ofKind(await helm.render(file, { flags: ['--set=rbac.create=false'] }), 'ConfigMap');
  expect(parse(data['rules.yaml'])).toEqual(parse(file));
});

test("the chart has the CLI's version, and the changelog has the chart's", () => {
  const chart = parse(read(CHART, 'Chart.yaml'));
  expect(chart.appVersion).toBe(version);
  expect(/^## (\d\S*)/m.exec(read(CHART, 'CHANGELOG.md'))[1]).toBe(chart.version);
});

test('the README has every value, and no other', () => {
  const pathsOf = ({ properties }) =>
    Object.entries<any>(properties).flatMap(([key, schema]) =>
      schema.properties ? pathsOf(schema).map((path) => `${key}.${path}`) : [key],
    );
  const [, section] = /^## Values$(.*?)^## /ms.exec(read(CHART, 'README.md'));
  const documented = [...section.matchAll(/^\| `([$\w.]+)`/gm)].map(([, name]) => name);
  expect(documented.sort()).toEqual(pathsOf(JSON.parse(read(CHART, 'values.schema.json'))).sort());
});

test('by default, one bounded and unprivileged run sweeps the own namespace every 30 minutes', async () => {
  const objects = await helm.render();

  expect(parse(ofKind(objects, 'ConfigMap')[0].data['rules.yaml'])).toEqual({
    version: 1,
    namespaces: ['ci'],
    rules: [{ preset: 'sourcegraph' }],
  });
  expect(ofKind(objects, 'CronJob')[0].spec).toMatchObject({
    schedule: '*/30 * * * *',
    concurrencyPolicy: 'Forbid',
    successfulJobsHistoryLimit: 3,
    failedJobsHistoryLimit: 3,
    jobTemplate: {
      spec: {
        backoffLimit: 0,
        activeDeadlineSeconds: 1200,
        template: { spec: { activeDeadlineSeconds: 600 } },
      },
    },
  });
  expect(podOf(objects).spec).toMatchObject({
    restartPolicy: 'Never',
    enableServiceLinks: false,
    automountServiceAccountToken: true,
  });
  expect(containerOf(objects)).toMatchObject({
    image: `localhost/sweeper:${version}`,
    args: [...BASE_ARGS, '--events'],
    resources: { limits: { memory: '128Mi' } },
    securityContext: { readOnlyRootFilesystem: true },
    terminationMessagePolicy: 'FallbackToLogsOnError',
  });
});

test.each<[object, string[]]>([
  [{ events: false }, []],
  [{ dryRun: true }, ['--dry-run']],
  [
    { backup: { existingClaim: 'a', key: `${BACKUP_KEY}\n`, keep: '7d' } },
    ['--events', '--backup=/backups', `--backup-key=${BACKUP_KEY}`, '--backup-keep=7d'],
  ],
  [{ maxDeletes: 0 }, ['--events', '--max-deletes=0']],
  [{ maxDeletes: 1000000 }, ['--events', '--max-deletes=1000000']],
])('%j adds the arguments %j', async (values, args) => {
  expect(containerOf(await helm.render(values)).args).toEqual([...BASE_ARGS, ...args]);
});

test('no number is in exponent form, and the time budget follows the deadline', async () => {
  const big = 100_000_000;
  const { stdout } = await helm.template({
    rules: [{ prefix: 'a', keepLast: big }],
    backup: { existingClaim: 'a', key: BACKUP_KEY },
    activeDeadlineSeconds: big,
    failedJobsHistoryLimit: big,
    successfulJobsHistoryLimit: big,
    resources: { limits: { memory: big } },
    podSecurityContext: { runAsUser: big },
    pushgateway: { url: 'http://pushgateway' },
    prometheusRule: { enabled: true, successWithin: `${big}s` },
  });
  expect(stdout.replaceAll(BACKUP_KEY, '')).not.toMatch(/\de\+?\d/);
  expect(containerOf(parseManifests(stdout)).args).toContain('--timeout=99999940s');
});

test('the rules arrive as they were written', async () => {
  const rules = [
    { name: 'no', prefix: ['123', '1e3', '0o17', 'null'], minAge: '1000000s', deleteBoundClaims: false },
    { prefix: 'on', group: '^on-\\d+: #', when: `object.metadata.name != "{{ a }}"\n  && '$(B)' != ''\n` },
  ];
  const [{ data }] = ofKind(await helm.render({ rules, namespaces: ['no', '123'] }), 'ConfigMap');
  expect(parse(data['rules.yaml'])).toEqual({ version: 1, namespaces: ['no', '123'], rules });
});

test.each<[object, object]>([
  [{ namespaces: 'a', excludeNamespaces: null }, { namespaces: ['a'] }],
  [
    { namespaces: ['ci', 'ci-a', 'a-ci-b', 'x-prod', 'x-prod-y'], excludeNamespaces: ['ci-*', '*-prod'] },
    { namespaces: ['ci', 'a-ci-b', 'x-prod-y'] },
  ],
  [
    { namespaceSelector: 'team=ci', excludeNamespaces: '*-prod' },
    { allNamespaces: true, namespaceSelector: 'team=ci', excludeNamespaces: ['*-prod'] },
  ],
  [
    { allNamespaces: true, excludeNamespaces: null },
    { allNamespaces: true, excludeNamespaces: [] },
  ],
])('%j gives a rules file with %j', async (values, where) => {
  const [{ data }] = ofKind(await helm.render(values), 'ConfigMap');
  expect(parse(data['rules.yaml'])).toEqual({ version: 1, rules: [{ preset: 'sourcegraph' }], ...where });
});

test.each<[object, number | undefined]>([
  [{}, 65532],
  [{ podSecurityContext: { runAsUser: 1000660000 } }, 1000660000],
  [{ securityContext: { runAsUser: 1234 } }, 1234],
  [{ podSecurityContext: { fsGroup: 0 } }, 0],
  [{ podSecurityContext: { runAsUser: null } }, undefined],
  [{ podSecurityContext: null }, undefined],
])("with a backup and %j, the pod's fsGroup is %s", async (values, fsGroup) => {
  const objects = await helm.render({ backup: { existingClaim: 'a', key: BACKUP_KEY }, ...values });
  const { securityContext } = podOf(objects).spec;
  expect([securityContext.fsGroup, securityContext.fsGroupChangePolicy]).toEqual([fsGroup, 'OnRootMismatch']);
});

const digest = `sha256:${'ab'.repeat(32)}`;
test.each([
  [{ tag: '1.10' }, 'example.com:5000/sweeper:1.10'],
  [{ tag: '1.10', digest }, `example.com:5000/sweeper@${digest}`],
])('the image %j is %s', async (image, expected) => {
  const objects = await helm.render({ image: { repository: 'example.com:5000/sweeper', ...image } });
  expect(containerOf(objects).image).toBe(expected);
});

test('the longest release names give CronJobs that fit and differ', async () => {
  const nameFor = async (last) =>
    ofKind(await helm.render({}, { release: 'x'.repeat(52) + last }), 'CronJob')[0].metadata.name;
  const names = [await nameFor('a'), await nameFor('b')];
  expect([...new Set(names)].map((name) => name.length)).toEqual([52, 52]);
});

describe('as a subchart', () => {
  const chart = join(cluster.address.folder, uniqueName('parent'));
  const dependency = { name: 'sweeper', version: '*', alias: 'cleanUp', condition: 'cleanUp.enabled' };
  cpSync(CHART, join(chart, 'charts/sweeper'), { recursive: true });
  writeFileSync(
    join(chart, 'Chart.yaml'),
    JSON.stringify({ apiVersion: 'v2', name: 'parent', version: '1.0.0', dependencies: [dependency] }),
  );
  const options = { chart, release: 'executor' };

  test('it takes `global` and `enabled`', async () => {
    const objects = await helm.render({ global: { team: 'ci' }, cleanUp: { enabled: true } }, options);
    expect(ofKind(objects, 'CronJob').map(({ metadata }) => metadata.name)).toEqual(['executor-cleanup']);
    expect(await helm.render({ cleanUp: { enabled: false } }, options)).toEqual([]);
  });

  test('it still checks the ages', async () => {
    const rules = [{ preset: 'sourcegraph', minAge: '30m' }];
    expect((await helm.template({ cleanUp: { rules } }, options)).stderr).toContain('must be greater than');
  });
});
