import { InputError, inputName, readText } from '../text/read-text';
import { refuseRuleFlags, rulesFromFlags } from './flag-rules';
import type { FlagValues } from './flags';
import { type Given, type Invocation, readInvocation } from './invocation';
import { ConfigError } from './problems';
import type { SpelledRule } from './rule';
import { MAX_RULES_FILE_MIB, parseRulesFile, type RulesFile } from './rules-file';
import { chooseScope, type Scope } from './scope';

const DEFAULTS = {
  dryRun: false,
  concurrency: 16,
  timeout: 9 * 60,
  events: false,
  verbose: false,
  failOnOrphans: false,
  strict: false,
};

/** The whole configuration, checked. Times are in seconds. */
export type Settings = FlagValues & typeof DEFAULTS & { rules: readonly SpelledRule[]; scope: Scope };

async function loadRules(given: Given, problems: string[]): Promise<RulesFile> {
  if (!('config' in given.values)) return { rules: rulesFromFlags(given, problems) };
  refuseRuleFlags(given, problems);
  const path = given.values.config;
  if (path === undefined) return { rules: [] };
  try {
    const read = parseRulesFile(await readText(path, MAX_RULES_FILE_MIB), inputName(path));
    problems.push(...read.problems);
    return read.file;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    problems.push(`${given.sourceOf('config')}: ${error.message}`);
    return { rules: [] };
  }
}

/** Reads flags, variables and the rules file, or throws all that is wrong with them. */
export async function loadSettings(invocation: Invocation): Promise<Settings> {
  const problems: string[] = [];
  const given = readInvocation(invocation, problems);
  const { values, sourceOf } = given;
  if (values.config === '-' && values.from === '-')
    problems.push(`${sourceOf('from')}: stdin holds the rules: name a file`);
  const file = await loadRules(given, problems);
  const scope = chooseScope(given, file, problems);
  if (problems.length > 0) throw new ConfigError([...new Set(problems)]);
  const dryRun = values.dryRun === true || values.from !== undefined;
  return { ...DEFAULTS, ...values, dryRun, rules: file.rules, scope };
}

/** Known without the rest, so that a refused configuration is reported in JSON too. */
export function wantsJson({ flags: { output }, env }: Invocation): boolean {
  return (Array.isArray(output) ? output.at(-1) : env.SWEEPER_OUTPUT)?.trim() === 'json';
}
