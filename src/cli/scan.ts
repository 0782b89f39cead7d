import { SCAN_FLAG_GROUPS, SCAN_FLAGS } from '../config/command-flags';
import { flagName, FLAGS, variableName } from '../config/flags';
import { type Invocation, readFlags } from '../config/invocation';
import { ConfigError } from '../config/problems';
import { loadSettings, outputFormatOf, type Settings } from '../config/settings';
import { markdownProblems } from '../output/markdown-text';
import { jsonScanLines } from '../scan/json';
import { markdownLines } from '../scan/markdown';
import { type GivenFlags, nextSteps } from '../scan/next';
import { scan } from '../scan/scan';
import { suggestionLines } from '../scan/suggest';
import { tableLines } from '../scan/table';
import type { Execution } from './command';
import { openSource, startSession } from './session';

type ScanSettings = Settings & { suggest: boolean; groupBy?: string };

/** These mean what they mean to `run`. Its other variables are ignored. */
const SHARED_KEYS = Object.keys(SCAN_FLAGS).filter((key) => !['minAge', 'suggest', 'groupBy'].includes(key));

async function loadScanSettings(invocation: Invocation): Promise<ScanSettings> {
  const problems: string[] = [];
  const { fromFlags, fromVariables } = readFlags('scan', SCAN_FLAGS, invocation, problems);
  const { minAge, groupBy, suggest = false } = { ...fromVariables, ...fromFlags };
  const refused = { output: (fromFlags.output ?? 'table') !== 'table', groupBy: 'groupBy' in fromFlags };
  for (const [key, isGiven] of Object.entries(refused))
    if (suggest && isGiven)
      problems.push(
        `${flagName(key)}: cannot be used with --suggest, which prints YAML: keep one of the two`,
      );
  const only = <T>(values: Partial<Record<string, T>>, keys: string[]): Record<string, T> =>
    Object.fromEntries(Object.entries(values).filter(([key]) => keys.includes(key))) as Record<string, T>;
  const settings = await loadSettings({
    ...invocation,
    flags: only(invocation.flags, SHARED_KEYS),
    env: only(invocation.env, SHARED_KEYS.map(variableName)),
    extraArgs: [],
  }).catch((error: unknown) => {
    if (!(error instanceof ConfigError)) throw error;
    problems.push(...error.problems);
  });
  if (!settings || problems.length > 0) throw new ConfigError([...new Set(problems)]);
  return { ...settings, rules: [], minAge, groupBy, suggest };
}

/** The flags that the next command needs too. Variables reach it by themselves. */
function flagsToRepeat({ flags }: Invocation): GivenFlags {
  const keys = [...Object.keys(SCAN_FLAG_GROUPS['Where:']), 'minAge'] as (keyof typeof FLAGS)[];
  return keys.flatMap((key): GivenFlags => {
    const { short } = FLAGS[key];
    const values = flags[key] ?? [];
    const flag = short ? `-${short}` : flagName(key);
    return values === true ? [[flag]] : values.map((value) => [flag, value]);
  });
}

/** `sweeper scan`. It writes nothing to the cluster. */
export async function scanCommand(execution: Execution): Promise<Iterable<string>> {
  const { invocation, terminal, problems } = execution;
  const settings = await execution.attempt(() => loadScanSettings(invocation));
  const found =
    settings &&
    (await execution.attempt(async () => {
      const source = await openSource(startSession(settings, execution));
      terminal.begin('Reading');
      return scan(source, settings, problems);
    }));
  const { suggest, verbose = false } = settings ?? {};
  const format = outputFormatOf(invocation);
  if (suggest) return found ? await suggestionLines(found) : [];
  if (format === 'json') return jsonScanLines(found, problems, verbose);
  if (!found) return format === 'markdown' ? markdownProblems(problems) : [];
  const next = nextSteps(found, flagsToRepeat(invocation));
  return format === 'markdown'
    ? markdownLines(found, next, problems, verbose)
    : tableLines(found, next, terminal.layout, verbose);
}
