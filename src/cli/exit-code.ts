import { BackupError } from '../backup/error';
import { ConfigError } from '../config/problems';
import { UnservedKind } from '../config/resolve-kinds';
import { ApiError, KubeconfigError } from '../kube/errors';
import { isLeftOver, type Report } from '../output/report';
import { messageOf, type Problems } from '../util/problems';
import { InputError } from '../util/read-text';

export const EXIT = { ok: 0, failed: 1, usage: 2, leftovers: 3 } as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

/** Notes the error that ended a command, and gives its exit code. */
export function addFatalError(error: unknown, problems: Problems): ExitCode {
  const isUsage = [ConfigError, KubeconfigError, InputError].some((type) => error instanceof type);
  const expected = isUsage || [ApiError, UnservedKind, BackupError].some((type) => error instanceof type);
  if (error instanceof ConfigError) for (const problem of error.problems) problems.fail(problem);
  else
    problems.fail(expected ? messageOf(error) : `sweeper has a bug, please report it: ${messageOf(error)}`);
  return isUsage ? EXIT.usage : EXIT.failed;
}

export function exitCodeOf(
  { problems, entries }: Report,
  options: { strict?: boolean; failOnOrphans?: boolean },
): ExitCode {
  if (problems.errors.size > 0 || (options.strict && problems.warnings.size > 0)) return EXIT.failed;
  return options.failOnOrphans && entries.some(isLeftOver) ? EXIT.leftovers : EXIT.ok;
}
