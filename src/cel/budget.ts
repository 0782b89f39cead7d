import { runWithin } from '../util/time-limit';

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

/** Runs a pattern whose steps cannot be counted beforehand, and spends its CPU time. */
export function spendCpuTime<T>(match: () => T): T {
  const results: T[] = [];
  while (results.length === 0)
    spend(runWithin(Math.floor(remaining / STEPS_PER_MS) + 1, () => results.push(match())) * STEPS_PER_MS);
  return results[0] as T;
}
