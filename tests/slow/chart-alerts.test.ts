import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { sharedCluster } from '../harness/cluster';
import { helmOn, ofKind } from '../harness/helm';
import { start } from '../harness/processes';
import { sweeper } from '../harness/sweeper';
import { findTool } from '../harness/tools';

const cluster = sharedCluster();
const helm = helmOn(cluster);
const promtool = (...args) => start(findTool('promtool'), args).ended;

async function renderRule(values = {}) {
  const prometheusRule = { enabled: true, labels: { release: 'monitoring' } };
  const objects = await helm.render({
    pushgateway: { url: 'http://pushgateway' },
    prometheusRule,
    ...values,
  });
  return ofKind(objects, 'PrometheusRule')[0];
}

/** A sample every five minutes, in promtool's notation: `3+1x2` is 3 4 5. */
const metric = (name, values, namespace = 'ci') => ({
  series: `sweeper_${name}{job="pushgateway",cronjob_namespace="${namespace}",cronjob="sweeper"}`,
  values,
});
const [NOW, NEVER_AGAIN] = ['0+300x40', '0+0x40'];
const success = (values, namespace?) => metric('last_success_timestamp_seconds', values, namespace);
const lastRun = (time, failed) => [
  metric('last_run_timestamp_seconds', time),
  metric('last_run_failed', failed),
];
const stuck = (values) => [success(NOW), metric('stuck_terminating_objects', values)];

test.each([
  { situation: 'runs succeed', series: [success(NOW)] },
  { situation: 'the last success is just recent enough', series: [success(NEVER_AGAIN)], at: '2h' },
  { situation: 'the last success is old', series: [success(NEVER_AGAIN)], alert: 'SweeperNoRecentSuccess' },
  { situation: 'the release is new', series: [], at: '115m' },
  { situation: 'no run ever reported', series: [], alert: 'SweeperNoSuccessOnRecord' },
  { situation: 'every run failed', series: lastRun(NOW, '1+0x40'), alert: 'SweeperNoSuccessOnRecord' },
  {
    situation: 'only a namesake succeeds',
    series: [success(NOW, 'other')],
    alert: 'SweeperNoSuccessOnRecord',
  },
  { situation: 'objects are stuck', series: stuck('2+0x40'), alert: 'SweeperObjectsStuckTerminating' },
  { situation: 'objects were stuck', series: stuck('2+0x10 0+0x30') },
  { situation: 'dry runs succeed', dryRun: true, series: lastRun(NOW, '0+0x40') },
  {
    situation: 'dry runs fail',
    dryRun: true,
    series: lastRun(NOW, '1+0x40'),
    alert: 'SweeperNoSuccessOnRecord',
  },
  {
    situation: 'dry runs stopped',
    dryRun: true,
    series: lastRun(NEVER_AGAIN, '0+0x40'),
    alert: 'SweeperNoRecentSuccess',
  },
])('when $situation, the alert is $alert', async ({ series, alert, dryRun = false, at = '125m' }) => {
  const { spec } = await renderRule({ dryRun });
  const labels = `{alertname="${alert}",cronjob="sweeper",namespace="ci",severity="warning"}`;
  const firing = {
    expr: 'count by (alertname, cronjob, namespace, severity) (ALERTS{alertstate="firing"})',
    eval_time: at,
    exp_samples: alert ? [{ labels, value: 1 }] : [],
  };
  const tests = [{ interval: '5m', input_series: series, promql_expr_test: [firing] }];
  const result = await promtool('test', 'rules', cluster.file({ rule_files: [cluster.file(spec)], tests }));
  expect(result).toMatchObject({ code: 0, stderr: '' });
});

test('the rule passes promtool, has its labels, and names only metrics that a run writes', async () => {
  const rules = [await renderRule(), await renderRule({ dryRun: true })];
  const file = cluster.file('');
  await sweeper(`run -n ${await cluster.namespace()} --metrics-file ${file}`, {
    kubeconfig: cluster.kubeconfig(),
  });

  expect(await promtool('check', 'rules', ...rules.map(({ spec }) => cluster.file(spec)))).toMatchObject({
    code: 0,
  });
  expect(rules[0].metadata.labels).toMatchObject({ release: 'monitoring' });
  expect(readFileSync(file, 'utf8').match(/^sweeper_\w+/gm)).toEqual(
    expect.arrayContaining(JSON.stringify(rules).match(/sweeper_\w+/g)),
  );
});
