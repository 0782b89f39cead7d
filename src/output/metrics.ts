import { readFile, rename, rm, writeFile } from 'node:fs/promises';
import { Gauge, Registry } from 'prom-client';
import { indexBy } from '../util/index-by';
import { codeOf } from '../util/problems';
import { printable } from '../util/text';
import { post } from './post';
import { countsOf, countWhere, type Entry, isInGrace, isLeftOver, nextDueAt, type Report } from './report';

/** What the metrics are made from. `labels` go on every sample. */
export interface Measured {
  report: Report;
  failed: boolean;
  labels: Record<string, string>;
}

/** A metric has no value where this run has nothing to say. */
type Metric = [name: string, help: string, value: number | undefined];

type Counted = Pick<Report, 'entries' | 'dryRun'>;

export function metricsOf({ entries, dryRun }: Counted, failed: boolean): Metric[] {
  const now = Math.floor(Date.now() / 1000);
  const stuck = countWhere(entries, (entry) => entry.stuck);
  const inGrace = countWhere(entries, isInGrace);
  const ifKnown = (count: number, value = count): number | undefined =>
    failed && count === 0 ? undefined : value;
  const succeededAt = failed || dryRun ? undefined : now;
  return [
    ['last_success_timestamp_seconds', 'When a real run last ended without a failure.', succeededAt],
    ['last_run_timestamp_seconds', 'When the last run ended.', now],
    ['last_run_failed', 'Whether the last run failed.', Number(failed)],
    ['last_run_dry', 'Whether the last run was a dry run.', Number(dryRun)],
    ['last_run_duration_seconds', 'How long the last run took.', Math.round(process.uptime() * 1000) / 1000],
    [
      'stuck_terminating_objects',
      'Selected objects that have been terminating for longer than minAge.',
      ifKnown(stuck),
    ],
    [
      'in_grace_objects',
      'Objects that have a grace mark, or wait for an object that has one.',
      ifKnown(inGrace),
    ],
    [
      'next_due_timestamp_seconds',
      'When the first grace period ends, or 0.',
      ifKnown(inGrace, nextDueAt(entries) ?? 0),
    ],
  ];
}

/** Counts for each set of labels. */
type Samples = { labels: Record<string, string>; value: number }[];

/** What a real run did to an object, or found it to be. A mark counts in every run, for as long as the delete is to come. */
function findingOf(entry: Entry): string | undefined {
  const { action, result, stuck, object } = entry;
  if (result === 'done') return action;
  if (entry.isDeletedWithOwner ?? result === 'gone') return undefined;
  if (stuck) return 'stuck';
  return isInGrace(entry) || (object.markedAt !== undefined && isLeftOver(entry)) ? 'mark' : undefined;
}

function namespaceObjects(entries: readonly Entry[]): Samples {
  const alike = indexBy(entries, (entry) => {
    const action = findingOf(entry);
    return action ? [[entry.object.namespace, action, entry.rule.name].join(' ')] : undefined;
  });
  return [...alike.values()].map((members) => {
    const [first] = members as [Entry];
    const labels = {
      object_namespace: first.object.namespace,
      object_rule: printable(first.rule.name),
      action: findingOf(first) ?? '',
    };
    return { labels, value: members.length };
  });
}

function freedStorage(entries: readonly Entry[]): Samples {
  const deleted = entries.filter(({ action, result }) => action === 'delete' && result === 'done');
  const objects = new Set(deleted.flatMap(({ object, takesAlong = [] }) => [object, ...takesAlong]));
  return [...indexBy(objects, ({ bound, namespace }) => (bound ? [namespace] : undefined))].map(
    ([namespace, claims]) => ({
      labels: { object_namespace: namespace },
      value: claims.reduce((sum, { storageBytes = 0 }) => sum + storageBytes, 0),
    }),
  );
}

export function labelledMetricsOf({ entries, dryRun }: Counted): [name: string, help: string, Samples][] {
  const real = dryRun ? [] : entries;
  const counts = countsOf(entries).map(({ count, result = 'none', ...labels }) => ({
    labels: { ...labels, result },
    value: count,
  }));
  return [
    ['objects', 'Selected objects of the last run.', counts],
    ['namespace_objects', 'What the last real run did or found in each namespace.', namespaceObjects(real)],
    [
      'namespace_freed_storage_bytes',
      'The size of the bound PVCs that the last real run deleted.',
      freedStorage(real),
    ],
  ];
}

async function render(measured: Measured, earlier = ''): Promise<string> {
  const { report } = measured;
  const registry = new Registry();
  const cluster = report.clusterName ? { cluster: printable(report.clusterName) } : undefined;
  registry.setDefaultLabels({ ...measured.labels, ...cluster });
  const gauge = (name: string, help: string, labelNames: string[] = []): Gauge =>
    new Gauge({ name: `sweeper_${name}`, help, labelNames, registers: [registry] });
  for (const [name, help, value] of metricsOf(report, measured.failed)) {
    // The earlier value stands: in a Pushgateway by itself, and in a file by this.
    const known =
      value ?? Number(new RegExp(`^sweeper_${name}(?:\\{.*\\})? ([\\d.]+)\\s*$`, 'm').exec(earlier)?.[1]);
    if (!Number.isNaN(known)) gauge(name, help).set(known);
  }
  for (const [name, help, samples] of labelledMetricsOf(report)) {
    const metric = gauge(name, help, Object.keys(samples[0]?.labels ?? {}));
    // A push replaces a metric only if it has a sample of it, and the last run's counts must not linger.
    if (samples.length === 0) metric.set(0);
    for (const { labels, value } of samples) metric.set(labels, value);
  }
  return registry.metrics();
}

/** In a Pushgateway's URL, any value but a plain word must be in base64. */
function clusterGroupOf(name: string | undefined): string {
  if (name === undefined) return '';
  return /^\w[\w.-]*$/.test(name)
    ? `/cluster/${name}`
    : `/cluster@base64/${Buffer.from(printable(name)).toString('base64url')}`;
}

/** Adds to the group's metrics and does not replace them, so that the last success outlives a failed run. */
export async function pushMetrics(gateway: URL, measured: Measured, timeoutMs: number): Promise<void> {
  const url = new URL(gateway);
  const base = url.pathname.replace(/\/+$/, '');
  const group = /\/metrics\/job(@base64)?\//.test(base)
    ? base
    : `${base.replace(/\/metrics$/, '')}/metrics/job/sweeper`;
  url.pathname = group + clusterGroupOf(measured.report.clusterName);
  const problem = await post(url, Registry.PROMETHEUS_CONTENT_TYPE, await render(measured), timeoutMs);
  if (problem)
    measured.report.problems.warn(
      `the metrics were not pushed (${problem}): check the Pushgateway's URL and the network`,
    );
}

/** Replaces the file in one step. */
export async function writeMetrics(path: string, measured: Measured): Promise<void> {
  const earlier = await readFile(path, 'utf8').catch(() => '');
  const draft = `${path}.${process.pid}.tmp`;
  try {
    await writeFile(draft, await render(measured, earlier));
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true }).catch(() => undefined);
    measured.report.problems.warn(
      `the metrics were not written to ${path} (${codeOf(error) ?? 'unknown error'}): name a file in a writable folder`,
    );
  }
}
