import { version } from '../../package.json';
import type { Settings } from '../config/settings';
import { findTarget } from '../kube/auth/target';
import { Client } from '../kube/client';
import { Cluster } from '../read/cluster';
import { Dump } from '../read/dump';
import { readDump } from '../read/dump-files';
import type { Source } from '../read/source';
import { inputName } from '../util/read-text';
import { type Budget, startBudget } from './budget';
import type { Execution } from './command';

export const VERSION: string = version;

/** What a command works with once its configuration has passed. */
export interface Session extends Pick<Execution, 'invocation' | 'terminal' | 'problems'> {
  readonly settings: Settings;
  readonly budget: Budget;
}

/** Starts the time budget. */
export function startSession(settings: Settings, { invocation, terminal, problems }: Execution): Session {
  for (const { name, notices = [] } of settings.rules)
    for (const notice of notices) problems.notice(`rule ${name}: ${notice}`);
  return {
    settings,
    invocation,
    terminal,
    problems,
    budget: startBudget(settings.timeout, invocation.timeouts),
  };
}

export function openCluster({ settings, invocation, terminal, problems, budget }: Session): Cluster {
  const { scope, concurrency, timeout } = settings;
  const { env, clock, timeouts } = invocation;
  const client = new Client(findTarget(settings, env), budget, `sweeper/${VERSION}`, {
    concurrency,
    timeouts,
    onWarning: problems.notice.bind(problems),
  });
  const onObject = (): void => {
    budget.check();
    terminal.advance('Reading');
  };
  return new Cluster(client, {
    scope,
    concurrency,
    timeout,
    clock,
    problems,
    onObject,
    checkpoint: budget.checkpoint,
  });
}

/** Finds the cluster, or reads the file that stands in for it. */
export async function openSource(session: Session): Promise<Source> {
  const { settings, problems, budget } = session;
  const { from, scope, now } = settings;
  if (from === undefined) return openCluster(session);
  const objects = await readDump(from, budget, now !== undefined, problems);
  // Without --now, the ages in a file come from the local clock.
  const time = now ?? Math.floor(Date.now() / 1000);
  return new Dump(objects, {
    file: inputName(from),
    scope,
    problems,
    now: time,
    checkpoint: budget.checkpoint,
  });
}
