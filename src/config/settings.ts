import type { SpelledRule } from '../model/rule';
import { InputError, inputName, readText } from '../util/read-text';
import { refuseRuleFlags, rulesFromFlags } from './flag-rules';
import type { FlagKey, FlagValues } from './flags';
import { type Given, type Invocation, readInvocation } from './invocation';
import { ConfigError } from './problems';
import { MAX_RULES_FILE_MIB, parseRulesFile, type RulesFile } from './rules-file';
import { chooseScope, type Scope } from './scope';

export const DEFAULTS = {
  dryRun: false,
  concurrency: 16,
  timeout: 9 * 60,
  backupKeep: 30 * 86_400,
  events: false,
  verbose: false,
  failOnOrphans: false,
  strict: false,
};

/** The whole configuration, checked. Times are in seconds. */
export type Settings = FlagValues &
  typeof DEFAULTS & {
    rules: readonly SpelledRule[];
    /** Nothing chose the rules, so they are those of the default preset. */
    usesDefaultRules: boolean;
    scope: Scope;
    /** Where the rules file alone would sweep, if it chooses namespaces. */
    configured?: Scope;
  };

/** The first of each pair means nothing without the second. */
const NEEDS: [FlagKey, FlagKey, string][] = [
  ['backup', 'backupKey', 'every backup is encrypted, so give an age public key (age-keygen makes one)'],
  ['backupKey', 'backup', 'name the folder for the backups'],
  ['backupKeep', 'backup', 'name the folder for the backups'],
  ['now', 'from', 'ages in a cluster always come from its own clock, so name a file'],
];

function checkCombinations({ values, sourceOf }: Given, problems: string[]): void {
  for (const [key, needed, fix] of NEEDS)
    if (key in values && !(needed in values))
      problems.push(`${sourceOf(key)}: needs ${sourceOf(needed)}: ${fix}`);
  const { clusterName, metricsLabel = [] } = values;
  if (clusterName && metricsLabel.some(([name, value]) => name === 'cluster' && value !== clusterName))
    problems.push(
      `${sourceOf('metricsLabel')}: ${sourceOf('clusterName')} sets the label cluster: keep one of the two`,
    );
  const [first, second] = (['config', 'from', 'only'] as const).filter((key) => values[key] === '-');
  if (first && second)
    problems.push(
      `${sourceOf(second)}: stdin ${first === 'config' ? 'holds the rules' : `is for ${sourceOf(first)}`}: name a file`,
    );
}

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
  const { values } = given;
  checkCombinations(given, problems);
  const file = await loadRules(given, problems);
  const scope = chooseScope(given, file, problems);
  if (problems.length > 0) throw new ConfigError([...new Set(problems)]);
  const dryRun = values.dryRun === true || values.readOnly === true || values.from !== undefined;
  const rules =
    values.backup === undefined ? file.rules : file.rules.map((rule) => ({ ...rule, backup: true }));
  const configured =
    (file.namespaces ?? file.allNamespaces ?? file.namespaceSelector)
      ? chooseScope({ ...given, values: {} }, file, [])
      : undefined;
  const usesDefaultRules = !['config', 'preset', 'prefix', 'selector'].some((key) => key in values);
  return { ...DEFAULTS, ...values, dryRun, rules, usesDefaultRules, scope, configured };
}

/** Reads the format alone, so that a refused configuration is reported in that format too. */
export function outputFormatOf({ flags: { output }, env }: Invocation): string {
  return (Array.isArray(output) ? output.at(-1) : env.SWEEPER_OUTPUT)?.trim() ?? 'table';
}
