import { countOf, formatCount, printable, shorten, someOf, timestampOf } from '../util/text';
import { jsonHead } from './json';
import type { JsonReport } from './json-schema';
import { post } from './post';
import { groupedByResult, nextDueAt, type Report } from './report';
import { describeOrigin, describeScope, resultText, shortKindName } from './wording';

const ERRORS_SHOWN = 3;
const COUNTS_SHOWN = 12;
const LONGEST_ERROR = 400;

/** Slack reads `<!channel>` and `<url|label>` as markup. */
function forSlack(line: string): string {
  return printable(line).replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

function titleOf({ runId, clusterName, origin, scope, dryRun }: Report, failed: boolean): string {
  const cluster = clusterName ?? (origin && describeOrigin(origin)[1]);
  const where = [scope && describeScope(scope), cluster].filter(Boolean).join(' of ');
  return `sweeper ${dryRun ? 'dry run ' : ''}${failed ? 'failed' : 'ran'}${where && ` in ${where}`} (run ${runId})`;
}

function textOf(report: Report, failed: boolean, errors: string[]): string {
  const counts = groupedByResult(report.entries)
    .filter(({ count }) => count.action !== 'keep' || count.reason === 'in-grace')
    .map(({ count, members }) => {
      const names = someOf(members.map(({ object }) => `${object.namespace}/${object.name}`));
      const dueAt = nextDueAt(members);
      const due = dueAt === undefined ? '' : `; the first is due at ${timestampOf(dueAt)}`;
      return `${resultText(count)} ${countOf(count.count, shortKindName(count.kind))} (${count.reason}): ${names}${due}`;
    });
  const more =
    counts.length > COUNTS_SHOWN
      ? [`and ${formatCount(counts.length - COUNTS_SHOWN)} more lines in the log`]
      : [];
  const title = titleOf(report, failed);
  return [title, ...counts.slice(0, COUNTS_SHOWN), ...more, ...errors.map((error) => `error: ${error}`)]
    .map(forSlack)
    .join('\n');
}

/** Posts a summary if the run acted or failed. Some services refuse any key but `text`. */
export async function callWebhook(
  url: URL,
  report: Report,
  exitCode: JsonReport['exitCode'],
  { textOnly, timeoutMs }: { textOnly: boolean; timeoutMs: number },
): Promise<void> {
  const failed = exitCode === 1 || exitCode === 2;
  if (!failed && !report.entries.some(({ result }) => result === 'done')) return;
  const head = jsonHead(report, exitCode);
  const firstOf = (messages: string[]): string[] =>
    messages.slice(0, ERRORS_SHOWN).map((message) => shorten(message, LONGEST_ERROR));
  const warnings = firstOf(head.warnings);
  const errors = firstOf(head.errors);
  const details = textOnly ? {} : { ...head, notices: firstOf(head.notices ?? []), warnings, errors };
  const body = JSON.stringify({ text: textOf(report, failed, errors), ...details });
  const problem = await post(url, 'application/json', body, timeoutMs);
  if (problem)
    report.problems.warn(`the webhook was not delivered (${problem}): check its URL and the network`);
}
