import { createContext, Script } from 'node:vm';
import type { Reader } from '../decide/prepare';
import type { ObjectFacts } from '../model/snapshot';
import { ApiError } from '../kube/errors';
import { codeOf } from '../util/problems';
import { labelOf } from '../util/phrases';

/** Signals, timers and requests get their turn this often. */
const SLICE_MS = 25;
/** Only a time limit of `vm` can end a regular expression that backtracks. */
const LIMIT_MS = 2000;
/** A process that gets little CPU also passes that limit, so the object is blamed only after this much work. */
const MAX_CPU_MS = 1500;

const script = new Script('work()');
let sandbox: { work?: () => void } | undefined;

/** Whether the work ended within the time limit. */
function runLimited(work: () => void): boolean {
  sandbox ??= createContext({});
  sandbox.work = work;
  try {
    script.runInContext(sandbox, { timeout: LIMIT_MS });
    return true;
  } catch (error) {
    if (codeOf(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return false;
    throw error;
  } finally {
    sandbox.work = undefined;
  }
}

function tooSlow(object: ObjectFacts): ApiError {
  const fix = "simplify the rules' `group` (avoid a repeat inside a repeat) or `when`, or delete the object";
  return new ApiError(
    `deciding on ${labelOf(object)} takes too long, so the namespace ${object.namespace} is left alone: ${fix}`,
  );
}

/** A loop that a signal or the time budget can end, whatever the user's expressions do. */
export function interruptibleLoop(checkpoint: () => Promise<void>): Reader['forEach'] {
  return async (objects, visit) => {
    let index = 0;
    const slow = { index: -1, cpuMs: 0 };
    while (index < objects.length) {
      await checkpoint();
      const [endsAt, cpu] = [performance.now() + SLICE_MS, process.cpuUsage()];
      const hasEnded = runLimited(() => {
        for (
          let next = objects[index];
          next;
          next = performance.now() < endsAt ? objects[index] : undefined
        ) {
          visit(next);
          index++;
        }
      });
      const object = objects[index];
      if (hasEnded || !object) continue;
      Object.assign(slow, {
        index,
        cpuMs: (slow.index === index ? slow.cpuMs : 0) + process.cpuUsage(cpu).user / 1000,
      });
      if (slow.cpuMs > MAX_CPU_MS) throw tooSlow(object);
    }
  };
}
