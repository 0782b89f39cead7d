import { createContext, Script } from 'node:vm';
import { codeOf } from '../util/problems';

/** The work that one evaluation may do. docs/conditions.md says what a step is. */
export const MAX_STEPS = 5_000_000;

/** It is not an `EvaluationFailure`, so `||`, `&&`, `exists` and `all` cannot ignore it. */
export class OutOfSteps extends Error {}

/** An evaluation is synchronous, so one counter serves them all. Outside an evaluation there is no limit. */
let remaining = Infinity;

/** Call this before the work, wherever its size is known. */
export function spend(steps: number): void {
  remaining -= steps;
  if (remaining < 0) throw new OutOfSteps();
}

export function withBudget<T>(steps: number, evaluate: () => T): T {
  remaining = steps;
  try {
    return evaluate();
  } finally {
    remaining = Infinity;
  }
}

/** The steps for one character of a string. Each is set so that a step takes about the same time. */
export const PER_CHARACTER = { read: 0.01, written: 0.1, parsed: 1 };

const STEPS_PER_MS = 2500;
const script = new Script('match()');
let context: object | undefined;

/**
 * Runs a pattern, whose steps cannot be counted, and spends its CPU time. Only a time limit of `vm` can stop it.
 * Setting that limit is slow, so it is only for a match that may take long.
 */
export function spendCpuTime<T>(mayTakeLong: boolean, match: () => T): T {
  // A process that gets little CPU reaches the time limit with steps left, and then tries again.
  for (;;) {
    const start = process.cpuUsage();
    try {
      if (!mayTakeLong) return match();
      context ??= createContext({});
      const timeout = Math.floor(remaining / STEPS_PER_MS) + 1;
      return script.runInContext(Object.assign(context, { match }), { timeout }) as T;
    } catch (error) {
      if (codeOf(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    } finally {
      const { user, system } = process.cpuUsage(start);
      spend(((user + system) / 1000) * STEPS_PER_MS);
    }
  }
}
