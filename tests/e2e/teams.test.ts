import { describe, expect, test } from '@jest/globals';
import { sharedCluster, uniqueName } from '../harness/cluster';
import { kubectlOn, ofKind, parseManifests, tokenOf } from '../harness/helm';
import { pathOf } from '../harness/kinds';
import { ago, configMap, job, object, pod, secret, times } from '../harness/objects';
import { eventually } from '../harness/processes';
import { play } from '../harness/scene';
import { fatesOf, sweeper } from '../harness/sweeper';
import { asAdmin, rulesFile, startWebhook } from './runs';

const cluster = sharedCluster();
const kubectl = kubectlOn(cluster);

test('a bad rule is stopped by --abort-above, reviewed, and let through by --only', async () => {
  const alive = secret('job-used', { annotations: { 'sweeper/marked': ago('1h') } });
  const objects = [
    ...times(5, (id) => secret(`job-${id}`)),
    secret('slow-1'),
    alive,
    pod('p', { uses: alive }),
  ];
  const config = rulesFile([
    { prefix: ['slow-', 'job-used'], grace: '1d' },
    { prefix: 'job-', kinds: 'secrets' },
  ]);
  const args = `--config ${config} --abort-above 4`;
  const { code, report, proxy, namespace, deleted } = await play({
    objects,
    args: `${args} --max-deletes 1`,
  });
  expect([code, deleted, report.errors]).toEqual([1, [], [expect.stringContaining('--abort-above is 4')]]);
  expect(proxy.requests(/^(DELETE|PATCH)/)).toEqual([expect.stringContaining('job-used')]);
  expect(fatesOf(report)).toMatchObject({
    'Secret/job-4': 'delete skipped',
    'Secret/slow-1': 'mark skipped',
    'Secret/job-used': 'unmark done',
  });

  const dry = await asAdmin(`run ${args} -n ${namespace} --dry-run -o json`);
  expect(dry.code).toBe(1);
  const reviewed = { ...dry.report, objects: dry.report.objects.filter(({ name }) => name !== 'job-0') };
  expect(await asAdmin(`run ${args} -n ${namespace} --only ${cluster.file(reviewed)}`)).toMatchObject({
    code: 0,
  });
  expect(await cluster.deletedOf(objects, namespace)).toEqual(times(4, (id) => `Secret/job-${id + 1}`));
});

test('--abort-above counts all namespaces together', async () => {
  const namespaces = await Promise.all(times(2, () => cluster.namespace([secret('job-1')])));
  const { code, report } = await asAdmin(`run --prefix job- -n ${namespaces} --abort-above 1 -o json`);
  expect([code, report.summary.results.done]).toEqual([1, 0]);
});

test("the run's id is in the log's first line, the report, the Events and the webhook", async () => {
  const webhook = await startWebhook();
  const env = { SWEEPER_WEBHOOK: webhook.url, SWEEPER_CLUSTER_NAME: 'eu <!here>\nprod' };
  const { report, stderr, namespace } = await play({
    objects: [secret('job-1')],
    args: '--prefix job- --events',
    env,
  });
  webhook.close();
  const { runId } = report;
  expect(runId).toMatch(/^\d{8}T\d{6}Z-[\da-f]{6}$/);
  expect(stderr.split('\n')[0]).toBe(`run ${runId} started on eu <!here>\\u000aprod`);
  expect(await cluster.list('Event', namespace)).toMatchObject([
    { message: expect.stringContaining(runId), metadata: { annotations: { 'sweeper/run-id': runId } } },
  ]);
  const title = `sweeper ran in ${namespace} of eu &lt;!here&gt;\\u000aprod (run ${runId})\n`;
  expect(webhook.posts).toMatchObject([
    { runId, clusterName: env.SWEEPER_CLUSTER_NAME, text: expect.stringContaining(title) },
  ]);
});

describe('a team member with no rules file', () => {
  async function marked(rules) {
    const objects = [configMap('job-1'), secret('job-2')];
    const config = rulesFile([{ name: 'old-config', prefix: 'job-', kinds: ['cm', 'secrets'], grace: '1d' }]);
    const { namespace, report } = await play({ objects, args: `--config ${config}` });
    await cluster.bind({ kind: 'Role', metadata: { name: 'member', namespace }, rules });
    const kubeconfig = cluster.kubeconfig({ namespace, user: { token: cluster.address.tokens.limited } });
    return {
      namespace,
      config,
      dueAt: report.objects[0].dueAt,
      ask: (args) => sweeper(args, { kubeconfig }),
    };
  }

  test('learns why and when with only `view`, and sees that keeping the object worked', async () => {
    const view = await cluster.get('ClusterRole', undefined, 'system:aggregate-to-view');
    const { namespace, config, dueAt, ask } = await marked(view.rules);
    const firstLine = `ConfigMap/job-1 in ${namespace}: marked, and will be deleted after ${dueAt} (in 23 hours)`;

    const { code, stdout } = await ask('explain cm/job-1');
    expect([code, stdout.split('\n')[0]]).toEqual([0, firstLine]);
    expect(stdout.replace(/\s+/g, ' ')).toMatch(
      /by the rule old-config.*sweeper\/keep=true.*only the default preset/,
    );
    expect((await ask('explain cm/job-1 -o json')).report.objects).toMatchObject([
      { marked: { rule: 'old-config', dueAt } },
    ]);
    expect((await ask('scan')).stdout).toMatch(new RegExp(`/job-1 +1 ConfigMap +${dueAt} +old-config`));
    const withRules = await asAdmin(`explain cm/job-1 -n ${namespace} --config ${config}`);
    expect(withRules.stdout.split('\n')[0]).toBe(firstLine);
    expect(await ask(`explain cm/job-1 --config ${config}`)).toMatchObject({ code: 1 });

    const keep = { metadata: { annotations: { 'sweeper/keep': 'true' } } };
    await cluster.call('PATCH', pathOf('ConfigMap', namespace, 'job-1'), keep);
    expect((await ask('explain cm/job-1')).stdout).toMatch(/^.*: marked, but now protected/);
  });

  test('sees that keeping the whole namespace worked', async () => {
    const view = await cluster.get('ClusterRole', undefined, 'system:aggregate-to-view');
    const { namespace, ask } = await marked(view.rules);
    const keep = { metadata: { annotations: { 'sweeper/keep': 'true' } } };
    await cluster.call('PATCH', pathOf('Namespace', undefined, namespace), keep);
    expect((await ask('explain cm/job-1')).stdout).toMatch(/^.*: marked, but now protected/);
  });

  test('learns it with only `get` on the one Secret', async () => {
    const { dueAt, ask } = await marked([
      { apiGroups: [''], resources: ['services'], verbs: ['get'] },
      { apiGroups: [''], resources: ['secrets'], resourceNames: ['job-2'], verbs: ['get'] },
    ]);
    expect(await ask('explain secret/job-2')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining(dueAt),
    });
    expect(await ask('explain cm/job-1')).toMatchObject({ code: 1, stdout: '' });
  });

  test('learns of a mark of 0.2.0, which has no due time, also where the default preset selects the object', async () => {
    const name = 'sg-executor-job-batches-1-secrets';
    const namespace = await cluster.namespace([
      secret(name, { annotations: { 'sweeper/marked': ago('1h') } }),
    ]);
    expect((await asAdmin(`explain secret/${name} -n ${namespace}`)).stdout).toMatch(
      /^.*: marked, and will be deleted when the grace period of its rule ends/,
    );
  });
});

describe('the roles that `sweeper rbac` prints', () => {
  const may = async (user, verb, resource, namespace) => {
    const spec = { user: `system:serviceaccount:${user}`, resourceAttributes: { verb, resource, namespace } };
    return (await cluster.call('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', { spec })).status
      .allowed;
  };
  async function apply(args) {
    const { stdout } = await asAdmin(`rbac ${args}`);
    expect(await kubectl('apply', '-f', cluster.file(stdout))).toMatchObject({ code: 0 });
    return parseManifests(stdout);
  }

  test.each(['named', 'all'])(
    'give a rule nothing outside its namespaces, and sweep under --strict, in %s namespaces',
    async (which) => {
      const stem = uniqueName('scoped');
      const objects = [secret(`${stem}-key`), job(`${stem}-job`, { completed: '2h' })];
      const [a, b] = await Promise.all(
        times(2, () => cluster.namespace(objects, { labels: { [stem]: 'yes' } })),
      );
      const config = rulesFile(
        [
          { prefix: stem, kinds: 'jobs', references: 'jobs' },
          { prefix: stem, kinds: 'secrets', namespaces: which === 'all' ? [a] : [a, 'not-in-the-run'] },
        ],
        which === 'all' ? { namespaceSelector: stem } : { namespaces: [a, b] },
      );
      await apply(`--config ${config} --service-account ${a}:runner`);
      const token = await tokenOf(cluster, a, 'runner', b);
      await eventually('the Role', () => may(`${a}:runner`, 'delete', 'secrets', a));
      for (const verb of ['list', 'delete']) expect(await may(`${a}:runner`, verb, 'secrets', b)).toBe(false);

      const kubeconfig = cluster.kubeconfig({ user: { token } });
      const { code, report } = await sweeper(`run --config ${config} --strict -o json`, { kubeconfig });
      expect([code, report.errors, report.summary.selected]).toEqual([0, [], 3]);
      expect([await cluster.deletedOf(objects, a), await cluster.deletedOf(objects, b)]).toEqual([
        [`Job/${stem}-job`, `Secret/${stem}-key`],
        [`Job/${stem}-job`],
      ]);
    },
  );

  test('with --search namespaces, keep what is named in a namespace that has no rule', async () => {
    const own = await cluster.namespace([secret('tls-1'), secret('tls-2')]);
    const other = await cluster.namespace([
      object('Gateway', 'shop', { spec: { namespace: own, name: 'tls-1' } }),
    ]);
    const config = rulesFile([{ prefix: 'tls-', namespaces: own }], { namespaces: [own, other] });
    await apply(`--config ${config} --search namespaces --service-account ${own}:runner`);
    const kubeconfig = cluster.kubeconfig({ user: { token: await tokenOf(cluster, own, 'runner', other) } });
    const { report } = await sweeper(`run --config ${config} --strict -o json`, { kubeconfig });
    expect(fatesOf(report)).toEqual({ 'Secret/tls-1': 'keep named-by', 'Secret/tls-2': 'delete done' });
  });

  test('are not shared by two accounts, and apply over those of 0.2.0', async () => {
    const [namespace, other] = await Promise.all(times(2, () => cluster.namespace()));
    const flags = `--prefix job- -n ${namespace} --service-account`;
    for (const name of ['reader', 'sweeper'])
      await cluster.create({
        kind: 'RoleBinding',
        metadata: { name: `sweeper:${namespace}:${name}`, namespace },
        roleRef: { kind: 'Role', name: 'sweeper' },
        subjects: [{ kind: 'ServiceAccount', namespace, name }],
      });
    await apply(`${flags} ${namespace}:reader --read-only`);
    await apply(`${flags} ${other}:sweeper --read-only`);
    await cluster.call('DELETE', pathOf('RoleBinding', namespace, `sweeper:${namespace}:reader`));
    const own = await apply(`${flags} ${namespace}:sweeper`);
    await apply(`${flags} ${namespace}:writer`);

    expect(ofKind(own, 'Role')).toMatchObject([{ metadata: { name: 'sweeper' } }]);
    await eventually('the last binding', () => may(`${namespace}:writer`, 'delete', 'secrets', namespace));
    const accounts = [`${namespace}:reader`, `${other}:sweeper`, `${namespace}:sweeper`];
    const answers = (verb) => Promise.all(accounts.map((each) => may(each, verb, 'secrets', namespace)));
    expect([await answers('list'), await answers('delete')]).toEqual([
      [true, true, true],
      [false, false, true],
    ]);
  });

  test.each([
    ['', 2, 'name them with -n'],
    ['-n shop', 2, "no rule applies in the run's namespaces"],
    ['-A', 0, 'RBAC has no wildcard'],
  ])('for a rule with a wildcard and "%s" end with %d', async (flags, code, message) => {
    const config = rulesFile([{ prefix: 'a', namespaces: 'team-*' }]);
    expect(await sweeper(`rbac --config ${config} ${flags}`.trim())).toMatchObject({
      code,
      stderr: expect.stringContaining(message),
    });
  });
});

test('in all namespaces, a rule may name one that does not exist', async () => {
  const namespace = await cluster.namespace([secret('job-1')]);
  const config = rulesFile([{ prefix: 'job-', namespaces: [namespace, 'no-such-namespace'] }]);
  const { code, report } = await asAdmin(`run -A --config ${config} -o json`);
  expect([code, fatesOf(report)]).toEqual([0, { 'Secret/job-1': 'delete done' }]);
});
