import { setMaxListeners } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { LONGEST_TIMER_MS, type Signals } from '../kube/client';
import { Interrupted } from '../kube/errors';
import { durationOf } from '../util/phrases';
import type { Timeouts } from '../util/timeouts';
import { EXIT } from './command';
import { watchMemory } from './memory';

/** What cuts a run short: its time budget, a signal, or too little memory. */
export interface Budget extends Signals {
  /** Stops the run if memory is short, or would be after `bytesToCome`. Cheap enough to call for every object. */
  readonly checkMemory: (bytesToCome?: number) => void;
  /** For long computations: lets signals and timers run, checks memory, and throws if the run was stopped. */
  readonly checkpoint: (bytesToCome?: number) => Promise<void>;
}

export function startBudget(timeoutSeconds: number, timeouts: Timeouts): Budget {
  const stop = new AbortController();
  const abandon = new AbortController();
  setMaxListeners(0, stop.signal, abandon.signal);
  const abandonWrites = (): void => {
    abandon.abort(stop.signal.reason);
  };
  const stopRun = (message: string): void => {
    stop.abort(new Interrupted(message));
    setTimeout(abandonWrites, timeouts.writesAfterStop);
  };

  const outOfTime = `the time budget of ${durationOf(timeoutSeconds)} ran out: run again to continue, or raise --timeout`;
  setTimeout(stopRun, Math.min(timeoutSeconds * 1000, LONGEST_TIMER_MS), outOfTime);
  for (const signal of ['SIGTERM', 'SIGINT']) {
    process.on(signal, () => {
      // Even if nobody reads the report.
      setTimeout(() => process.exit(EXIT.failed), timeouts.shutdown);
      if (stop.signal.aborted) abandonWrites();
      else stopRun(`stopped by ${signal}: run again to continue`);
    });
  }

  const checkMemory = watchMemory(stopRun);
  const checkpoint = async (bytesToCome?: number): Promise<void> => {
    await setImmediate();
    checkMemory(bytesToCome);
    stop.signal.throwIfAborted();
  };
  return { stop: stop.signal, abandon: abandon.signal, checkMemory, checkpoint };
}
