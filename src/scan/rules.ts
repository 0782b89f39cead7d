import { buildRules } from '../config/build-rules';
import { PRESET_NAMES } from '../config/presets';
import { ConfigError } from '../config/problems';
import { resolveRules, UnservedKind } from '../config/resolve-kinds';
import type { RuleEntry } from '../config/schema';
import { describeFailure } from '../kube/errors';
import { CLAIM, CONFIG_MAP, JOB, POD, SECRET } from '../kube/kinds';
import type { Metadata } from '../kube/objects';
import type { Rule, SpelledRule } from '../model/rule';
import { CERTIFICATE_KEY } from '../model/snapshot';
import type { Source } from '../read/source';
import type { Problems } from '../util/problems';

export interface Preset {
  readonly name: string;
  readonly rules: readonly Rule[];
  /** Set where `--min-age` replaces the preset's own ages. */
  readonly minAge?: number;
}

function rulesOf(entry: RuleEntry & { preset: string }): SpelledRule[] {
  return buildRules(entry, entry.preset, (_, message) => {
    throw new ConfigError([message]);
  });
}

async function resolvePreset(name: string, given: number | undefined, source: Source): Promise<Preset> {
  const own = rulesOf({ preset: name });
  // A preset's ages come from its system's timeouts, so a scan never shortens one.
  const minAge = own.every((rule) => rule.minAge < (given ?? 0)) ? given : undefined;
  const resolved = await resolveRules(minAge ? rulesOf({ preset: name, minAge }) : own, source.findKinds);
  // A custom kind that the cluster or the file does not have has no version.
  const rules = resolved.filter(({ kinds, ownedBy }) =>
    [...kinds, ownedBy?.kind].every((kind) => kind?.version !== ''),
  );
  return { name, minAge, rules };
}

/** Every preset whose kinds are served, and whether that could not be told of some. */
export async function servedPresets(
  minAge: number | undefined,
  source: Source,
  problems: Problems,
): Promise<{ served: Preset[]; isPartial: boolean }> {
  let isPartial = false;
  const presets = await Promise.all(
    PRESET_NAMES.map((name) =>
      resolvePreset(name, minAge, source).catch((error: unknown) => {
        if (error instanceof UnservedKind) return [];
        problems.notice(describeFailure(`try the preset ${name}`, error));
        isPartial = true;
        return [];
      }),
    ),
  );
  return { served: presets.flat(), isPartial };
}

/** Rules that select all Jobs, pods, Secrets, ConfigMaps and PVCs, and act on what no guard keeps. */
export function catchAllRules(minAge: number, presets: readonly Preset[]): Rule[] {
  const common: Omit<Rule, 'kinds'> = {
    name: 'scan',
    minAge,
    references: 'all',
    prefixes: [],
    selector: [],
    show: [],
    allowOwners: [],
    requires: [],
    action: 'report',
    deleteBoundClaims: true,
  };
  const ownedBy = presets.find(({ name }) => name === 'cert-manager')?.rules[0]?.ownedBy;
  const isFor = ({ annotations }: Metadata): boolean => annotations?.[CERTIFICATE_KEY] !== undefined;
  return [
    { ...common, kinds: [JOB, POD], action: 'delete', deleteBoundClaims: false },
    ...(ownedBy ? [{ ...common, kinds: [SECRET], isFor, ownedBy }] : []),
    { ...common, kinds: [SECRET, CONFIG_MAP, CLAIM] },
  ];
}
