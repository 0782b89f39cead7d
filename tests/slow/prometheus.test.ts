import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { sharedCluster } from '../harness/cluster';
import { helmOn, installedPod, ofKind, runPod } from '../harness/helm';
import { ago, claim, configMap, job, secret } from '../harness/objects';
import { eventually } from '../harness/processes';
import { startGateway, startPrometheus, stopServers } from '../harness/prometheus';

const cluster = sharedCluster();
const helm = helmOn(cluster);
afterAll(stopServers);

const CLUSTERS = ['eu-prod', 'us/east "1" $(A) {{ x }} \\ é'];
const ODD_RULE = 'a"b\\c} 1';
const rules = [
  { name: 'old', prefix: 'old-', references: 'jobs', deleteBoundClaims: true },
  { name: ODD_RULE, prefix: 'slow-', references: 'jobs', grace: '1d' },
  { name: 'look', prefix: 'look-', kinds: 'cm', references: 'jobs', action: 'report' },
];
const work = job('old-work', { completed: '2h' });
const objects = [
  work,
  claim('cache', { bound: true, owner: work }),
  claim('old-data', { bound: true }),
  claim('old-empty'),
  claim('old-held', { deleting: '2h', finalizers: ['example.com/hold'] }),
  secret('old-young', { age: '1m' }),
  secret('slow-1'),
  secret('slow-2', { annotations: { 'sweeper/marked': ago('1h') } }),
  configMap('look-1'),
];

let ask;
let dashboard;
let release;
const teams = {};

// One release plays both clusters, so only the cluster's name tells their pushes apart.
beforeAll(async () => {
  const url = await startGateway();
  release = await cluster.namespace();
  const alerts = [];
  for (const clusterName of CLUSTERS) {
    teams[clusterName] = await cluster.namespace(objects);
    const values = { rules, clusterName, namespaces: teams[clusterName], pushgateway: { url } };
    await helm.upgrade(values, { namespace: release, flags: ['--install'] });
    const run = await runPod(cluster, release, await installedPod(cluster, release), teams[clusterName]);
    expect(run).toMatchObject({ code: 0, report: { clusterName, warnings: [] } });
    const extras = { prometheusRule: { enabled: true }, dashboard: { enabled: true } };
    const rendered = await helm.render({ ...values, ...extras }, { namespace: release });
    alerts.push(ofKind(rendered, 'PrometheusRule')[0].spec);
    const { data } = ofKind(rendered, 'ConfigMap').find(({ metadata }) => metadata.labels.grafana_dashboard);
    dashboard = JSON.parse(data['sweeper.json']);
  }
  ask = await startPrometheus(cluster, url, alerts);
  await eventually('the first scrape', async () => (await query('sweeper_last_run_failed')).length > 0);
});

const query = async (expr) => (await ask('query', { query: expr })).result;

test.each(CLUSTERS)('two clusters push, and the metrics of %s stay', async (name) => {
  const own = async (metric) => (await query(metric)).filter((each) => each.metric.cluster === name);
  const counts = (await own('sweeper_namespace_objects')).map(({ metric, value }) => [
    [metric.object_namespace, metric.object_rule, metric.action].join(' '),
    value[1],
  ]);
  expect(Object.fromEntries(counts)).toEqual({
    [`${teams[name]} old delete`]: '3',
    [`${teams[name]} old stuck`]: '1',
    [`${teams[name]} ${ODD_RULE} mark`]: '2',
    [`${teams[name]} look report`]: '1',
  });
  expect(await own('sweeper_namespace_freed_storage_bytes')).toMatchObject([
    { metric: { object_namespace: teams[name] }, value: [expect.anything(), String(2 * 2 ** 30)] },
  ]);
});

test("the alert for marked and reported objects has the team's namespace, and no other alert fires", async () => {
  const firing = await eventually('the alerts', async () => {
    const found = (await ask('alerts')).alerts.filter(({ state }) => state === 'firing');
    return found.length >= 4 && found;
  });
  expect(
    firing.map(({ labels }) => [labels.alertname, labels.cluster, labels.namespace, labels.action]).sort(),
  ).toEqual(
    CLUSTERS.flatMap((name) =>
      ['mark', 'report'].map((action) => ['SweeperObjectsLookUnused', name, teams[name], action]),
    ),
  );
  expect(firing.find(({ labels }) => labels.action === 'mark').annotations).toEqual({
    summary: expect.stringMatching(/^2 object\(s\) in the namespace test-/),
    description: expect.stringMatching(/^They are deleted .* sweeper scan -n test-\w+$/),
  });
  const { groups } = await ask('rules');
  expect(groups.flatMap((group) => group.rules).filter(({ health }) => health === 'err')).toEqual([]);
});

test('every query of the dashboard has data, for all clusters and for one', async () => {
  const [, ...variables] = dashboard.templating.list;
  const filled = (text, chosen = {}) =>
    variables.reduce(
      (result, { name, allValue }) => result.replaceAll(`$${name}`, chosen[name] ?? allValue),
      text,
    );
  const choices = [];
  for (const variable of variables) {
    const [, series, label] = /^label_values\((.*), (\w+)\)$/.exec(filled(variable.query));
    choices.push(await ask(`label/${label}/values`, { 'match[]': series }));
  }
  expect(choices).toEqual([CLUSTERS, Object.values(teams).sort()]);

  for (const { title, targets } of dashboard.panels) {
    const clustersIn = async (chosen?) =>
      (await query(filled(targets[0].expr, chosen))).map(({ metric }) => metric.cluster).sort();
    const one = await clustersIn({ cluster: 'eu-prod', namespace: teams['eu-prod'] });
    expect({ title, all: await clustersIn(), one }).toEqual({ title, all: CLUSTERS, one: ['eu-prod'] });
  }
});
