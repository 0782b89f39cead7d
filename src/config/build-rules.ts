import { presetText } from './presets';
import { ConfigError, type ReportProblem } from './problems';
import type { SpelledRule } from '../model/rule';
import { checkRule } from './rule-checks';
import { parseKeys, RULE_KEYS, type RuleEntry } from './schema';
import { parseYamlDocument } from './yaml-document';

export const RULE_DEFAULTS = {
  kinds: ['jobs', 'secrets', 'persistentvolumeclaims'],
  minAge: 3600,
  references: 'all',
  action: 'delete',
} satisfies RuleEntry;

export const GRACE_NEEDS_DELETE = 'is only for a rule that deletes: leave it out';

/** The rules of a preset, as its file gives them. */
function presetEntries(name: string): RuleEntry[] {
  const { rules } = parseYamlDocument(presetText(name)).value as { rules: unknown[] };
  const broken: ReportProblem = (path, message) => {
    throw new ConfigError([
      `the preset ${name} is damaged at ${path.join('.')} (${message}): install sweeper again`,
    ]);
  };
  return rules.flatMap((rule) => parseKeys(RULE_KEYS, rule, broken) ?? []);
}

function toRule(entry: RuleEntry, fallbackName: string): SpelledRule {
  return {
    name: entry.name ?? fallbackName,
    preset: entry.preset,
    kinds: entry.kinds ?? [],
    prefixes: entry.prefix ?? [],
    pattern: entry.pattern,
    selector: entry.selector ?? [],
    minAge: entry.minAge ?? Infinity,
    maxRuntime: entry.maxRuntime,
    neverStarted: entry.neverStarted,
    group: entry.group,
    references: entry.references ?? RULE_DEFAULTS.references,
    deleteBoundClaims: entry.deleteBoundClaims ?? false,
    when: entry.when,
    abandoned: entry.abandoned,
    deleteAbandoned: entry.deleteAbandoned,
    reason: entry.reason,
    // Beside a preset, it is for those of its rules that delete.
    grace: entry.action === 'delete' ? entry.grace : undefined,
    keepLast: entry.keepLast,
    keepLastBy: entry.keepLastBy,
    allowManaged: entry.allowManaged,
    allowNamedBy: entry.allowNamedBy,
    show: entry.show ?? [],
    allowOwners: entry.allowOwners ?? [],
    requires: entry.requires ?? [],
    action: entry.action ?? RULE_DEFAULTS.action,
  };
}

/** Turns an entry, from a file or from flags, into its rules: one, or as many as its preset has. */
export function buildRules(
  given: RuleEntry,
  fallbackName: string,
  reportProblem: ReportProblem,
): SpelledRule[] {
  if ('preset' in given && !given.preset) return [];
  return (given.preset ? presetEntries(given.preset) : [{}]).map((base) => {
    const entry: RuleEntry = { ...RULE_DEFAULTS, ...base, ...given };
    if (given.all && !('kinds' in given || 'kinds' in base)) reportProblem(['all'], 'needs kinds: list them');
    else checkRule(entry, reportProblem);
    return toRule(entry, fallbackName);
  });
}
