import { readFile, rename, rm, writeFile } from 'node:fs/promises';
import { Gauge, Registry } from 'prom-client';
import { codeOf } from '../util/problems';
import { post } from './post';
import { countsOf, countWhere, isInGrace, nextDueAt, type Report } from './report';

/** What the metrics are made from. `labels` go on every sample. */
export interface Measured {
  report: Report;
  failed: boolean;
  labels: Record<string, string>;
}

/** A metric has no value where this run has nothing to say. */
type Metric = [name: string, help: string, value: number | undefined];

function metricsOf({ report: { entries, dryRun }, failed }: Measured): Metric[] {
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
    ['in_grace_objects', 'Objects that are marked, or wait for one that is.', ifKnown(inGrace)],
    [
      'next_due_timestamp_seconds',
      'When the first of them is due, or 0.',
      ifKnown(inGrace, nextDueAt(entries) ?? 0),
    ],
  ];
}

async function render(measured: Measured, earlier = ''): Promise<string> {
  const { report } = measured;
  const registry = new Registry();
  registry.setDefaultLabels(measured.labels);
  const gauge = (name: string, help: string, labelNames: string[] = []): Gauge =>
    new Gauge({ name: `sweeper_${name}`, help, labelNames, registers: [registry] });
  for (const [name, help, value] of metricsOf(measured)) {
    // The earlier value stands: in a Pushgateway by itself, and in a file by this.
    const known =
      value ?? Number(new RegExp(`^sweeper_${name}(?:\\{.*\\})? ([\\d.]+)\\s*$`, 'm').exec(earlier)?.[1]);
    if (!Number.isNaN(known)) gauge(name, help).set(known);
  }
  const objects = gauge('objects', 'Selected objects of the last run.', [
    'kind',
    'action',
    'result',
    'reason',
  ]);
  // A push replaces a metric only if it has a sample of it, and the last run's counts must not linger.
  if (report.entries.length === 0) objects.set({}, 0);
  for (const { count, result = 'none', ...labels } of countsOf(report.entries))
    objects.set({ ...labels, result }, count);
  return registry.metrics();
}

/** Adds to the group's metrics and does not replace them, so that the last success outlives a failed run. */
export async function pushMetrics(gateway: URL, measured: Measured, timeoutMs: number): Promise<void> {
  const url = new URL(gateway);
  const base = url.pathname.replace(/\/+$/, '');
  url.pathname = /\/metrics\/job(@base64)?\//.test(base)
    ? base
    : `${base.replace(/\/metrics$/, '')}/metrics/job/sweeper`;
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
