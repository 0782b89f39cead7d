import { CLAIM, CONFIG_MAP, isSpelled, JOB, type Kind, POD, SECRET } from '../kube/kinds';
import { appliesIn, ownerKindsOf, type SpelledRule } from '../model/rule';
import { indexBy } from '../util/index-by';
import { nearestTo } from '../util/suggest';
import { findKnownKind, KNOWN_KINDS } from './presets';

const idOf = (spelling: string): string => findKnownKind(spelling)?.id ?? spelling.toLowerCase();
const hasKind = ({ kinds }: SpelledRule, ...wanted: Kind[]): boolean =>
  kinds.some((spelling) => wanted.some((kind) => isSpelled(kind, spelling)));

/** For each key, whether it does anything in a rule, and what it needs for that. */
const KEY_EFFECTS: [keyof SpelledRule, (rule: SpelledRule) => boolean, string][] = [
  ['maxRuntime', (rule) => hasKind(rule, JOB), 'Jobs, and otherwise only sets a lower limit for minAge'],
  ['neverStarted', (rule) => hasKind(rule, JOB), 'Jobs'],
  ['abandoned', (rule) => hasKind(rule, JOB, POD), 'pods or Jobs'],
  [
    'deleteAbandoned',
    (rule) => hasKind(rule, POD) && rule.action === 'delete' && rule.abandoned !== undefined,
    'pods in a rule that deletes and has `abandoned`',
  ],
  [
    'deleteBoundClaims',
    (rule) =>
      hasKind(rule, CLAIM) ||
      rule.kinds.some((kind) => !hasKind({ ...rule, kinds: [kind] }, JOB, POD, SECRET, CONFIG_MAP)),
    'PVCs, or kinds that own them',
  ],
];

function coversNamespaces(earlier: SpelledRule, { namespaces = ['*'] }: SpelledRule): boolean {
  return namespaces.every((own) => appliesIn(earlier, own));
}

/** Whether `earlier` decides for every object that `later` selects, in the kinds that both have. */
function alwaysDecides(earlier: SpelledRule, later: SpelledRule): boolean {
  const { when, prefixes, pattern, selector } = earlier;
  const isCovered = (own: string): boolean => prefixes.some((each) => own.startsWith(each));
  return (
    (when?.source ?? 'true') === 'true' &&
    (prefixes.length === 0 || (later.prefixes.length > 0 && later.prefixes.every(isCovered))) &&
    (!pattern || pattern.source === later.pattern?.source) &&
    selector.every(({ text }) => later.selector.some((own) => own.text === text)) &&
    coversNamespaces(earlier, later)
  );
}

/** Only a rule whose prefix begins a later rule's can cover that one, so the others need not be compared. */
function coveringRules(rules: readonly SpelledRule[]): (later: SpelledRule, index: number) => SpelledRule[] {
  const byPrefix = indexBy(rules.entries(), ([, { prefixes }]) => (prefixes.length > 0 ? prefixes : ['']));
  const lengths = [...new Set([...byPrefix.keys()].map(({ length }) => length))];
  return (later, index) => {
    const [own = ''] = later.prefixes;
    return lengths
      .filter((length) => length <= own.length)
      .flatMap((length) => byPrefix.get(own.slice(0, length)) ?? [])
      .filter(([position, earlier]) => position < index && alwaysDecides(earlier, later))
      .sort(([a], [b]) => a - b)
      .map(([, earlier]) => earlier);
  };
}

function describeUnknown(spelling: string): string {
  const meant = nearestTo(
    spelling,
    KNOWN_KINDS.flatMap(({ name, plural }) => [name, plural]),
  );
  return `the kind ${spelling} is not known without a cluster: ${meant ? `did you mean ${meant}? If not, ` : ''}check it with --dry-run`;
}

/** What `sweeper validate` points out in rules that are valid. */
export function lintRules(rules: readonly SpelledRule[]): string[] {
  const byPreset = indexBy(rules, ({ preset }) => (preset ? [preset] : undefined));
  const coveringOf = coveringRules(rules);
  return rules.flatMap((rule, index) => {
    const covering = coveringOf(rule, index);
    const deciding = rule.kinds
      .map(idOf)
      .map((id) => covering.find(({ kinds }) => kinds.some((kind) => idOf(kind) === id))?.name);
    const unknown = [...rule.kinds, ...ownerKindsOf(rule)].filter((spelling) => !findKnownKind(spelling));
    // A key beside a preset goes to all its rules, and is useful if one of them can use it.
    const siblings = byPreset.get(rule.preset ?? '') ?? [rule];
    const idle = KEY_EFFECTS.filter(
      ([key, hasEffect]) => rule[key] && !siblings.some(hasEffect) && !(rule.preset && key === 'maxRuntime'),
    );
    return [
      deciding.includes(undefined)
        ? []
        : `it never decides, because the earlier rule ${[...new Set(deciding)].join(' or ')} always does: put it first, or narrow that one`,
      idle.map(([key, , needs]) => `${key} does nothing here: it is for ${needs}`),
      unknown.map(describeUnknown),
    ]
      .flat()
      .map((message) => `rule ${rule.name}: ${message}`);
  });
}
