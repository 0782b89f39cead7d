import type { SpelledRule } from '../model/rule';
import { buildRules, GRACE_NEEDS_DELETE } from './build-rules';
import type { FlagKey, FlagValues } from './flags';
import type { Given } from './invocation';
import { DEFAULT_PRESET } from './presets';
import type { ReportProblem } from './problems';
import type { RuleEntry } from './schema';

const ADJUSTMENTS = [
  'minAge',
  'deadline',
  'maxRuntime',
  'neverStarted',
  'references',
  'deleteBoundClaims',
  'deleteAbandoned',
  'allowNamedBy',
  'keepLast',
  'grace',
] as const;

/** Refuses each rule flag beside `--config`, since it is unclear whether it would widen or narrow the file. */
export function refuseRuleFlags({ values, sourceOf }: Given, problems: string[]): void {
  for (const key of ['preset', 'prefix', 'selector', 'kinds', ...ADJUSTMENTS] as const) {
    if (key in values)
      problems.push(
        `${sourceOf(key)}: cannot be used with ${sourceOf('config')}: set it on each rule in the rules file`,
      );
  }
}

function pick(values: FlagValues, ...keys: FlagKey[]): RuleEntry {
  return Object.fromEntries(keys.filter((key) => key in values).map((key) => [key, values[key]]));
}

function presetRules({ values, sourceOf }: Given, reportProblem: ReportProblem): SpelledRule[] {
  if ('prefix' in values)
    reportProblem(['prefix'], `cannot be mixed with ${sourceOf('preset')}: put both in a rules file`);
  if ('kinds' in values)
    reportProblem(['kinds'], 'a preset has its own kinds: leave it out, or select with --prefix');
  const rules = ('preset' in values ? (values.preset ?? []) : [DEFAULT_PRESET])
    .flatMap((preset) => buildRules({ preset, ...pick(values, ...ADJUSTMENTS) }, preset, reportProblem))
    .map((rule) => ({ ...rule, selector: rule.selector.concat(...(values.selector ?? [])) }));
  if (values.grace && rules.length > 0 && !rules.some(({ grace }) => grace))
    reportProblem(['grace'], GRACE_NEEDS_DELETE);
  return rules;
}

/** The rules that flags and variables give: presets, or one rule that selects by prefix and labels. */
export function rulesFromFlags(given: Given, problems: string[]): SpelledRule[] {
  const { values, sourceOf } = given;
  const reportProblem: ReportProblem = ([key = 'prefix'], message) =>
    problems.push(`${sourceOf(String(key))}: ${message}`);
  if ('preset' in values || !('prefix' in values || 'selector' in values))
    return presetRules(given, reportProblem);
  const entry = pick(values, 'prefix', 'kinds', ...ADJUSTMENTS);
  if ('selector' in values) entry.selector = values.selector?.flat();
  return buildRules(entry, 'prefix' in values ? 'prefix' : 'selector', reportProblem);
}
