import { lintRules } from '../config/lint';
import { PRESET_NAMES, presetHeading, presetText } from '../config/presets';
import { ConfigError } from '../config/problems';
import { parseValue, RULE_KEYS } from '../config/schema';
import { loadSettings } from '../config/settings';
import { indexBy } from '../util/index-by';
import { labelled, type Layout } from '../output/layout';
import { countOf } from '../util/phrases';
import { printable } from '../util/printable';
import type { Execution } from './command';
import { startSession } from './session';

export async function validateCommand(execution: Execution): Promise<string[]> {
  const { rules } = startSession(await loadSettings(execution.invocation), execution).settings;
  for (const notice of lintRules(rules)) execution.problems.notice(notice);
  const names = rules.map(({ name }) => name).join(', ');
  return [printable(`The configuration is valid: ${countOf(rules.length, 'rule')} (${names}).`)];
}

function presetList(layout: Layout): string[] {
  const column = Math.max(...PRESET_NAMES.map(({ length }) => length)) + 4;
  return [...indexBy(PRESET_NAMES, (name) => [presetHeading(name).category])]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .flatMap(([category, names]) => [
      layout.paint.bold(`${category}:`),
      ...names.flatMap((name) => labelled(`  ${name}`, presetHeading(name).summary, column, layout)),
    ]);
}

export function presetsCommand({ invocation, terminal }: Execution): string[] {
  const [name] = invocation.extraArgs;
  if (name === undefined) return presetList(terminal.layout);
  const preset = parseValue(RULE_KEYS.preset, name, (_, message) => {
    throw new ConfigError([message]);
  });
  return preset ? [presetText(preset).trimEnd()] : [];
}
