import { type Access, checkAccess } from '../read/access';
import { apply } from '../act/apply';
import { EventWriter } from '../act/events';
import { SnapshotSource } from '../act/snapshot-source';
import { BackupError } from '../backup/error';
import type { BackupStore } from '../backup/store';
import { resolveRules, warnOfMissingSystems } from '../config/resolve-kinds';
import { readReviewedPlan } from '../config/reviewed-plan';
import type { Rule } from '../model/rule';
import { isStep, type Plan } from '../model/decision';
import { withCap, withinReviewed } from '../decide/limits';
import { makePlan } from '../decide/plan';
import type { Reader } from '../decide/prepare';
import type { Snapshot } from '../model/snapshot';
import { ApiError } from '../kube/errors';
import { Cluster } from '../read/cluster';
import type { Source } from '../read/source';
import { commonestPrefixes } from '../output/prefixes';
import { describeOutcome } from '../output/wording';
import { interruptibleLoop } from './loop';
import { optimizeForWrites } from './optimizer';
import type { Session } from './session';

/** What the writes of a run start from. A plan is missing where it could not be made. */
interface Planned {
  rules: readonly Rule[];
  snapshots: readonly Snapshot[];
  plans: readonly Promise<Plan | undefined>[];
  reader: Reader;
  markTime: number;
}

export function readerFor(
  source: Source,
  rules: readonly Rule[],
  snapshots: readonly Snapshot[],
  { budget }: Session,
): Reader {
  let searched: ReturnType<Source['search']> | undefined;
  return {
    lookUpOwners: (owners, snapshot) => source.lookUpOwners(owners, snapshot, rules),
    search: async ({ namespace }) =>
      (await (searched ??= source.search(snapshots, rules))).get(namespace) ?? {
        objects: [],
        gaps: [],
        skipped: [],
      },
    forEach: interruptibleLoop(budget.checkpoint),
  };
}

async function openBackups({ settings }: Session, { client }: Cluster): Promise<BackupStore | undefined> {
  const { backup: folder, backupKey: key, backupKeep: keepSeconds, dryRun } = settings;
  if (folder === undefined || key === undefined) return undefined;
  const { openBackupStore } = await import('../backup/store');
  return openBackupStore({ folder, key, keepSeconds, dryRun, server: client.target.server });
}

async function act(
  planned: Planned,
  cluster: Cluster,
  access: Access,
  backups: BackupStore | undefined,
  session: Session,
): Promise<void> {
  const {
    settings: { concurrency },
    report,
    terminal,
    clock,
    budget,
  } = session;
  const { client, scope } = cluster;
  const { rules, snapshots, reader, markTime } = planned;
  const readAgain = (earlier: readonly Snapshot[], onlyPods: boolean): Promise<Map<string, Snapshot>> =>
    cluster.readAgain(earlier, rules, onlyPods);
  const source = new SnapshotSource(readAgain, clock, scope.namespaces === 'all' && snapshots.length > 1);
  const events = new EventWriter(client, clock);
  let total = 0;
  const plans = planned.plans.map(async (pending) => {
    const plan = await pending;
    if (plan) source.add(plan.snapshot);
    const count = plan?.decisions.filter(isStep).length ?? 0;
    terminal.addWork('Sweeping', count);
    optimizeForWrites((total += count));
    return plan;
  });
  await apply(plans, {
    ...{ client, access, source, reader, events, backups, markTime, clock, concurrency },
    onOutcome(step, outcome) {
      report.outcomes.set(step, outcome);
      budget.checkMemory();
      terminal.advance('Sweeping');
      if (outcome.result !== 'skipped') terminal.log(describeOutcome(step, outcome));
    },
  });
  await events.finish(report.problems, concurrency);
}

async function removeExpired(backups: BackupStore, now: number, { report }: Session): Promise<void> {
  try {
    await backups.removeExpired(now);
  } catch (error) {
    if (!(error instanceof BackupError)) throw error;
    report.problems.warn(error.message);
  }
}

/** One whole run: snapshots, then plans, then outcomes unless it is dry. Each goes into the report when it is known. */
export async function sweep(source: Source, session: Session): Promise<void> {
  const { settings, report, terminal, budget } = session;
  const { problems } = report;
  const cluster = source instanceof Cluster ? source : undefined;
  Object.assign(report, { origin: source.origin, scope: source.scope });
  const reviewed = settings.only === undefined ? undefined : await readReviewedPlan(settings.only, budget);
  const backups = cluster && (await openBackups(session, cluster));

  const rules = (report.rules = await resolveRules(settings.rules, source.findKinds));
  const access = cluster && (await checkAccess(rules, cluster, settings));
  if (cluster) await warnOfMissingSystems(rules, cluster.findKinds, problems);

  terminal.begin('Reading');
  const snapshots = await source.read(rules, access?.readable ?? []);
  if (snapshots.length === 0 && problems.errors.size > 0) return;
  report.read = snapshots.reduce((count, { objects }) => count + objects.length, 0);
  if (!snapshots.some(({ objects }) => objects.some((object) => object.rules.length > 0)))
    report.prefixesSeen = commonestPrefixes(snapshots, rules);
  // Before the deletes, so that a disk which is full of expired backups has room again.
  const markTime = snapshots.reduce(
    (latest, { now }) => Math.max(latest, now),
    snapshots[0]?.now ?? Date.now() / 1000,
  );
  if (backups) await removeExpired(backups, markTime, session);

  const reader = readerFor(source, rules, snapshots, session);
  let plans = snapshots.map(async (snapshot) => {
    try {
      const plan = await makePlan(snapshot, reader, markTime);
      return reviewed ? withinReviewed(plan, reviewed) : plan;
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      problems.fail(error.message);
      return undefined;
    }
  });
  // Only the cap makes one namespace wait for the plans of the others.
  if (settings.maxDeletes !== undefined) {
    const all = (await Promise.all(plans)).filter((plan) => plan !== undefined);
    plans = withCap(all, settings.maxDeletes).map((plan) => Promise.resolve(plan));
  }
  try {
    if (!settings.dryRun && cluster && access)
      await act({ rules, snapshots, plans, reader, markTime }, cluster, access, backups, session);
  } finally {
    report.plans = (await Promise.all(plans)).filter((plan) => plan !== undefined);
  }
}
