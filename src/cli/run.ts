import type { Invocation } from '../config/invocation';
import { loadSettings, outputFormatOf, type Settings } from '../config/settings';
import { jsonLines } from '../output/json';
import { markdownLines } from '../output/markdown';
import { conclude, countWhere, emptyReport, isLeftOver, type Report } from '../output/report';
import { tableLines } from '../output/table';
import type { Terminal } from '../output/terminal';
import { callWebhook } from '../output/webhook';
import { countOf } from '../util/phrases';
import { EXIT, type ExitCode, exitCodeOf, addFatalError } from './exit-code';
import { openSource, startSession } from './session';
import { sweep } from './sweep';

/** One after the other, since under `--strict` a sink's warning fails the run, which the next must know. */
async function notifySinks(
  settings: Settings,
  report: Report,
  exitCode: () => ExitCode,
  timeoutMs: number,
): Promise<void> {
  const { webhook, pushgateway, metricsFile } = settings;
  const failed = (): boolean => exitCode() === EXIT.failed || exitCode() === EXIT.usage;
  if (webhook)
    await callWebhook(webhook, report, exitCode(), {
      textOnly: settings.webhookFormat === 'text',
      timeoutMs,
    });
  if (!pushgateway && !metricsFile) return;
  const { pushMetrics, writeMetrics } = await import('../output/metrics');
  const labels = Object.fromEntries(settings.metricsLabel ?? []);
  if (pushgateway) await pushMetrics(pushgateway, { report, failed: failed(), labels }, timeoutMs);
  if (metricsFile) await writeMetrics(metricsFile, { report, failed: failed(), labels });
}

/** `sweeper run`. However the sweep ends, the report of what was done is printed. */
export async function runCommand(invocation: Invocation, terminal: Terminal): Promise<ExitCode> {
  const report = { ...emptyReport(), dryRun: invocation.flags.dryRun === true };
  let settings: Settings | undefined;
  let fatal: ExitCode | undefined;
  const exitCode = (): ExitCode => fatal ?? exitCodeOf(report, settings ?? {});
  try {
    settings = await loadSettings(invocation);
    report.dryRun = settings.dryRun;
    const session = startSession(settings, report, terminal, invocation);
    await sweep(await openSource(session), session);
  } catch (error) {
    fatal = addFatalError(error, report.problems);
  }
  terminal.end();
  conclude(report);
  if (settings) await notifySinks(settings, report, exitCode, invocation.timeouts.notification);
  if (exitCode() === EXIT.failed && report.problems.errors.size === 0)
    report.problems.fail('--strict: the run had warnings');
  const [format, verbose] = [outputFormatOf(invocation), settings?.verbose ?? false];
  const forPeople =
    format === 'markdown' ? markdownLines(report, verbose) : tableLines(report, terminal.layout, verbose);
  const lines = format === 'json' ? jsonLines(report, exitCode()) : forPeople;
  await terminal.print(lines, report.problems);
  await terminal.printProblems(report.problems);
  if (exitCode() === EXIT.leftovers)
    terminal.log(`--fail-on-orphans: found ${countOf(countWhere(report.entries, isLeftOver), 'leftover')}`);
  return exitCode();
}
