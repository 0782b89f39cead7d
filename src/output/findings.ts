import { CONFIG_MAP, includesKind, isCustom, type Kind } from '../kube/kinds';
import type { Plan } from '../model/decision';
import { kindsToRead } from '../model/permissions';
import { resourceOf } from '../model/resources';
import { isAllowedLink, rulesIn } from '../model/rule';
import { isSearched } from '../read/mentions';
import { OPTIONAL_SEARCH_KINDS } from '../read/naming-fields';
import { getOrAdd, indexBy } from '../util/index-by';
import { countOf, formatCount, labelOf, someOf } from '../util/text';
import { countWhere, entriesOf, type Entry, isTaken, type Report } from './report';

const GRANT_SEARCH =
  'To grant the search, see `sweeper rbac --search` or the chart value rbac.search. To require it, set `references: complete` on each rule';
/** A cluster can have hundreds of custom kinds. */
const KINDS_SHOWN = 12;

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

function addNotSearched({ plans, entries, dryRun, problems }: Report): void {
  const unread = new Map(plans.map((plan) => [plan.snapshot.namespace, notSearchedIn(plan)]));
  const kinds = new Set([...unread.values()].flat());
  if (kinds.size === 0) return;
  const deleted = entries
    .filter(
      ({ object, rule, action, result }) =>
        action === 'delete' &&
        isTaken(result) &&
        rule.references !== 'jobs' &&
        unread.get(object.namespace)?.length,
    )
    .flatMap(({ object, takesAlong = [] }) => [object, ...takesAlong])
    .filter(({ kind }) => resourceOf(kind).referable ?? isCustom(kind));
  const names = [...new Set(deleted.map(labelOf))];
  const verb = dryRun ? 'would delete' : 'deleted';
  const without = names.length > 0 ? ` Without that search, it ${verb} ${someOf(names, 5)}.` : '';
  problems.notice(
    `not searched: ${someOf([...kinds], KINDS_SHOWN)}. sweeper may delete objects that these kinds still use.${without} ${GRANT_SEARCH}`,
  );
}

function addUnreadLinks({ plans, rules, problems }: Report): void {
  const missing = plans
    .flatMap(({ snapshot }) => [...(snapshot.links?.values() ?? [])])
    .flatMap((link) =>
      link.state === 'unknown' && link.missing && !isAllowedLink(link.missing, rules) ? link.missing : [],
    );
  const kinds = [...new Set(missing.map(({ kind }) => kind.id))].sort();
  if (missing[0])
    problems.notice(
      `owners of these kinds were not read: ${someOf(kinds, KINDS_SHOWN)}. Without them, sweeper can tell only from names and labels whether a delete would also delete running work: ${missing[0].fix}`,
    );
}

/** A dry run may see more than the run that deletes: by another account, or in a file. */
function addOptionalReads(entries: readonly Entry[], { rules, problems }: Report): void {
  const searches = rules.some(({ references }) => references !== 'jobs');
  const listed = new Map<string, Kind[]>();
  const listedIn = (namespace: string): Kind[] =>
    getOrAdd(listed, namespace, () => kindsToRead(rulesIn(rules, namespace)));
  const isNeverRequired = (kind: Kind): boolean => includesKind(OPTIONAL_SEARCH_KINDS, kind);
  const mayBeRead = (kind: Kind, namespace: string): boolean =>
    includesKind(listedIn(namespace), kind) || (searches && (isSearched(kind) || isNeverRequired(kind)));
  const byKind = indexBy(entries, ({ keptByOptionalRead: kind, object, rule, reasons }) => {
    if (!kind) return undefined;
    const mayBeLink = isCustom(object.kind) && reasons[0].code === 'owns-kept';
    if (!mayBeLink && !mayBeRead(kind, object.namespace)) return [kind.id];
    return rule.references !== 'complete' || isNeverRequired(kind) ? [''] : undefined;
  });
  for (const [unread, kept] of byKind) {
    const keeps = `sweeper keeps ${countOf(kept.length, 'object')} (${namesOf(kept)}) only because of an optional read`;
    const kinds = someOf([...new Set(kept.map(({ keptByOptionalRead }) => keptByOptionalRead?.id ?? ''))]);
    problems.notice(
      unread
        ? `${keeps}. A run on the cluster with these rules reads no ${unread}, and would not keep them: set \`references: all\` on each rule`
        : `${keeps}, so the account that sweeps needs that read too (${kinds}). ${GRANT_SEARCH}`,
    );
  }
}

function addErrors({ entries, plans, outcomes, problems }: Report): void {
  for (const { error, aborted } of plans) {
    if (aborted) problems.fail(aborted);
    if (error) problems.fail(error);
  }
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
  addNotSearched(report);
  addUnreadLinks(report);
  report.entries = report.entries.filter(isWanted);
  if (report.dryRun) addOptionalReads(report.entries, report);
}
