import { BackupError } from '../backup/error';
import type { Invocation } from '../config/invocation';
import { ConfigError } from '../config/problems';
import { UnservedKind } from '../config/resolve-kinds';
import { ApiError, KubeconfigError } from '../kube/errors';
import type { Terminal } from '../output/terminal';
import { countOf } from '../util/phrases';
import { messageOf, Problems } from '../util/problems';
import { InputError } from '../util/read-text';

export const EXIT = { ok: 0, failed: 1, usage: 2, leftovers: 3 } as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

/** A command gives the lines to print. An error that it throws ends it with none. */
export type Handler = (execution: Execution) => Promise<Iterable<string>> | Iterable<string>;

/** One execution of a command, and all that decides its exit code. */
export class Execution {
  readonly problems = new Problems();
  /** Whether a warning fails it. */
  strict = false;
  /** Counted only under `--fail-on-orphans`. */
  leftovers = 0;
  #fatal?: ExitCode;

  constructor(
    readonly invocation: Invocation,
    readonly terminal: Terminal,
  ) {}

  get exitCode(): ExitCode {
    const { errors, warnings } = this.problems;
    if (errors.size > 0 || (this.strict && warnings.size > 0)) return this.#fatal ?? EXIT.failed;
    return this.leftovers > 0 ? EXIT.leftovers : EXIT.ok;
  }

  /** Notes the error that ends the work, so that the command can still print what it has. */
  async attempt<T>(work: () => Promise<T> | T): Promise<T | undefined> {
    try {
      return await work();
    } catch (error) {
      const isUsage = [ConfigError, KubeconfigError, InputError].some((type) => error instanceof type);
      const isExpected =
        isUsage || [ApiError, UnservedKind, BackupError].some((type) => error instanceof type);
      const message = isExpected
        ? messageOf(error)
        : `sweeper has a bug, please report it: ${messageOf(error)}`;
      for (const each of error instanceof ConfigError ? error.problems : [message]) this.problems.fail(each);
      this.#fatal = isUsage ? EXIT.usage : EXIT.failed;
      return undefined;
    }
  }

  /** Runs a command, and prints its result and its problems. */
  async run(handler: Handler): Promise<ExitCode> {
    const { terminal, problems } = this;
    await this.attempt(async () => terminal.print(await handler(this), problems));
    await terminal.printProblems(problems);
    if (this.exitCode === EXIT.leftovers)
      terminal.log(`--fail-on-orphans: found ${countOf(this.leftovers, 'leftover')}`);
    return this.exitCode;
  }
}

const SUBJECT = /^([A-Za-z][-\w.]*)\/([^\s/]+)$/;

/** Takes the argument KIND/NAME out of a command line. */
export function splitSubject(invocation: Invocation): {
  subject?: { spelling: string; name: string };
  rest: Invocation;
} {
  const argument = invocation.extraArgs.find((each) => SUBJECT.test(each));
  const [spelling = '', name = ''] = argument?.split('/') ?? [];
  const extraArgs = invocation.extraArgs.filter((each) => each !== argument);
  return { subject: argument ? { spelling, name } : undefined, rest: { ...invocation, extraArgs } };
}
