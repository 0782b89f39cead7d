import { apply } from '../act/apply';
import { EventWriter } from '../act/events';
import { BackupError } from '../backup/error';
import type { BackupStore } from '../backup/store';
import { resolveRules } from '../config/resolve-kinds';
import { readReviewedPlan, requireRulesOf } from '../config/reviewed-plan';
import type { Settings } from '../config/settings';
import type { Cap } from '../decide/limits';
import { plan, type PlanOptions } from '../decide/plan';
import { ApiError } from '../kube/errors';
import { isStep, type Plan } from '../model/decision';
import type { Snapshot } from '../model/snapshot';
import { entryOf, permittedPart, type Report } from '../output/report';
import { describeOutcome } from '../output/wording';
import type { Reading, RunReading, Source } from '../read/source';
import { collectGarbage } from '../util/garbage';
import { optimizeFor } from './optimizer';
import type { Session } from './session';

/** The share of the time budget that removing expired backups may take. */
const SHARE_FOR_EXPIRED = 0.1;

async function openBackups(
  { settings, budget }: Session,
  { server }: Source,
  { runId }: Report,
): Promise<BackupStore | undefined> {
  const { backup: folder, backupKey: key, backupKeep: keepSeconds, dryRun, clusterName } = settings;
  if (folder === undefined || key === undefined || server === undefined) return undefined;
  const { openBackupStore } = await import('../backup/store');
  return openBackupStore({ folder, key, keepSeconds, dryRun, server, runId, clusterName }, budget.stop);
}

async function removeExpired(backups: BackupStore, serverNow: number, session: Session): Promise<void> {
  const { settings, invocation, problems } = session;
  const endsAt = invocation.clock() + settings.timeout * SHARE_FOR_EXPIRED * 1000;
  const hasTime = (): boolean => invocation.clock() < endsAt;
  try {
    // The earlier of the two clocks, so that a wrong one makes no backup look expired.
    await backups.removeExpired(Math.min(serverNow, Date.now() / 1000), hasTime);
  } catch (error) {
    if (!(error instanceof BackupError)) throw error;
    problems.warn(error.message);
  }
  if (!hasTime())
    problems.notice(
      'removing expired backups took a tenth of the time budget, so the rest are left for the next run. If this repeats, raise --timeout',
    );
}

function withSelected({ snapshots, selection }: Reading): Snapshot[] {
  return snapshots.filter(({ objects }) => objects.some((object) => selection.rulesOf(object).length > 0));
}

/** An account that only reads sees the plan of one that may delete everywhere. */
async function capOf({ maxDeletes, readOnly }: Settings, reading: RunReading): Promise<Cap | undefined> {
  if (maxDeletes === undefined) return undefined;
  const names = readOnly ? [] : withSelected(reading).map(({ namespace }) => namespace);
  const allowed = await Promise.all(names.map(reading.mayWrite));
  const writable = new Set(names.filter((_, index) => allowed[index]));
  return { maxDeletes, isSpentIn: (namespace) => writable.size === 0 || writable.has(namespace) };
}

/** In a cluster, only the limits on deletes make one namespace wait for the plans of the others. */
function startPlans(
  { snapshots, selection, complete, live }: RunReading,
  options: PlanOptions,
  { problems }: Session,
): Promise<Plan[]>[] {
  const isLimited = (options.cap ?? options.abortAbove) !== undefined;
  const batches = isLimited || !live ? [snapshots] : snapshots.map((snapshot) => [snapshot]);
  return batches.map((batch) =>
    complete(plan(batch, selection, options)).catch((error: unknown) => {
      if (!(error instanceof ApiError)) throw error;
      problems.fail(error.message);
      return [];
    }),
  );
}

async function act(
  batches: readonly Promise<Plan[]>[],
  { live, ...reading }: RunReading,
  { backups, markTime }: { backups: BackupStore | undefined; markTime: number },
  { settings, invocation, terminal, problems, budget }: Session,
  report: Report,
): Promise<void> {
  if (settings.dryRun || !live) return;
  const { concurrency } = settings;
  const { clock } = invocation;
  const events = new EventWriter(live.client, clock, report.runId);
  const counted = batches.map(async (batch) => {
    const plans = (await batch).map((each) => permittedPart(each, report));
    const steps = plans.reduce((count, { decisions }) => count + decisions.filter(isStep).length, 0);
    terminal.addWork('Sweeping', steps);
    return plans;
  });
  await apply(counted, {
    ...reading,
    ...live,
    events,
    backups,
    markTime,
    clock,
    concurrency,
    onOutcome(step, outcome, collected) {
      report.outcomes.set(step, outcome);
      for (const object of collected) report.collected.add(object);
      budget.check();
      terminal.advance('Sweeping');
      if (outcome.result !== 'skipped') terminal.log(describeOutcome(entryOf(step, report)));
    },
  });
  await events.finish(problems, concurrency);
}

/** One whole run: snapshots, then plans, then outcomes unless it is dry. Each goes into the report when it is known. */
export async function sweep(source: Source, session: Session, report: Report): Promise<RunReading> {
  const { settings, terminal, problems, budget } = session;
  report.origin = source.origin;
  report.scope = source.scope;
  const reviewed = settings.only === undefined ? undefined : await readReviewedPlan(settings.only, budget);
  if (reviewed) requireRulesOf(reviewed, settings);
  const backups = await openBackups(session, source, report);
  report.rules = await resolveRules(settings.rules, source.findKinds);

  terminal.begin('Reading');
  const onStart = (): void => {
    const { runId, clusterName } = report;
    if (!settings.dryRun) terminal.log(`run ${runId} started${clusterName ? ` on ${clusterName}` : ''}`);
  };
  const reading = await source.read(report.rules, settings, onStart);
  const { snapshots } = reading;
  if (snapshots.length === 0 && problems.errors.size > 0) return reading;
  report.reviewed = reviewed;
  report.read = snapshots.reduce((count, { objects }) => count + objects.length, 0);
  const markTime = snapshots.reduce(
    (latest, { serverNow }) => Math.max(latest, serverNow),
    snapshots[0]?.serverNow ?? Date.now() / 1000,
  );
  // Before the deletes, so that a disk which is full of expired backups has room again.
  if (backups) await removeExpired(backups, markTime, session);

  const isOptimized = !settings.dryRun && optimizeFor(reading, report.read);
  const { abortAbove } = settings;
  const cap = await capOf(settings, reading);
  const batches = startPlans(reading, { markTime, reviewed, cap, abortAbove }, session);
  try {
    await act(batches, reading, { backups, markTime }, session, report);
  } finally {
    report.plans = (await Promise.all(batches)).flat();
  }
  // The report of such a run needs the memory that its writes have left as garbage.
  if (isOptimized) collectGarbage();
  return reading;
}
