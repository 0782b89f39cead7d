import type { SpelledRule } from '../model/rule';
import { presetText } from './presets';
import { ConfigError, type ReportProblem } from './problems';
import { checkRule } from './rule-checks';
import { parseKeys, RULE_KEYS, type RuleEntry } from './schema';
import { wrongFormsIn } from './wrong-forms';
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

/** What a rule has for a key that is missing or has a wrong value. */
const UNSET = {
  kinds: [],
  prefix: [],
  selector: [],
  minAge: Infinity,
  references: RULE_DEFAULTS.references,
  deleteBoundClaims: false,
  show: [],
  allowOwners: [],
  requires: [],
  action: RULE_DEFAULTS.action,
} satisfies RuleEntry;

function toRule(entry: RuleEntry, name: string): SpelledRule {
  const valid: RuleEntry = Object.fromEntries(
    Object.entries<unknown>(entry).filter(([, value]) => value !== undefined),
  );
  const { prefix, ...rule } = { name, ...UNSET, ...valid };
  // A `grace` beside a preset applies only to those of its rules that delete.
  return { ...rule, prefixes: prefix, grace: entry.action === 'delete' ? entry.grace : undefined };
}

/** Beside a preset, a key replaces the preset's own. Users expect it to narrow, as `--selector` does. */
function wideningsOf(base: RuleEntry, { preset, selector, prefix }: RuleEntry): string[] {
  const dropped = base.selector?.filter(({ text }) => selector?.every((own) => own.text !== text)) ?? [];
  const added = prefix?.filter((own) => base.prefix?.every((each) => !own.startsWith(each))) ?? [];
  const labels = dropped.map(({ text }) => text).join(',');
  const replaces = `replaces that of the preset ${preset ?? ''}, and does not narrow it`;
  return [
    dropped.length > 0 && `its selector ${replaces}. To narrow it, add ${labels} to the selector`,
    added.length > 0 &&
      `its prefix ${replaces}: it selects ${added.join(', ')} in place of ${base.prefix?.join(', ') ?? ''}`,
  ].filter((notice) => notice !== false);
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
    const conditions = [given.when, given.abandoned].filter((each) => each !== undefined);
    return {
      ...toRule(entry, fallbackName),
      notices: [
        ...wideningsOf(base, given),
        ...wrongFormsIn(entry),
        ...conditions.flatMap(({ notices }) => notices),
      ],
      keysToCheck: conditions.flatMap(({ keys }) => keys),
    };
  });
}
