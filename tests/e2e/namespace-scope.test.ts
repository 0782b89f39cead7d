import { beforeAll, expect, test } from '@jest/globals';
import { sharedCluster, uniqueName } from '../harness/cluster';
import { pathOf } from '../harness/kinds';
import { secret } from '../harness/objects';
import { asAdmin, rulesFile, sweeperBehindProxy, userWithRoles } from './runs';

const cluster = sharedCluster();
const team = uniqueName('team');
const [dev, prod, unlabelled] = ['dev', 'prod', 'other'].map((stage) => `${team}-${stage}`);
const args = `--prefix ${team} --references jobs --dry-run`;
const namespacesOf = ({ objects }) => objects.map(({ namespace }) => namespace).sort();

beforeAll(async () => {
  for (const name of [dev, prod, unlabelled])
    await cluster.namespace([secret(team)], { name, labels: name === unlabelled ? undefined : { team } });
});

test.each([
  { name: '--namespace-selector narrows -A', flags: `--namespace-selector team=${team}`, swept: [dev, prod] },
  {
    name: 'an exclusion with a wildcard wins over the selector',
    flags: `--namespace-selector team=${team} --exclude-namespace *-prod`,
    swept: [dev],
  },
  {
    name: 'an exclusion that fits no namespace draws a notice',
    flags: `-A --exclude-namespace ${team}-o*,${team}-prd*`,
    swept: [dev, prod],
    notice: `${team}-prd*`,
  },
  {
    name: 'a selector that fits no namespace draws a notice',
    flags: `--namespace-selector team=${team}-typo`,
    swept: [],
    notice: '--namespace-selector',
  },
])('$name', async ({ flags, swept, notice }) => {
  const { code, report } = await asAdmin(`run ${args} --strict ${flags} -o json`);
  expect([code, namespacesOf(report), report.notices]).toEqual([
    0,
    swept,
    [notice ?? [], swept.length > 0 ? [] : 'selects nothing']
      .flat()
      .map((text) => expect.stringContaining(text)),
  ]);
});

test.each(['-n ci', '--from -'])('--namespace-selector is refused beside %s', async (flag) => {
  expect(await asAdmin(`run ${args} --namespace-selector team=${team} ${flag}`)).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/namespace.selector/),
  });
});

test('--namespace-selector needs list on namespaces, which `sweeper rbac` grants', async () => {
  const flags = `${args} --read-only --namespace-selector team=${team}`;
  const role = (await asAdmin(`rbac ${flags}`)).stdout;
  const reportWith = async (yaml) =>
    (await asAdmin(`run ${flags} --as ${await userWithRoles(yaml)} -o json`)).report;
  expect(namespacesOf(await reportWith(role))).toEqual([dev, prod]);
  expect(await reportWith(role.replace(/^ *- namespaces\n/m, ''))).toMatchObject({
    objects: [],
    errors: [expect.stringContaining('list namespaces')],
  });
});

test('a namespace that loses its label before its marks are read is left alone', async () => {
  const label = uniqueName('leaving');
  const name = await cluster.namespace([secret(label)], { labels: { team: label } });
  const unlabel = () =>
    cluster.call('PATCH', pathOf('Namespace', undefined, name), { metadata: { labels: { team: null } } });
  const { report } = await sweeperBehindProxy(
    `run --prefix ${label} --references jobs --namespace-selector team=${label} -o json`,
    [{ match: /pods\?/, first: unlabel }],
  );
  expect(report.objects).toMatchObject([{ action: 'keep', reasons: [{ code: 'protected' }] }]);
});

test.each([
  { key: 'namespaces', keys: { namespaces: [dev] } },
  { key: 'namespaceSelector', keys: { namespaceSelector: `team=${team}` } },
  { key: 'excludeNamespaces', keys: { allNamespaces: true, excludeNamespaces: [`${team}-o*`] } },
])("`explain` says when its -n lies outside the file's `$key`", async ({ keys }) => {
  const config = rulesFile([{ prefix: team, references: 'jobs' }], keys);
  const explain = async (name) => {
    const { stdout, stderr } = await asAdmin(`explain secret/${team} --config ${config} -n ${name}`);
    return stdout + stderr;
  };
  expect(await explain(dev)).toMatch(/^(?!.*outside).*would delete/s);
  expect(await explain(unlabelled)).toMatch(/outside those of the configuration|is not swept|is excluded/);
});
