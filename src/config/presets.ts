import { readFileSync } from 'node:fs';
import { BUILT_IN_KINDS, guessKind, type Kind } from '../kube/kinds';

/** Each is a rules file in `presets/`. */
export const PRESET_NAMES = ['sourcegraph', 'arc', 'garo', 'lagoon', 'sematic'] as const;
export type PresetName = (typeof PRESET_NAMES)[number];

export const DEFAULT_PRESET: PresetName = 'sourcegraph';

/** With the kinds that presets name, whose permissions can thus be printed without a cluster. */
export const KNOWN_KINDS: readonly Kind[] = [
  ...BUILT_IN_KINDS,
  guessKind('actions.github.com/v1alpha1', 'EphemeralRunner'),
  guessKind('actions.github.com/v1alpha1', 'EphemeralRunnerSet'),
  guessKind('garo.tietoevry.com/v1alpha1', 'GithubActionRunner'),
  guessKind('crd.lagoon.sh/v1beta2', 'LagoonTask'),
  guessKind('crd.lagoon.sh/v1beta2', 'LagoonBuild'),
];

export function presetText(name: PresetName): string {
  return readFileSync(new URL(`./presets/${name}.yaml`, import.meta.url), 'utf8');
}

/** The comment on a preset's first line. */
export function presetSummary(name: PresetName): string {
  return /^# (.*)/.exec(presetText(name))?.[1] ?? '';
}
