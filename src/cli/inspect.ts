import type { Invocation } from '../config/invocation';
import { lintRules } from '../config/lint';
import { PRESET_NAMES, presetHeading, presetText } from '../config/presets';
import { ConfigError } from '../config/problems';
import { parseValue, RULE_KEYS } from '../config/schema';
import { loadSettings } from '../config/settings';
import { indexBy } from '../util/index-by';
import { labelled, type Layout } from '../output/layout';
import { emptyReport, type Report } from '../output/report';
import type { Terminal } from '../output/terminal';
import { countOf } from '../util/phrases';
import { printable } from '../util/printable';
import { type ExitCode, exitCodeOf, addFatalError } from './exit-code';
import { rbacLines } from './rbac';
import { startSession } from './session';

/** The commands that only print: each gives its lines, or throws. */
async function printing(
  terminal: Terminal,
  produce: (report: Report) => Promise<string[]> | string[],
): Promise<ExitCode> {
  const report = emptyReport();
  let fatal: ExitCode | undefined;
  try {
    await terminal.print(await produce(report), report.problems);
  } catch (error) {
    fatal = addFatalError(error, report.problems);
  }
  await terminal.printProblems(report.problems);
  return fatal ?? exitCodeOf(report, {});
}

export function validateCommand(invocation: Invocation, terminal: Terminal): Promise<ExitCode> {
  return printing(terminal, async (report) => {
    const { rules } = startSession(await loadSettings(invocation), report, terminal, invocation).settings;
    for (const notice of lintRules(rules)) report.problems.notice(notice);
    return [
      printable(
        `The configuration is valid: ${countOf(rules.length, 'rule')} (${rules.map(({ name }) => name).join(', ')}).`,
      ),
    ];
  });
}

export function rbacCommand(invocation: Invocation, terminal: Terminal): Promise<ExitCode> {
  return printing(terminal, async (report) =>
    rbacLines(startSession(await loadSettings(invocation), report, terminal, invocation)),
  );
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

export function presetsCommand(name: string | undefined, terminal: Terminal): Promise<ExitCode> {
  return printing(terminal, () => {
    if (name === undefined) return presetList(terminal.layout);
    const preset = parseValue(RULE_KEYS.preset, name, (_, message) => {
      throw new ConfigError([message]);
    });
    return preset ? [presetText(preset).trimEnd()] : [];
  });
}
