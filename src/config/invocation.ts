import { nearestTo } from '../util/suggest';
import { quoted } from '../util/text';
import type { Timeouts } from '../util/timeouts';
import { RESTORE_FLAGS, SCAN_FLAGS } from './command-flags';
import { type Flag, flagName, FLAGS, type FlagValues, type ValuesOf, variableName } from './flags';
import { parseValue } from './schema';

/** The command line and the environment, before any check. */
export interface Invocation {
  /** Every value that each flag was given. A switch has `true`. */
  flags: Partial<Record<string, string[] | true>>;
  /** What the command line holds besides. */
  extraArgs: readonly string[];
  env: NodeJS.ProcessEnv;
  clock: () => number;
  timeouts: Timeouts;
}

export interface Given {
  values: FlagValues;
  /** The flag or the variable that a value came from. */
  sourceOf: (key: string) => string;
}

/** Kubernetes sets these in every pod of a namespace that has a Service named `sweeper` or `sweeper-…`. */
const INJECTED_FOR_SERVICE = /_(SERVICE_HOST|PORT(_.*)?)$/;

function unknownName(name: string, known: string[], what: string, command: string): string {
  const nearest = nearestTo(name, known);
  return `${name}: unknown ${what}: ${nearest ? `did you mean ${nearest}?` : `see \`sweeper ${command} --help\``}`;
}

function extraArgProblems(extraArgs: readonly string[], known: string[], command: string): string[] {
  return extraArgs.flatMap((extraArg, index) => {
    const [name = ''] = extraArg.split('=');
    if (known.includes(name)) return `${name}: takes no value: give it alone, or leave it out`;
    if (name.startsWith('-')) return unknownName(name.slice(0, 80), known, 'flag', command);
    const isValueOfUnknownFlag = extraArgs[index - 1]?.startsWith('-');
    return isValueOfUnknownFlag
      ? []
      : `unexpected argument ${quoted(extraArg)}: put its flag before it, or leave it out`;
  });
}

function unknownVariables(env: NodeJS.ProcessEnv, command: string): string[] {
  // One environment serves every command.
  const known = Object.keys({ ...FLAGS, ...RESTORE_FLAGS, ...SCAN_FLAGS }).map(variableName);
  return Object.keys(env)
    .filter((name) => /^SWEEPER_/i.test(name) && !known.includes(name) && !INJECTED_FOR_SERVICE.test(name))
    .map((name) => unknownName(name, known, 'variable', command));
}

function parseFlag(flag: Flag, inputs: string[], reportProblem: (message: string) => void): unknown {
  if (flag.repeat === 'never' && inputs.length > 1) reportProblem('is given more than once: give one');
  const parts = flag.repeat === 'list' ? inputs.flatMap((input) => input.split(',')) : inputs;
  const values = parts.map((part) => {
    // `--prefix $UNSET --dry-run` would otherwise swallow the dry run.
    if (/^--?[a-z]/i.test(part)) {
      reportProblem(`has no value before ${quoted(part)}: give one, and check for an unset shell variable`);
      return undefined;
    }
    return parseValue(flag.schema, part.trim(), (_, message) => {
      reportProblem(message);
    });
  });
  if (values.includes(undefined)) return undefined;
  return flag.repeat === 'list' || flag.repeat === 'each' ? [...new Set(values)] : values.at(-1);
}

/** Checks every flag and variable in a command's table. */
export function readFlags<Table extends Record<string, Flag>>(
  command: string,
  table: Table,
  { flags, extraArgs, env }: Invocation,
  problems: string[],
): Record<'fromFlags' | 'fromVariables', ValuesOf<Table>> {
  problems.push(
    ...extraArgProblems(extraArgs, Object.keys(table).map(flagName), command),
    ...unknownVariables(env, command),
  );
  const parseAll = (
    inputOf: (key: string) => string[] | true | undefined,
    nameOf: (key: string) => string,
  ): ValuesOf<Table> =>
    Object.fromEntries(
      Object.entries(table).flatMap(([key, flag]) => {
        const input = inputOf(key);
        const reportProblem = (message: string): unknown => problems.push(`${nameOf(key)}: ${message}`);
        return input ? [[key, input === true || parseFlag(flag, input, reportProblem)]] : [];
      }),
    ) as ValuesOf<Table>;
  const fromFlags = parseAll((key) => flags[key], flagName);
  const fromVariables = parseAll((key) => {
    const input = env[variableName(key)];
    return input === undefined ? undefined : [input];
  }, variableName);
  return { fromFlags, fromVariables };
}

/** Checks the flags and variables of `run`, and lets each flag beat its variable. */
export function readInvocation(invocation: Invocation, problems: string[]): Given {
  const { flags } = invocation;
  const { fromFlags, fromVariables } = readFlags('run', FLAGS, invocation, problems);
  // These are one choice, so a flag beats the variables. Only -A goes together with a selector.
  if (flags.namespace || flags.namespaceSelector) delete fromVariables.namespaceSelector;
  if (flags.namespace || flags.allNamespaces || flags.namespaceSelector) {
    delete fromVariables.namespace;
    delete fromVariables.allNamespaces;
  }
  // No flag lifts an exclusion.
  const excludeNamespace = [fromVariables, fromFlags].flatMap((values) => values.excludeNamespace ?? []);
  return {
    values: { ...fromVariables, ...fromFlags, excludeNamespace },
    sourceOf: (key) => (key in fromVariables && !(key in fromFlags) ? variableName(key) : flagName(key)),
  };
}
