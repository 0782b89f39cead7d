/** The chart's Grafana dashboard. */

const DATASOURCE = { type: 'prometheus', uid: '${datasource}' };
const CLUSTER = 'cluster=~"$cluster"';
const NAMESPACE = `${CLUSTER},object_namespace=~"$namespace"`;
const COLUMNS = 3;
const WIDTH = 8;
const HEIGHT = 8;

interface Panel {
  title: string;
  type: keyof typeof LOOKS;
  expr: string;
  legend: string;
  defaults?: object;
}

const colours = (...steps: [string, number | null][]): object => ({
  thresholds: { mode: 'absolute', steps: steps.map(([color, value]) => ({ color, value })) },
});

/** A gauge keeps the last run's value until the next run, so a graph has a step for each run. */
const LOOKS = {
  stat: {
    options: { textMode: 'value_and_name', graphMode: 'none', text: { titleSize: 14, valueSize: 28 } },
  },
  bargauge: {
    options: { orientation: 'horizontal', displayMode: 'basic', text: { titleSize: 13, valueSize: 16 } },
  },
  timeseries: { custom: { lineInterpolation: 'stepAfter', fillOpacity: 20, showPoints: 'auto' } },
};

function ofEachCronJob(metric: string): Pick<Panel, 'expr' | 'legend'> {
  return {
    expr: `max by (cluster, cronjob_namespace, cronjob) (sweeper_${metric}{${CLUSTER}})`,
    legend: '{{cluster}} {{cronjob_namespace}} {{cronjob}}',
  };
}

function withAction(action: string): Pick<Panel, 'expr' | 'legend' | 'defaults'> {
  return {
    expr: `sum by (cluster, object_namespace, object_rule) (sweeper_namespace_objects{${NAMESPACE},action="${action}"})`,
    legend: '{{cluster}} {{object_namespace}} ({{object_rule}})',
    defaults: { decimals: 0, min: 0, noValue: 'none', ...colours(['blue', null]) },
  };
}

const success = ofEachCronJob('last_success_timestamp_seconds');
const due = ofEachCronJob('next_due_timestamp_seconds');

const PANELS: Panel[] = [
  {
    title: 'Time since the last success',
    type: 'stat',
    ...success,
    expr: `time() - ${success.expr}`,
    defaults: { unit: 's', ...colours(['green', null], ['red', 7200]) },
  },
  {
    title: 'The last run',
    type: 'stat',
    ...ofEachCronJob('last_run_failed'),
    defaults: {
      mappings: [{ type: 'value', options: { 0: { text: 'passed' }, 1: { text: 'failed' } } }],
      ...colours(['green', null], ['red', 1]),
    },
  },
  {
    title: 'Time until the next marked object is due',
    type: 'stat',
    ...due,
    expr: `clamp_min((${due.expr} > 0) - time(), 0)`,
    defaults: { unit: 's', noValue: 'none', ...colours(['blue', null]) },
  },
  { title: 'Objects that each run deleted', type: 'timeseries', ...withAction('delete') },
  {
    title: 'Storage that each run freed',
    type: 'timeseries',
    expr: `sum by (cluster, object_namespace) (sweeper_namespace_freed_storage_bytes{${NAMESPACE}})`,
    legend: '{{cluster}} {{object_namespace}}',
    defaults: { unit: 'bytes', min: 0, noValue: 'none' },
  },
  {
    title: 'How long each run took',
    type: 'timeseries',
    ...ofEachCronJob('last_run_duration_seconds'),
    defaults: { unit: 's', min: 0 },
  },
  { title: 'Marked for deletion', type: 'bargauge', ...withAction('mark') },
  { title: 'Reported, and not deleted', type: 'bargauge', ...withAction('report') },
  { title: 'Stuck terminating', type: 'bargauge', ...withAction('stuck') },
];

function panelOf({ title, type, expr, legend, defaults }: Panel, index: number): object {
  const { options, custom }: { options?: object; custom?: object } = LOOKS[type];
  return {
    id: index + 1,
    title,
    type,
    datasource: DATASOURCE,
    gridPos: { x: (index % COLUMNS) * WIDTH, y: Math.floor(index / COLUMNS) * HEIGHT, w: WIDTH, h: HEIGHT },
    targets: [{ refId: 'A', expr, legendFormat: legend, instant: type !== 'timeseries' }],
    fieldConfig: { defaults: { ...defaults, custom }, overrides: [] },
    options,
  };
}

/** `allValue` says whether "All" includes the samples that lack the label. */
function variableOf(name: string, query: string, allValue: string): object {
  const current = { text: 'All', value: '$__all' };
  return {
    name,
    type: 'query',
    datasource: DATASOURCE,
    query,
    refresh: 2,
    multi: true,
    includeAll: true,
    allValue,
    current,
  };
}

export function dashboard(): object {
  return {
    uid: 'sweeper',
    title: 'sweeper',
    schemaVersion: 39,
    time: { from: 'now-24h', to: 'now' },
    templating: {
      list: [
        { name: 'datasource', type: 'datasource', query: 'prometheus' },
        variableOf('cluster', 'label_values(sweeper_last_run_timestamp_seconds, cluster)', '.*'),
        variableOf(
          'namespace',
          `label_values(sweeper_namespace_objects{${CLUSTER}}, object_namespace)`,
          '.+',
        ),
      ],
    },
    panels: PANELS.map(panelOf),
  };
}
