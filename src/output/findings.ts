import { CONFIG_MAP, includesKind, type Kind } from '../kube/kinds';
import type { Plan } from '../model/decision';
import { kindsToRead } from '../model/permissions';
import { isSearched } from '../read/mentions';
import { indexBy } from '../util/index-by';
import { countOf, formatCount, labelOf, someOf } from '../util/phrases';
import { countWhere, entriesOf, type Entry, isTaken, type Report } from './report';

const COMPLETE =
  '`sweeper rbac` with `references: complete` prints the permissions, and a run with it requires them';

const namesOf = (entries: readonly Entry[]): string =>
  someOf(
    entries.map(({ object }) => labelOf(object)),
    2,
  );

/** What the account may not read, as far as it could have changed a decision. */
function notSearchedIn({ snapshot: { forbidden = [], search }, decisions }: Plan): string[] {
  // Any object can own a ConfigMap.
  const deletes = decisions.some(({ action, rule }) => action === 'delete' && rule.references !== 'jobs');
  const relevant = forbidden.filter(({ id }) => search !== undefined || (deletes && id === CONFIG_MAP.id));
  return [...relevant.map(({ id }) => id), ...(search?.skipped ?? [])];
}

/** A dry run may see more than the run that deletes: by another account, or in a file. */
function addOptionalReads(entries: readonly Entry[], { rules, problems }: Report): void {
  const searches = rules.some(({ references }) => references !== 'jobs');
  const listed = kindsToRead(rules);
  const mayBeRead = (kind: Kind): boolean => includesKind(listed, kind) || (searches && isSearched(kind));
  const byKind = indexBy(entries, ({ keptByOptionalRead: kind, rule }) => {
    if (kind && !mayBeRead(kind)) return [kind.id];
    return kind && rule.references !== 'complete' ? [''] : undefined;
  });
  for (const [unread, kept] of byKind) {
    const keeps = `keeps ${countOf(kept.length, 'object')} (${namesOf(kept)})`;
    problems.notice(
      unread
        ? `only a read that is optional ${keeps}. A run on the cluster with these rules reads no ${unread}, and would not keep them: set \`references: all\``
        : `only a read that is optional under \`references: all\` ${keeps}, so the account that sweeps needs that read too. ${COMPLETE}`,
    );
  }
}

function addErrors({ entries, plans, outcomes, problems }: Report): void {
  for (const { error } of plans) if (error) problems.fail(error);
  const failures = indexBy(
    entries,
    ({ rule, failure }) => failure && [`${rule.name}\n${failure.key}\n${failure.why}`],
  );
  for (const failed of failures.values()) {
    const [{ rule, failure }] = failed as [Entry];
    if (failure)
      problems.fail(`rule ${rule.name}: \`${failure.key}\` failed on ${namesOf(failed)}: ${failure.why}`);
  }
  for (const outcome of outcomes.values())
    if (outcome.result !== 'kept' && outcome.error) problems.fail(outcome.error);
}

function addLimits({ entries, reviewed, problems }: Report): void {
  const overCap = countWhere(entries, ({ reasons }) => reasons[0].code === 'limit-reached');
  if (overCap > 0) problems.warn(`--max-deletes is reached: ${overCap} more wait for the next run`);
  if (!reviewed) return;
  const taken = countWhere(
    entries,
    ({ object, action, result }) => isTaken(result) && reviewed.get(object.uid)?.action === action,
  );
  if (taken < reviewed.size)
    problems.notice(
      `--only: ${formatCount(reviewed.size - taken)} of ${countOf(reviewed.size, 'reviewed step')} not taken. Check that the rules and namespaces are those of the dry run: otherwise the objects are gone, have changed or must stay`,
    );
}

/** Derives the entries, and the problems that follow from them. Only the wanted entries stay, and give notices. */
export function conclude(report: Report, isWanted: (entry: Entry) => boolean = () => true): void {
  const { plans, problems } = report;
  report.entries = plans.flatMap((plan) => entriesOf(plan, report));
  addErrors(report);
  for (const entry of report.entries) {
    for (const { level, message } of entry.problems ?? [])
      if (level !== 'notice' || isWanted(entry)) problems[level](message);
  }
  addLimits(report);
  const unread = new Set(plans.flatMap(notSearchedIn));
  if (unread.size > 0)
    problems.notice(`not searched: ${[...unread].join(', ')}. What only they use looks unused. ${COMPLETE}`);
  report.entries = report.entries.filter(isWanted);
  if (report.dryRun) addOptionalReads(report.entries, report);
}
