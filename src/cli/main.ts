import { TIMEOUTS, type Timeouts } from '../util/timeouts';
import { Command, CommanderError, Option } from 'commander';
import { type Flag, FLAG_GROUPS, flagName } from '../config/flags';
import type { Invocation } from '../config/invocation';
import { RESTORE_FLAG_GROUPS } from '../config/restore-flags';
import { SCAN_FLAG_GROUPS } from '../config/scan-flags';
import { Terminal } from '../output/terminal';
import { printable } from '../util/printable';
import { EXIT, type ExitCode } from './exit-code';
import { explainCommand } from './explain';
import {
  EXPLAIN_HELP,
  PROGRAM_HELP,
  RBAC_HELP,
  RESTORE_HELP,
  RUN_HELP,
  SCAN_HELP,
  VALIDATE_HELP,
} from './help';
import { presetsCommand, rbacCommand, validateCommand } from './inspect';
import { runCommand } from './run';
import { VERSION } from './session';

const COMMANDS = [
  {
    name: 'scan',
    summary: 'show what is left over and what it costs',
    help: SCAN_HELP,
    flagGroups: SCAN_FLAG_GROUPS,
    handle: async (invocation: Invocation, terminal: Terminal) =>
      (await import('./scan')).scanCommand(invocation, terminal),
  },
  { name: 'run', summary: 'delete what the rules find dead, once', help: RUN_HELP, handle: runCommand },
  {
    name: 'explain',
    summary: 'say what a run would do with one object, and why',
    help: EXPLAIN_HELP,
    handle: explainCommand,
  },
  {
    name: 'validate',
    summary: 'check the configuration, with no cluster',
    help: VALIDATE_HELP,
    handle: validateCommand,
  },
  {
    name: 'rbac',
    summary: 'print the Role or ClusterRole that a run needs',
    help: RBAC_HELP,
    handle: rbacCommand,
  },
  {
    name: 'restore',
    summary: 'list backups, or create a deleted object again',
    help: RESTORE_HELP,
    flagGroups: RESTORE_FLAG_GROUPS,
    // Loaded here, so that no other command pays for the age library.
    handle: async (invocation: Invocation, terminal: Terminal) =>
      (await import('./restore')).restoreCommand(invocation, terminal),
  },
];

/** Only `run` has a use for these. The others accept them, so that one word turns a command into another. */
const RUN_ONLY = ['concurrency', 'verbose', 'failOnOrphans', ...Object.keys(FLAG_GROUPS['Monitoring:'])];

function isHidden(key: string, command: string): boolean {
  if (command === 'scan') return false;
  return key === 'serviceAccount' ? command !== 'rbac' : command !== 'run' && RUN_ONLY.includes(key);
}

/** Commander only gathers the values. They are checked with the variables, so that all problems show at once. */
function addFlags(command: Command, groups: Record<string, Record<string, Flag>>): void {
  for (const [heading, flags] of Object.entries(groups)) {
    for (const [key, { short, argument, help }] of Object.entries(flags)) {
      const option = new Option(
        `${short ? `-${short}, ` : ''}${flagName(key)}${argument ? ` <${argument}>` : ''}`,
        help,
      );
      // kubectl also takes -n=ci.
      const gather = (value: string, earlier: string[] = []): string[] => [
        ...earlier,
        short ? value.replace(/^=/, '') : value,
      ];
      if (argument) option.argParser(gather);
      command.addOption(option.helpGroup(heading).hideHelp(isHidden(key, command.name())));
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

/** Runs a command line, and gives its exit code. The clock counts milliseconds, and a test may move it. */
export async function main(
  args: string[],
  { clock = () => performance.now(), timeouts }: { clock?: () => number; timeouts?: Partial<Timeouts> } = {},
): Promise<number> {
  const terminal = new Terminal(process.stdout, process.stderr, process.env);
  let exitCode: ExitCode = EXIT.ok;
  const program = new Command('sweeper')
    .description('Removes what crashed job systems leave behind in Kubernetes, and says why.')
    .version(VERSION)
    .enablePositionalOptions()
    .addHelpText('after', PROGRAM_HELP)
    .configureOutput({
      outputError: (text, write) => {
        write(
          text
            .split('\n')
            .map(printable)
            .join('\n')
            .replace(/:\/\/[^']*/g, '://…'),
        );
      },
    })
    .showHelpAfterError('See `sweeper --help`. Flags go after the command.')
    .exitOverride();

  for (const { name, summary, help, handle, flagGroups = FLAG_GROUPS } of COMMANDS) {
    const command = program.command(name).description(summary).addHelpText('after', help);
    if (name === 'explain') command.usage('KIND/NAME [options]');
    if (name === 'restore') command.usage('[KIND/NAME] --backup <folder> [options]');
    addFlags(command, flagGroups);
    command.action(async (flags: Invocation['flags']) => {
      exitCode = await handle(
        { flags, extraArgs: command.args, env: process.env, clock, timeouts: { ...TIMEOUTS, ...timeouts } },
        terminal,
      );
    });
  }
  program
    .command('presets [name]')
    .description('list the presets, or print one as a rules file')
    .action(async (name?: string) => {
      exitCode = await presetsCommand(name, terminal);
    });

  try {
    await program.parseAsync(withMissingValue(args, program), { from: 'user' });
    return exitCode;
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    return error.exitCode === 0 ? EXIT.ok : EXIT.usage;
  }
}
