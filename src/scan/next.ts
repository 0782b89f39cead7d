import { printable } from '../util/text';
import { hasRule } from './proposals';
import type { Scan } from './result';

/** What to run after a scan. Each command is a list of pieces that must stay on one line. */
export interface NextSteps {
  readonly title: string;
  readonly commands: readonly (readonly string[])[];
}

/** The flags that a scan was given, each with its value if it has one. */
export type GivenFlags = readonly (readonly [flag: string, value?: string])[];

/** Not `rules.yaml`, which the user may have written. */
const FILE = 'suggested.yaml';

export function shellWord(text: string): string {
  if (/^[\w@%+:,./-][\w@%+=:,./-]*$/.test(text)) return text;
  if (printable(text) === text) return `'${text.replaceAll("'", "'\\''")}'`;
  return `$'${printable(text.replace(/[\\']/g, '\\$&'))}'`;
}

export function nextSteps({ presets, families, scope }: Scan, given: GivenFlags): NextSteps {
  const without = (...flags: string[]): string[] =>
    given
      .filter(([flag]) => !flags.includes(flag))
      .map(([flag, value]) => (value === undefined ? flag : `${flag} ${shellWord(value)}`));
  const from = given.find(([flag]) => flag === '--from')?.[1];
  if (presets.some(({ byChance }) => !byChance) || families.some(hasRule))
    return {
      title: `Next, write rules and try them${from === '-' ? ', with the same input' : ''}. Neither command deletes:`,
      commands: [
        ['sweeper scan --suggest', ...without(), `> ${FILE}`],
        [`sweeper run --dry-run --config ${FILE}`, ...without('--min-age')],
      ],
    };
  const isEverywhere = scope.namespaces === 'all' || from !== undefined;
  return {
    title: 'Next, look in all namespaces:',
    commands: isEverywhere ? [] : [['sweeper scan -A', ...without('-n')]],
  };
}
