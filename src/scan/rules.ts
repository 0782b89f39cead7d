import { buildRules } from '../config/build-rules';
import { PRESET_NAMES } from '../config/presets';
import { ConfigError } from '../config/problems';
import { resolveRules, UnservedKind } from '../config/resolve-kinds';
import type { RuleEntry } from '../config/schema';
import { describeFailure } from '../kube/errors';
import { CLAIM, CONFIG_MAP, JOB, POD, SECRET } from '../kube/kinds';
import type { Rule, SpelledRule } from '../model/rule';
import { isActivePod, type ObjectFacts } from '../model/snapshot';
import type { ObservingRule } from '../read/reduce';
import type { Source } from '../read/source';
import type { Problems } from '../util/problems';
import { type Cost, podCostOf } from './cost';
import { type StartFailure, startFailureOf } from './state';

export interface Preset {
  readonly name: string;
  readonly rules: readonly Rule[];
  /** Set where `--min-age` replaces the preset's own ages. */
  readonly minAge?: number;
}

/** What a scan keeps of active pods, and a run does not. */
export type Details = Map<ObjectFacts, { cost: Cost; failure?: StartFailure }>;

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

/** Every preset whose kinds are served. */
export async function servedPresets(
  minAge: number | undefined,
  source: Source,
  problems: Problems,
): Promise<Preset[]> {
  const presets = await Promise.all(
    PRESET_NAMES.map((name) =>
      resolvePreset(name, minAge, source).catch((error: unknown) => {
        if (!(error instanceof UnservedKind))
          problems.notice(describeFailure(`try the preset ${name}`, error));
        return [];
      }),
    ),
  );
  return presets.flat();
}

/** Rules that select all Jobs, pods, Secrets, ConfigMaps and PVCs, and do what `--suggest` would write for them. */
export function catchAllRules(minAge: number, details: Details): ObservingRule[] {
  const common: Omit<ObservingRule, 'kinds' | 'action' | 'deleteBoundClaims'> = {
    name: 'scan',
    minAge,
    references: 'all',
    prefixes: [],
    selector: [],
    show: [],
    allowOwners: [],
    requires: [],
    observe(facts, object) {
      if (isActivePod(facts))
        details.set(facts, { cost: podCostOf(object), failure: startFailureOf(object) });
    },
  };
  return [
    { ...common, kinds: [JOB, POD], action: 'delete', deleteBoundClaims: false },
    { ...common, kinds: [SECRET, CONFIG_MAP, CLAIM], action: 'report', deleteBoundClaims: true },
  ];
}
