import { createContext, Script } from 'node:vm';
import { codeOf } from './problems';

const script = new Script('work()');
let sandbox: object | undefined;

/**
 * Runs the work, and stops it at the time limit: only `vm` can end a regular expression that backtracks. A process
 * that gets little CPU also reaches that limit, so this gives the CPU time that was used, in milliseconds.
 */
export function runWithin(timeout: number, work: () => void): number {
  const before = process.cpuUsage();
  sandbox ??= createContext({});
  try {
    script.runInContext(Object.assign(sandbox, { work }), { timeout });
  } catch (error) {
    if (codeOf(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
  }
  return process.cpuUsage(before).user / 1000;
}
