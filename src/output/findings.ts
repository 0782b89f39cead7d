import { kindsToRead } from '../model/permissions';
import type { Plan } from '../model/decision';
import { indexBy } from '../util/index-by';
import { needsSearch } from '../decide/plan';
import { CONFIG_MAP, includesKind } from '../kube/kinds';
import { countOf, labelOf, someOf } from '../util/phrases';
import type { Entry, Report } from './report';

const COMPLETE =
  '`sweeper rbac` with `references: complete` prints the permissions, and a run with it requires them';

/** What the account may not read, as far as it could have changed a decision. */
function notSearchedIn({ snapshot: { listed, search }, decisions }: Plan, { rules }: Report): string[] {
  // Any object can own a ConfigMap.
  const deletes = decisions.some(({ action, rule }) => action === 'delete' && rule.references !== 'jobs');
  const searched = search !== undefined || decisions.some(needsSearch);
  const unread = kindsToRead(rules).filter((kind) => !includesKind(listed, kind));
  const relevant = unread.filter(({ id }) => searched || (deletes && id === CONFIG_MAP.id));
  return [...relevant.map(({ id }) => id), ...(search?.skipped ?? [])];
}

function addReadNotices(report: Report, isWanted: (entry: Entry) => boolean): void {
  const { plans, entries, dryRun, problems } = report;
  const unread = new Set(plans.flatMap((plan) => notSearchedIn(plan, report)));
  if (unread.size > 0)
    problems.notice(`not searched: ${[...unread].join(', ')}. What only they use looks unused. ${COMPLETE}`);
  const kept = dryRun
    ? entries
        .filter(({ keptByOptionalRead, rule }) => keptByOptionalRead && rule.references !== 'complete')
        .filter(isWanted)
    : [];
  if (kept.length === 0) return;
  const names = someOf(
    kept.map(({ object }) => labelOf(object)),
    2,
  );
  problems.notice(
    `only a read that is optional under \`references: all\` keeps ${countOf(kept.length, 'object')} (${names}), so the account that sweeps needs that read too. ${COMPLETE}`,
  );
}

/** Adds the errors, warnings and notices that follow from the entries and the outcomes. Notices are only for wanted entries. */
export function addFindings(report: Report, isWanted: (entry: Entry) => boolean = () => true): void {
  const { entries, outcomes, origin, problems } = report;
  const failures = indexBy(
    entries,
    ({ rule, failure }) => failure && [`${rule.name}\n${failure.key}\n${failure.why}`],
  );
  for (const failed of failures.values()) {
    const [{ rule, failure }] = failed as [Entry];
    const names = someOf(
      failed.map(({ object }) => labelOf(object)),
      2,
    );
    if (failure) problems.fail(`rule ${rule.name}: \`${failure.key}\` failed on ${names}: ${failure.why}`);
  }
  for (const entry of entries) {
    for (const { level, message } of entry.problems ?? [])
      if (level !== 'notice' || isWanted(entry)) problems[level](message);
  }
  for (const outcome of outcomes.values())
    if (outcome.result !== 'kept' && outcome.error) problems.fail(outcome.error);
  const overCap = entries.filter(({ reasons }) => reasons[0].code === 'limit-reached').length;
  if (overCap > 0) problems.warn(`--max-deletes is reached: ${overCap} more wait for the next run`);
  // A file has a notice of its own.
  if (origin && 'server' in origin) addReadNotices(report, isWanted);
}
