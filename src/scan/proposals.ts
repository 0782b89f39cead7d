import { presetHeading } from '../config/presets';
import { parseRulesFile } from '../config/rules-file';
import { includesKind } from '../kube/kinds';
import { kindsToRead } from '../model/permissions';
import { isData } from '../model/resources';
import { appliesIn } from '../model/rule';
import type { ObjectFacts } from '../model/snapshot';
import { indexBy } from '../util/index-by';
import { countOf, durationOf, labelOf, someOf, spanOf } from '../util/text';
import { costOf, costText } from './cost';
import { expressionsFor } from './patterns';
import { type Family, objectsOfFit, type PresetFit, type Scan } from './result';
import { membersText } from './summary';
import type { TrialRule } from './trial';

/** One entry of a suggested file, before it is checked. */
export interface Proposal {
  /** The sentences of its comment. */
  readonly says: string[];
  /** Its keys, as lines of YAML. None if there is only a comment. */
  keys: string[];
  /** What those keys mean. None if they are commented out. */
  rules: readonly TrialRule[];
}

/** A driver that is only paused, as Snakemake's can be, fails if its finished pods are gone. */
const UNKNOWN_SYSTEM_MIN_AGE = 86_400;
const OFFER_GRACE = '# grace: 24h  # Warns first, and deletes a day later.';
export const GRANT_CLUSTER_SEARCH =
  'set the chart value rbac.search=cluster, or give `sweeper rbac` --search cluster';
const NEEDS_COMPLETE = `It is commented out, since it must search the whole cluster. To use it, ${GRANT_CLUSTER_SEARCH}.`;

/** What a preset needs beyond its name, and why. */
const PRESET_EXTRAS: Record<string, { says: string; keys: string[] } | undefined> = {
  ttl: {
    says: 'It deletes them, although a team may have set sweeper/ttl only to keep an object for a while. So it has a grace period of 7 days.',
    keys: ['grace: 7d'],
  },
  kustomize: {
    says: 'A name can fit by chance, so check them before you remove `action`.',
    keys: ['action: report'],
  },
};

export const quotedForYaml = (text: string): string => `'${text.replaceAll("'", "''")}'`;
export const listForYaml = (names: readonly string[]): string => `[${names.map(quotedForYaml).join(', ')}]`;

/** What is stuck or protected needs a person, and what has an owner is for that owner to delete. */
export function hasRule({ state, owned }: Family): boolean {
  return (state === 'dead' || state === 'unused') && !owned;
}

export function proposePreset(fit: PresetFit, { survey }: Scan): Proposal {
  const { name, minAge } = fit;
  const extra = PRESET_EXTRAS[name];
  const needsComplete = fit.rules.some(({ references }) => references === 'complete');
  const mayOfferGrace = fit.delete > 0 && !fit.rules.some(({ grace }) => grace);
  const rules = fit.rules.map((rule) => ({
    ...rule,
    grace: undefined,
    minAge: 0,
    selects: (object: ObjectFacts) => survey.selection.rulesOf(object).includes(rule),
  }));
  return {
    says: [
      `${presetHeading(name).summary.replace(/\.$/, '')}. Found: ${countOf(objectsOfFit(fit), 'object')}.`,
      ...(extra ? [extra.says] : []),
      ...(needsComplete ? [NEEDS_COMPLETE] : []),
    ],
    keys: [
      `preset: ${name}`,
      ...(minAge ? [`minAge: ${durationOf(minAge)}`] : []),
      ...(extra?.keys ?? (mayOfferGrace ? [OFFER_GRACE] : [])),
    ],
    rules: needsComplete ? [] : rules,
  };
}

/** One family, in each namespace that has it. */
type Alike = [Family, ...Family[]];

export function alikeFamilies({ families }: Scan): Alike[] {
  const wanted = families.filter((family) => hasRule(family) || family.state === 'holds-data');
  const alike = indexBy(wanted, ({ kind, state, pattern }) => [`${kind.id} ${state} ${pattern}`]);
  return [...alike.values()] as Alike[];
}

const namespacesOf = (alike: Alike): string[] => [...new Set(alike.map(({ namespace }) => namespace))].sort();

function describe(alike: Alike, members: readonly ObjectFacts[]): string {
  const [{ kind, pattern, state }] = alike;
  const dependents = alike.reduce((sum, family) => sum + family.dependents, 0);
  const facts = [
    `${membersText({ kind, members })} named ${pattern} in ${someOf(namespacesOf(alike))}: ${state}`,
    `up to ${spanOf(alike.reduce((most, { oldestSeconds }) => Math.max(most, oldestSeconds), 0))} old`,
    dependents > 0 && `with ${countOf(dependents, 'owned object')} that would be deleted too`,
    costText(costOf(alike)),
  ];
  return `${facts.filter(Boolean).join(', ')}.`;
}

function keysFor(
  alike: Alike,
  members: readonly ObjectFacts[],
  name: string,
  minAge: number,
  isOwnerless: boolean,
): string[] {
  const [first] = alike;
  const { pattern, withDigits } = expressionsFor(members.map((member) => member.name));
  const conditions = [
    isOwnerless && '!has(object.metadata.ownerReferences)',
    withDigits && `object.metadata.name.matches(${JSON.stringify(withDigits)})`,
    members[0]?.pod && 'object.?status.?phase.orValue("") in ["Succeeded", "Failed"]',
  ].filter((condition) => typeof condition === 'string');
  return [
    `name: ${quotedForYaml(name)}`,
    `namespaces: ${listForYaml(namespacesOf(alike))}`,
    `kinds: [${first.kind.plural}]`,
    // A pattern alone is refused if it matches this name.
    ...(pattern === 'default' ? ['prefix: default'] : []),
    `pattern: ${quotedForYaml(pattern)}`,
    ...conditions.flatMap((condition, index) =>
      index === 0 ? ['when: >-', `  ${condition}`] : `  && ${condition}`,
    ),
    ...(isData(first)
      ? [`minAge: ${durationOf(minAge)}`, 'action: report']
      : [`minAge: ${durationOf(Math.max(minAge, UNKNOWN_SYSTEM_MIN_AGE))}`, OFFER_GRACE]),
  ];
}

/** The rule that these keys give. It is tried without its `when`, so that it selects no less than it will. */
function ruleFrom(keys: readonly string[], { kind }: Family, { survey }: Scan): TrialRule | undefined {
  const text = ['version: 1', 'rules:', '-', ...keys.map((line) => `  ${line}`)].join('\n');
  const { file, problems } = parseRulesFile(text, '');
  const [rule] = file.rules;
  // A namespace with a `*` in its name can only come from a hand-written file.
  if (!rule || problems.length > 0 || rule.namespaces?.join().includes('*')) return undefined;
  const fixedStart = /^[a-z0-9-]*/.exec(rule.pattern?.source ?? '')?.[0] ?? '';
  const selects = (object: ObjectFacts): boolean =>
    object.kind.id === kind.id &&
    object.name.startsWith(fixedStart) &&
    appliesIn(rule, object.namespace) &&
    survey.selection.rulesOf(object).length > 0 &&
    rule.pattern?.matches(object.name) === true;
  return { ...rule, kinds: [kind], ownedBy: undefined, when: undefined, minAge: 0, selects };
}

/** A run would fail on such an object, since its roles do not let it read the owner. */
function selectsUnlistedOwner(rule: TrialRule, { survey }: Scan): boolean {
  const listed = kindsToRead([rule]);
  return survey.snapshots
    .filter(({ namespace }) => appliesIn(rule, namespace))
    .some(({ objects }) =>
      objects.some(
        (object) => object.owners.some(({ kind }) => !includesKind(listed, kind)) && rule.selects(object),
      ),
    );
}

export function proposeFamily(alike: Alike, nameFor: (alike: Alike) => string, scan: Scan): Proposal {
  const [first] = alike;
  const members = alike.flatMap((family) => family.members);
  const found = describe(alike, members);
  const noRule = (why: string): Proposal => ({
    says: [found, `No rule, since ${why}.`],
    keys: [],
    rules: [],
  });
  if (first.state === 'holds-data') return noRule('only the owner of the data can tell whether it is needed');
  if (members.length === 1) return noRule('it is the only one with such a name');
  const name = nameFor(alike);
  const wide = ruleFrom(keysFor(alike, members, name, scan.minAge, false), first, scan);
  if (!wide) return noRule('a rule cannot hold this name');
  const isOwnerless = selectsUnlistedOwner(wide, scan);
  const keys = keysFor(alike, members, name, scan.minAge, isOwnerless);
  const selects = (object: ObjectFacts): boolean =>
    !(isOwnerless && object.owners.length > 0) && wide.selects(object);
  const rule = { ...wide, selects };
  const kept = scan.keptByPresets.find(rule.selects);
  if (kept) return noRule(`it would also select ${labelOf(kept)}, which a preset keeps`);
  const waits = isData(first)
    ? []
    : ['The rule waits at least 24 hours, since what made them may only be paused.'];
  return { says: [found, ...waits], keys, rules: [rule] };
}

/** `ci-migrate-jobs`, with a number if that is taken. */
export function ruleNamer(): (alike: Alike) => string {
  const counts = new Map<string, number>();
  return ([{ namespace, pattern, kind }, ...others]) => {
    const words = `${others.length > 0 ? '' : namespace} ${pattern}`.slice(0, 60).match(/[a-z0-9]+/g) ?? [];
    const name = [...words, kind.aliases.includes('pvc') ? 'pvcs' : kind.plural].join('-');
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    return count > 1 ? `${name}-${count}` : name;
  };
}
