import { shorten } from '../util/shorten';
import { countOf, formatCount, someOf, timestampOf } from '../util/phrases';
import { printable } from '../util/printable';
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

function textOf({ origin, scope, entries, dryRun }: Report, failed: boolean, errors: string[]): string {
  const where = origin && scope ? ` in ${describeScope(scope)} of ${describeOrigin(origin)[1]}` : '';
  const counts = groupedByResult(entries)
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
  const title = `sweeper ${dryRun ? 'dry run ' : ''}${failed ? 'failed' : 'ran'}${where}`;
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
