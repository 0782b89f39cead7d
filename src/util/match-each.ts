import { createContext, Script } from 'node:vm';
import { codeOf } from './problems';

const BATCH = 1000;
/** Only a time limit of `vm` can end a regular expression that backtracks. */
const LIMIT_MS = 1000;
/** A process that gets little CPU also passes that limit, so a name is blamed only after this much work on it. */
const MAX_CPU_MS = 1500;

const script = new Script('work()');
let sandbox: object | undefined;

export class SlowMatch<T> extends Error {
  constructor(readonly item: T) {
    super('a regular expression takes too long');
  }
}

/** The matches in the first names: as many as the time limit allows. */
function matchSome(pattern: RegExp, items: readonly { name: string }[]): (string | undefined)[] {
  const matches: (string | undefined)[] = [];
  const work = (): void => {
    for (const { name } of items) matches.push(pattern.exec(name)?.[0]);
  };
  sandbox ??= createContext({});
  try {
    script.runInContext(Object.assign(sandbox, { work }), { timeout: LIMIT_MS });
  } catch (error) {
    if (codeOf(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
  }
  return matches;
}

/** Tries a user's pattern on each name, and yields between batches. Throws `SlowMatch` for a name that takes too long. */
export function* matchEach<T extends { name: string }>(
  pattern: RegExp,
  items: readonly T[],
): Generator<{ item: T; match: string | undefined }[]> {
  let wastedMs = 0;
  for (let start = 0; start < items.length;) {
    const batch = items.slice(start, start + BATCH);
    const before = process.cpuUsage();
    const matches = matchSome(pattern, batch);
    wastedMs = matches.length > 0 ? 0 : wastedMs + process.cpuUsage(before).user / 1000;
    if (wastedMs > MAX_CPU_MS) throw new SlowMatch(batch[0]);
    start += matches.length;
    yield batch.slice(0, matches.length).map((item, index) => ({ item, match: matches[index] }));
  }
}
