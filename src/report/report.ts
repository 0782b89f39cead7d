import type { Rule } from '../config/rule';
import type { Scope } from '../config/scope';
import { indexBy } from '../decide/index-by';
import type { Reason, Result, Verdict } from '../decide/verdict';
import type { Origin } from '../observe/source';
import { Notes } from '../text/notes';
import { labelOf, someOf } from '../text/phrases';

/** What a run has found and done so far. It is printed however far the run gets. */
export interface Report {
  dryRun: boolean;
  readonly notes: Notes;
  origin?: Origin;
  scope?: Scope;
  rules: readonly Rule[];
  /** How many objects were read. Undefined until some place has been read in full. */
  read?: number;
  verdicts: readonly Verdict[];
  /** Where nothing was selected: how the names that were there begin, and how many of each. */
  prefixesSeen: readonly (readonly [string, number])[];
}

export function emptyReport(): Report {
  return { dryRun: false, notes: new Notes(), rules: [], verdicts: [], prefixesSeen: [] };
}

export interface Count {
  kind: string;
  action: Verdict['action'];
  result: Result | undefined;
  /** The first of each object's reasons, so that the counts add up. */
  reason: Reason['code'];
  count: number;
}

/** The verdicts under the fate that they share, those acted on first. */
export function groupedByFate(verdicts: readonly Verdict[]): { count: Count; members: Verdict[] }[] {
  const groups = indexBy(verdicts, ({ item, action, result, reasons }) => [
    `${Number(action === 'keep')} ${action} ${result ?? ''} ${item.kind.name} ${reasons[0].code}`,
  ]);
  return [...groups]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, members]) => {
      const [{ item, action, result, reasons }] = members as [Verdict];
      return {
        count: { kind: item.kind.name, action, result, reason: reasons[0].code, count: members.length },
        members,
      };
    });
}

/** How many objects met each fate. */
export function countsOf(verdicts: readonly Verdict[]): Count[] {
  return groupedByFate(verdicts).map(({ count }) => count);
}

export function countWhere(verdicts: readonly Verdict[], test: (verdict: Verdict) => unknown): number {
  return verdicts.reduce((count, verdict) => count + (test(verdict) ? 1 : 0), 0);
}

/** Something to act on, over the cap, or terminating for too long. */
export function isLeftOver({ action, reasons, stuck }: Verdict): boolean {
  return action !== 'keep' || reasons[0].code === 'limit-reached' || stuck === true;
}

/** Turns what the verdicts hold of failed expressions and of the cap into errors and warnings. */
export function noteTroubles({ verdicts, notes }: Report): void {
  const failures = indexBy(verdicts, ({ rule, failure }) =>
    failure ? [`${rule.name}\n${failure}`] : undefined,
  );
  for (const failed of failures.values()) {
    const [{ rule, failure = '' }] = failed as [Verdict];
    notes.fail(
      `rule ${rule.name}: \`when\` failed on ${someOf(
        failed.map(({ item }) => labelOf(item)),
        2,
      )}: ${failure}`,
    );
  }
  const overCap = countWhere(verdicts, ({ reasons }) => reasons[0].code === 'limit-reached');
  if (overCap > 0) notes.warn(`--max-deletes is reached: ${overCap} more wait for the next run`);
}
