import { randomBytes } from 'node:crypto';
import { loadSettings, outputFormatOf, type Settings } from '../config/settings';
import { checkExpectations } from '../output/expectations';
import { conclude } from '../output/findings';
import { jsonReportLines } from '../output/json';
import { markdownLines } from '../output/markdown';
import { noteLikelyMistakes } from '../output/mistakes';
import { countWhere, emptyReport, isLeftOver, type Report } from '../output/report';
import { tableLines } from '../output/table';
import { callWebhook } from '../output/webhook';
import { timestampOf } from '../util/text';
import { type Execution, EXIT } from './command';
import { openSource, startSession } from './session';
import { sweep } from './sweep';

/** The start time, which sorts, and a random part: `20270131T120000Z-3fa9c1`. With `--now`, every report of a file is the same. */
function runIdOf({ startedAt }: Report, isRepeatable: boolean): string {
  const random = isRepeatable ? Buffer.alloc(3) : randomBytes(3);
  return `${timestampOf(startedAt).replace(/[-:]/g, '')}-${random.toString('hex')}`;
}

/** One after the other, since under `--strict` a sink's warning fails the run, which the next must know. */
async function notifySinks(settings: Settings, report: Report, execution: Execution): Promise<void> {
  const { webhook, pushgateway, metricsFile } = settings;
  const timeoutMs = execution.invocation.timeouts.notification;
  const failed = (): boolean => execution.exitCode === EXIT.failed || execution.exitCode === EXIT.usage;
  const textOnly = settings.webhookFormat === 'text';
  if (webhook) await callWebhook(webhook, report, execution.exitCode, { textOnly, timeoutMs });
  if (!pushgateway && !metricsFile) return;
  const { pushMetrics, writeMetrics } = await import('../output/metrics');
  const labels = Object.fromEntries(settings.metricsLabel ?? []);
  if (pushgateway) await pushMetrics(pushgateway, { report, failed: failed(), labels }, timeoutMs);
  if (metricsFile) await writeMetrics(metricsFile, { report, failed: failed(), labels });
}

/** Applies `--strict` and `--fail-on-orphans`. */
export function judge(report: Report, { strict, failOnOrphans }: Settings, execution: Execution): void {
  execution.strict = strict;
  if (failOnOrphans) execution.leftovers = countWhere(report.entries, isLeftOver);
}

async function run(settings: Settings, execution: Execution, report: Report): Promise<void> {
  const { terminal } = execution;
  report.clusterName = settings.clusterName;
  const session = startSession(settings, execution);
  const reading = await execution.attempt(async () => sweep(await openSource(session), session, report));
  terminal.end();
  conclude(report);
  if (reading && report.read !== undefined) {
    noteLikelyMistakes(reading, report);
    checkExpectations(reading.expectations ?? [], report);
  }
  judge(report, settings, execution);
  await notifySinks(settings, report, execution);
}

/** `sweeper run`. However the sweep ends, the report of what was done is printed. */
export async function runCommand(execution: Execution): Promise<Iterable<string>> {
  const { invocation, terminal, problems } = execution;
  const settings = await execution.attempt(() => loadSettings(invocation));
  const report = emptyReport(problems, settings?.dryRun ?? invocation.flags.dryRun === true, settings?.now);
  report.runId = runIdOf(report, settings?.now !== undefined);
  if (settings) await run(settings, execution, report);
  const { exitCode } = execution;
  if (exitCode === EXIT.failed && problems.errors.size === 0) problems.fail('--strict: the run had warnings');
  const format = outputFormatOf(invocation);
  const verbose = settings?.verbose ?? false;
  if (format === 'json') return jsonReportLines(report, exitCode);
  return format === 'markdown'
    ? markdownLines(report, exitCode, verbose)
    : tableLines(report, terminal.layout, verbose);
}
