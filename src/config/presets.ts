import { readdirSync, readFileSync } from 'node:fs';
import { BUILT_IN_KINDS, distinctKinds, findBuiltIn, findSpelled, guessKind, type Kind } from '../kube/kinds';

const FOLDER = new URL('./presets/', import.meta.url);

/** Each is a rules file in `presets/`. */
export const PRESET_NAMES: readonly string[] = readdirSync(FOLDER)
  .flatMap((file) => /^(.*)\.yaml$/.exec(file)?.[1] ?? [])
  .sort();

export const DEFAULT_PRESET = 'sourcegraph';

export function presetText(name: string): string {
  return readFileSync(new URL(`${name}.yaml`, FOLDER), 'utf8');
}

/** Reads the comments on a preset's first two lines. */
export function presetHeading(name: string): { summary: string; category: string } {
  const [, summary = '', category = ''] = /^# (.*)\n# Category: (.*)/.exec(presetText(name)) ?? [];
  return { summary, category };
}

/** A preset writes each custom kind as `Kind.group`. Only a cluster knows its version. */
function kindsNamedBy(name: string): Kind[] {
  const lists = presetText(name).match(/^ *(kinds|allowOwners|requires):.*|\bkind: [\w.-]+/gm) ?? [];
  return [...lists.join().matchAll(/\b([A-Z]\w*)\.([a-z][-a-z0-9.]*)/g)]
    .map(([, kind = '', group = '']) => guessKind(`${group}/`, kind))
    .map((kind) => findBuiltIn(kind) ?? kind);
}

/** The built-in kinds and those that presets name. Their permissions can be printed without a cluster. */
export const KNOWN_KINDS: readonly Kind[] = distinctKinds([
  ...BUILT_IN_KINDS,
  ...PRESET_NAMES.flatMap(kindsNamedBy),
]);

const CUSTOM_KINDS = KNOWN_KINDS.filter(({ version }) => version === '');
const knownBySpelling = new Map<string, Kind | undefined>();

export function findKnownKind(spelling: string): Kind | undefined {
  if (!knownBySpelling.has(spelling))
    knownBySpelling.set(
      spelling,
      findSpelled(KNOWN_KINDS, spelling) ??
        findSpelled(CUSTOM_KINDS, spelling.replace(/^([^.]+)\.v\d\w*(?=\.|$)/i, '$1')),
    );
  return knownBySpelling.get(spelling);
}
