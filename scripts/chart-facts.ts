import { parse } from 'yaml';
import { RULE_DEFAULTS } from '../src/config/build-rules';
import { SYSTEM_NAMESPACES } from '../src/config/scope';
import { LONGEST_DAYS, UNITS } from '../src/util/time';
import { FLAG_GROUPS, flagName, type FlagKey, FLAGS, type Flag, variableName } from '../src/config/flags';
import { OPERATIONS } from '../src/model/operations';
import { isData, kindsReadFor, READ_CAUSES, RESOURCES } from '../src/model/resources';
import { KNOWN_KINDS, PRESET_NAMES, presetText } from '../src/config/presets';
import { LINK_KINDS } from '../src/model/permissions';
import { BUILT_IN_GROUPS, isCustom, type Kind, namesOf, STORAGE_CLASS, VOLUME } from '../src/kube/kinds';
import { durationOf } from '../src/util/text';

/** What the chart's templates must know to check ages and grant permissions as the CLI does. */

export function ruleFacts(): object {
  const rulesOf = (text: string): unknown => (parse(text) as { rules: unknown }).rules;
  return {
    defaults: { ...RULE_DEFAULTS, minAge: durationOf(RULE_DEFAULTS.minAge) },
    systemNamespaces: SYSTEM_NAMESPACES,
    presets: Object.fromEntries(PRESET_NAMES.map((name) => [name, rulesOf(presetText(name))])),
  };
}

export function durationFacts(): object {
  return { secondsByUnit: Object.fromEntries(UNITS), longestDays: LONGEST_DAYS };
}

/** Each name, alone and before every leading part of `group` and `version.group`. A preset's kind has no version. */
function spellingsOf(kind: Kind): string[] {
  const group = kind.group.split('.').filter(Boolean);
  const qualifiers = (kind.version ? [group, [kind.version, ...group]] : [group]).flatMap((parts) =>
    parts.map((_, last) => parts.slice(0, last + 1).join('.')),
  );
  return namesOf(kind).flatMap((name) => [name, ...qualifiers.map((qualifier) => `${name}.${qualifier}`)]);
}

export function kindFacts(): object {
  return {
    custom: KNOWN_KINDS.filter(isCustom).map(({ id }) => id),
    builtInGroups: [...BUILT_IN_GROUPS],
    data: RESOURCES.filter(isData).map(({ kind }) => kind.id),
    links: LINK_KINDS.map(({ id }) => id),
    searched: [VOLUME.id, STORAGE_CLASS.id],
    alsoRead: Object.fromEntries(
      READ_CAUSES.map((cause) => [cause, kindsReadFor(cause).map(({ id }) => id)]),
    ),
    verbByAction: Object.fromEntries(Object.entries(OPERATIONS).map(([action, { verb }]) => [action, verb])),
    resourceBySpelling: Object.fromEntries(
      KNOWN_KINDS.flatMap((kind) => spellingsOf(kind).map((spelling) => [spelling, kind.id])),
    ),
  };
}

const RULE_FLAGS = Object.keys({
  ...FLAG_GROUPS['What to sweep:'],
  ...FLAG_GROUPS['When it counts as dead:'],
});

/** In extraArgs or extraEnv, these would make the run differ from its permissions, its checks or its test. */
const VALUE_BY_FLAG: Partial<Record<FlagKey, string>> = {
  ...Object.fromEntries(RULE_FLAGS.map((key) => [key, 'rules'])),
  namespace: 'namespaces',
  allNamespaces: 'allNamespaces',
  namespaceSelector: 'namespaceSelector',
  excludeNamespace: 'excludeNamespaces',
  dryRun: 'dryRun',
  readOnly: 'dryRun',
  backup: 'backup.existingClaim',
  backupKey: 'backup.key',
  backupKeep: 'backup.keep',
  maxDeletes: 'maxDeletes',
  abortAbove: 'abortAbove',
  clusterName: 'clusterName',
  timeout: 'activeDeadlineSeconds',
  events: 'events',
  search: 'rbac.search',
  pushgateway: 'pushgateway.url',
  webhook: 'webhook.secretName',
};

/** The value that stands for each flag and variable that the chart sets itself. */
export function flagFacts(): object {
  return Object.fromEntries(
    Object.entries(VALUE_BY_FLAG).flatMap(([key, value]) => {
      const { short }: Flag = FLAGS[key as FlagKey];
      return [flagName(key), variableName(key), ...(short ? [`-${short}`] : [])].map((name) => [name, value]);
    }),
  );
}
