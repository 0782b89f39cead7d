import { setMaxListeners } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { LONGEST_TIMER_MS, type Signals } from '../kube/client';
import { Interrupted, OutOfTime } from '../kube/errors';
import type { Interruptible } from '../util/read-text';
import { durationOf } from '../util/text';
import type { Timeouts } from '../util/timeouts';
import { EXIT } from './command';
import { watchMemory } from './memory';

export type Budget = Signals & Interruptible;

export function startBudget(timeoutSeconds: number, timeouts: Timeouts): Budget {
  const stop = new AbortController();
  const abandon = new AbortController();
  setMaxListeners(0, stop.signal, abandon.signal);
  const abandonWrites = (): void => {
    abandon.abort(stop.signal.reason);
  };
  const stopRun = (reason: Interrupted): void => {
    stop.abort(reason);
    setTimeout(abandonWrites, timeouts.writesAfterStop);
  };

  const outOfTime = new OutOfTime(durationOf(timeoutSeconds));
  setTimeout(stopRun, Math.min(timeoutSeconds * 1000, LONGEST_TIMER_MS), outOfTime);
  for (const signal of ['SIGTERM', 'SIGINT']) {
    process.on(signal, () => {
      // Even if nobody reads the report.
      setTimeout(() => process.exit(EXIT.failed), timeouts.shutdown);
      if (stop.signal.aborted) abandonWrites();
      else stopRun(new Interrupted(`stopped by ${signal}: run again to continue`));
    });
  }

  const endsAt = performance.now() + timeoutSeconds * 1000;
  const checkMemory = watchMemory((message) => {
    stopRun(new Interrupted(message));
  });
  const check = (bytesToCome?: number): void => {
    // A timer cannot fire during a long computation.
    if (!stop.signal.aborted && performance.now() > endsAt) stopRun(outOfTime);
    checkMemory(bytesToCome);
  };
  const checkpoint = async (bytesToCome?: number): Promise<void> => {
    await setImmediate();
    check(bytesToCome);
    stop.signal.throwIfAborted();
  };
  return { stop: stop.signal, abandon: abandon.signal, check, checkpoint };
}
