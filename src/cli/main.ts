import { Command, CommanderError, Option } from 'commander';
import { RESTORE_FLAG_GROUPS, SCAN_FLAG_GROUPS } from '../config/command-flags';
import { type Flag, FLAG_GROUPS, flagName } from '../config/flags';
import type { Invocation } from '../config/invocation';
import { Terminal } from '../output/terminal';
import { printable } from '../util/text';
import { TIMEOUTS, type Timeouts } from '../util/timeouts';
import { Execution, EXIT, type ExitCode, type Handler } from './command';
import { explainCommand } from './explain';
import * as help from './help';
import { presetsCommand, validateCommand } from './inspect';
import { rbacCommand } from './rbac';
import { runCommand } from './run';
import { VERSION } from './session';

interface Row {
  name: string;
  summary: string;
  usage?: string;
  help?: string;
  flagGroups?: Record<string, Record<string, Flag>>;
  /** It accepts these flags and has no use for them, so that one word turns a command into another. */
  hidden?: readonly string[];
  handle: Handler;
}

const RUN_ONLY = ['concurrency', 'verbose', 'failOnOrphans', ...Object.keys(FLAG_GROUPS['Monitoring:'])];

const RBAC_ONLY = ['serviceAccount', 'search'];

const COMMANDS: readonly Row[] = [
  {
    name: 'scan',
    summary: 'show what is left over and what it costs',
    help: help.SCAN_HELP,
    flagGroups: SCAN_FLAG_GROUPS,
    handle: async (execution) => (await import('./scan')).scanCommand(execution),
  },
  {
    name: 'run',
    summary: 'delete the leftovers that the rules select',
    help: help.RUN_HELP,
    flagGroups: FLAG_GROUPS,
    hidden: RBAC_ONLY,
    handle: runCommand,
  },
  {
    name: 'explain',
    summary: 'say what a run would do with one object, and why',
    usage: 'KIND/NAME [options]',
    help: help.EXPLAIN_HELP,
    flagGroups: FLAG_GROUPS,
    hidden: [...RUN_ONLY, ...RBAC_ONLY],
    handle: explainCommand,
  },
  {
    name: 'validate',
    summary: 'check the configuration, with no cluster',
    help: help.VALIDATE_HELP,
    flagGroups: FLAG_GROUPS,
    hidden: [...RUN_ONLY, ...RBAC_ONLY],
    handle: validateCommand,
  },
  {
    name: 'rbac',
    summary: 'print the Role or ClusterRole that a run needs',
    help: help.RBAC_HELP,
    flagGroups: FLAG_GROUPS,
    hidden: RUN_ONLY,
    handle: rbacCommand,
  },
  {
    name: 'restore',
    summary: 'list backups, or create deleted objects again',
    usage: '[KIND/NAME | --all] --backup <folder> [options]',
    help: help.RESTORE_HELP,
    flagGroups: RESTORE_FLAG_GROUPS,
    // Loaded here, so that no other command pays for the age library.
    handle: async (execution) => (await import('./restore')).restoreCommand(execution),
  },
  {
    name: 'presets [name]',
    summary: 'list the presets, or print one as a rules file',
    handle: presetsCommand,
  },
];

/** What a process gives the program. A test passes its own. The clock counts milliseconds. */
export interface Environment {
  stdout?: NodeJS.WriteStream;
  stderr?: NodeJS.WriteStream;
  env?: NodeJS.ProcessEnv;
  clock?: () => number;
  timeouts?: Partial<Timeouts>;
}

/** Commander only gathers the values. They are checked with the variables, so that all problems show at once. */
function addFlags(command: Command, { flagGroups, hidden = [] }: Row): void {
  if (!flagGroups) return;
  for (const [heading, flags] of Object.entries(flagGroups)) {
    for (const [key, { short, argument, help: text }] of Object.entries(flags)) {
      const option = new Option(
        `${short ? `-${short}, ` : ''}${flagName(key)}${argument ? ` <${argument}>` : ''}`,
        text,
      );
      // kubectl also takes -n=ci.
      const gather = (value: string, earlier: string[] = []): string[] => [
        ...earlier,
        short ? value.replace(/^=/, '') : value,
      ];
      if (argument) option.argParser(gather);
      command.addOption(option.helpGroup(heading).hideHelp(hidden.includes(key)));
    }
  }
  command.allowUnknownOption().allowExcessArguments();
}

/** Commander would end the run at a last flag that lacks its value. As an empty one it joins the other problems. */
function withMissingValue(args: string[], program: Command): string[] {
  const options = program.commands.find((command) => command.name() === args[0])?.options ?? [];
  const lacksValue = options.some(
    ({ required, short, long }) => required && [short, long].includes(args.at(-1)),
  );
  return lacksValue ? [...args, ''] : args;
}

/** Runs a command line, and gives its exit code. */
export async function main(args: string[], environment: Environment = {}): Promise<number> {
  const { stdout = process.stdout, stderr = process.stderr, env = process.env } = environment;
  const { clock = () => performance.now() } = environment;
  const timeouts = { ...TIMEOUTS, ...environment.timeouts };
  const terminal = new Terminal(stdout, stderr, env);
  let exitCode: ExitCode = EXIT.ok;
  const program = new Command('sweeper')
    .description('Removes what crashed job systems leave behind in Kubernetes, and says why.')
    .version(VERSION)
    .enablePositionalOptions()
    .addHelpText('after', help.PROGRAM_HELP)
    .configureOutput({
      writeOut: (text) => stdout.write(text),
      writeErr: (text) => stderr.write(text),
      outputError: (text, write) => {
        write(text.replace(/[^\n]+/g, printable).replace(/:\/\/[^']*/g, '://…'));
      },
    })
    .showHelpAfterError('See `sweeper --help`. Flags go after the command.')
    .exitOverride();

  for (const row of COMMANDS) {
    const command = program
      .command(row.name)
      .description(row.summary)
      .addHelpText('after', row.help ?? '');
    if (row.usage) command.usage(row.usage);
    addFlags(command, row);
    command.action(async () => {
      const invocation: Invocation = { flags: command.opts(), extraArgs: command.args, env, clock, timeouts };
      exitCode = await new Execution(invocation, terminal).run(row.handle);
    });
  }

  try {
    await program.parseAsync(withMissingValue(args, program), { from: 'user' });
    return exitCode;
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    return error.exitCode === 0 ? EXIT.ok : EXIT.usage;
  }
}
