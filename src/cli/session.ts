import type { Invocation } from '../config/invocation';
import { version } from '../../package.json';
import type { Settings } from '../config/settings';
import { Client } from '../kube/client';
import { findTarget } from '../kube/auth/target';
import { Cluster } from '../read/cluster';
import { openDump } from '../read/dump';
import type { Source } from '../read/source';
import type { Report } from '../output/report';
import type { Terminal } from '../output/terminal';
import { type Budget, startBudget } from './budget';

export const VERSION: string = version;

/** What a command works with once its configuration has passed. */
export interface Session {
  readonly settings: Settings;
  readonly report: Report;
  readonly terminal: Terminal;
  readonly clock: () => number;
  readonly timeouts: Invocation['timeouts'];
  readonly budget: Budget;
}

/** Starts the time budget. */
export function startSession(
  settings: Settings,
  report: Report,
  terminal: Terminal,
  { clock, timeouts }: Invocation,
): Session {
  for (const { name, when, abandoned } of settings.rules)
    for (const notice of [...(when?.notices ?? []), ...(abandoned?.notices ?? [])])
      report.problems.notice(`rule ${name}: ${notice}`);
  report.startedAt = settings.now ?? report.startedAt;
  return { settings, report, terminal, clock, timeouts, budget: startBudget(settings.timeout, timeouts) };
}

export function openCluster({
  settings,
  report: { problems },
  terminal,
  clock,
  budget,
  timeouts,
}: Session): Cluster {
  const { scope, concurrency, timeout } = settings;
  const client = new Client(findTarget(settings, process.env), budget, `sweeper/${VERSION}`, {
    concurrency,
    timeouts,
    onWarning: problems.notice.bind(problems),
  });
  const onObject = (): void => {
    budget.checkMemory();
    terminal.advance('Reading');
  };
  return new Cluster(client, { scope, concurrency, timeout, clock, problems, onObject });
}

/** Finds the cluster, or reads the file that stands in for it. */
export async function openSource(session: Session): Promise<Source> {
  const {
    settings: { from, scope, now },
    report: { problems },
    budget: { stop, checkpoint },
  } = session;
  return from === undefined
    ? openCluster(session)
    : openDump(from, { scope, problems, now, signal: stop, checkpoint });
}
